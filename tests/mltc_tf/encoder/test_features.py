import numpy as np
import pytest

from mltc_tf import BertEncoder, InputError
from mltc_tf.encoder.batching import inference_batches, training_batches
from mltc_tf.encoder.cache import StateCache
from mltc_tf.encoder.features import Featurizer
from tests.helpers import TINY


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

    def write_once(cache, entries):
        if written:
            raise KeyboardInterrupt
        written.extend(entries)
        write(cache, entries)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(StateCache, "write", write_once)
        embedded(encoder, texts)
    token_ids = encoder.tokenizer.tokenize(texts).token_ids
    windows = {ids[at : at + 16].tobytes() for ids in token_ids for at in range(0, len(ids), 16)}
    assert 0 < len(written) == len(windows) - embedded(encoder, texts)


def test_the_cache_is_private_and_a_damaged_one_is_named(tmp_path):
    cache = StateCache(tmp_path, "weights")
    assert cache.path.stat().st_mode & 0o077 == 0
    cache.path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=r"weights\.sqlite"):
        StateCache(tmp_path, "weights")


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
