import os
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mltc_tf import BertEncoder, InputError
from mltc_tf import cache as cache_command
from mltc_tf.encoder.batching import inference_batches, training_batches
from mltc_tf.encoder.cache import StateCache
from mltc_tf.encoder.features import Featurizer
from mltc_tf.files.folders import cache_folder
from mltc_tf.options import TrainOptions
from tests.helpers import TINY, disk_full_at, run_command


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MLTC_CACHE_DIR", str(tmp_path / "cache"))


def embedded(encoder, texts):
    featurize = Featurizer(encoder)
    featurize(texts, "test")
    return featurize.embedder.embedded


def test_cached_states_are_the_encoders_in_float16(encoder, sample):
    texts = ["", *sample.test.texts[:20]]
    batch = Featurizer(encoder)(texts, "test").batch(range(len(texts)))
    assert batch["states"].dtype == np.float16
    fresh = encoder(encoder.tokenizer(texts)).numpy()
    np.testing.assert_allclose(batch["states"][batch["mask"]], fresh[batch["mask"]], atol=5e-3)


def test_a_text_is_embedded_once_for_given_weights_and_length(encoder, tmp_path):
    assert embedded(encoder, ["wheat and corn", "oil", "oil"]) == 2
    assert embedded(encoder, ["oil", "gold", "wheat and corn"]) == 1
    shorter = BertEncoder(TINY, max_length=4, tuned_layers=0)
    assert embedded(shorter, ["oil", "wheat and corn"]) == 1
    shorter.bert.weights[-1].assign_add(np.ones(128, np.float32))
    shorter.save(tmp_path)
    assert embedded(BertEncoder(tmp_path), ["oil"]) == 1


def test_embedding_picks_up_after_an_interruption(encoder, sample, monkeypatch):
    texts, write, written = sample.train.texts, StateCache.write, []

    def write_once(cache, name, windows, *others):
        if written:
            raise KeyboardInterrupt
        written.extend(windows)
        write(cache, name, windows, *others)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StateCache, "write", write_once)
        patch.setattr("mltc_tf.encoder.embedder._BATCHES_PER_WRITE", 2)
        embedded(encoder, texts)
    token_ids = encoder.tokenizer.tokenize(texts).token_ids
    windows = {ids[at : at + 16].tobytes() for ids in token_ids for at in range(0, len(ids), 16)}
    assert 0 < len(written) == len(windows) - embedded(encoder, texts)


def test_the_cache_is_private_and_a_damaged_one_is_named_and_can_be_cleared(encoder):
    embedded(encoder, ["oil"])
    [cache] = StateCache.all_in(cache_folder())
    assert cache.path.stat().st_mode & 0o077 == 0
    cache.path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=cache.path.name):
        embedded(encoder, ["oil"])
    run_command(cache_command.main, "--clear")
    assert embedded(encoder, ["oil"]) == 1


def all_states(features):
    batch = features.batch(range(len(features)))
    return batch["states"][batch["mask"]]


@pytest.mark.parametrize("budget", [0, 0.001])
def test_past_the_budget_the_encoder_runs_in_the_pipeline_after_a_warning(
    budget, encoder, sample, caplog
):
    options = TrainOptions(cache_gb=budget, micro_batch_tokens=64)
    featurize = Featurizer(encoder, options)
    states = all_states(featurize(sample.train.texts, "train"))
    [warning] = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "GB short" in warning
    used = sum(cache.size() for cache in StateCache.all_in(cache_folder()))
    assert 0.5e9 * budget <= used <= 1.2e9 * budget
    cached = all_states(Featurizer(encoder)(sample.train.texts, "train"))
    np.testing.assert_allclose(states, cached, atol=5e-3)


def test_an_idle_encoders_states_make_way_but_not_those_in_use(encoder, sample):
    other = StateCache(cache_folder() / f"{'0' * 32}.sqlite")
    other.write("other", [np.arange(3)], [np.zeros(500_000)], budget=1e9)
    options = TrainOptions(cache_gb=0.00105)
    Featurizer(encoder, options)(sample.test.texts[:20], "test")
    assert other.windows() == 1
    os.utime(other.path, (0, 0))
    featurize = Featurizer(encoder, options)
    featurize(sample.test.texts[:20], "test")
    assert other.windows() == 0
    assert featurize.embedder.embedded > 20


def test_the_cache_is_listed_and_a_run_survives_its_clearing(encoder, capsys):
    features = Featurizer(encoder)(["wheat and corn", "oil"], "test")
    before = all_states(features)
    run_command(cache_command.main)
    assert re.search(rf"{TINY}, 2 layers, float32 +2 ", capsys.readouterr().out)
    run_command(cache_command.main, "--clear")
    assert [cache.size() for cache in StateCache.all_in(cache_folder())] == [0]
    np.testing.assert_array_equal(all_states(features), before)


def test_two_runs_fill_one_cache_at_once(encoder, sample):
    def states(texts):
        return all_states(Featurizer(encoder, TrainOptions(micro_batch_tokens=64))(texts, "train"))

    texts = sample.train.texts[:200]
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(states, [texts, texts])
    np.testing.assert_array_equal(first, second)
    assert embedded(encoder, texts) == 0


def test_a_full_disk_leaves_the_cache_valid_and_the_run_going(encoder, sample, caplog):
    embedded(encoder, ["oil"])
    featurize = Featurizer(encoder)
    with disk_full_at(100_000):
        features = featurize(sample.train.texts[:200], "train")
    assert "run out of room" in caplog.text
    assert np.isfinite(all_states(features)).all()
    assert embedded(encoder, ["oil"]) == 0


LENGTHS = np.random.default_rng(0).integers(2, 256, 1003)


def test_training_batches_cover_the_rows_with_little_padding():
    batches = training_batches(LENGTHS, 50, seed=1, epoch=0)
    assert sorted(np.concatenate(batches)) == list(range(1003))
    assert sorted(map(len, batches)) == [3] + [50] * 20
    assert sum(LENGTHS[rows].max() * len(rows) for rows in batches) < 1.15 * LENGTHS.sum()


def test_the_order_depends_on_the_seed_and_the_epoch_alone():
    def order(seed, epoch):
        return np.concatenate(training_batches(LENGTHS, 50, seed, epoch)).tolist()

    assert order(1, 2) == order(1, 2)
    assert order(1, 3) != order(1, 2) != order(2, 2)


def test_inference_batches_keep_to_their_budget():
    batches = inference_batches(LENGTHS, 1000)
    assert sorted(np.concatenate(batches)) == list(range(1003))
    assert max(LENGTHS[rows].max() * len(rows) for rows in batches) <= 1000
