import json
import shutil

import numpy as np
import pytest

from magnet_tf.presets import MAGNET
from mltc_tf import InputError
from mltc_tf.saved.folder import load_model, save_model
from mltc_tf.saved.manifest import open_model_folder
from mltc_tf.training.trainer import train
from tests.helpers import ROOT, TINY

TEXTS = ["I was charged twice", "", "the parcel is late " * 60]


def load(path):
    return load_model(open_model_folder(path))


def scores(model, texts=TEXTS):
    return model.scores(model.features(texts))


@pytest.fixture
def copy(magnet_run, tmp_path):
    return shutil.copytree(magnet_run[0] / "model", tmp_path / "copy")


def test_a_reloaded_model_is_the_same(either_run, tmp_path):
    copy = shutil.copytree(either_run[0] / "model", tmp_path / "copy")
    trained, loaded = either_run[1].model, load(copy)
    assert (loaded.labels, loaded.rule, loaded.options) == (
        trained.labels,
        trained.rule,
        trained.options,
    )
    np.testing.assert_allclose(scores(loaded), scores(trained), atol=1e-6)
    assert {path.suffix for path in copy.rglob("*.*")} == {".json", ".txt", ".safetensors"}


def test_scores_ignore_order_and_companions_without_retracing(either_run, sample):
    model = either_run[1].model
    texts = [*TEXTS, *sample.test.texts[:12]]
    together = scores(model, texts)
    traces = model.network._infer.experimental_get_tracing_count()
    np.testing.assert_allclose([scores(model, [text])[0] for text in texts], together, atol=1e-5)
    assert model.network._infer.experimental_get_tracing_count() == traces
    assert scores(model, []).shape == (0, 12)


def test_a_model_on_word_vectors_learns_and_reloads(sample, tmp_path):
    options = MAGNET.options("fast", encoder=TINY, embeddings="random", hidden_size=16, epochs=3)
    outcome = train(MAGNET, options, sample)
    assert outcome.record["history"]["loss"][-1] < 0.9 * outcome.record["history"]["loss"][0]
    save_model(outcome.model, tmp_path / "model")
    np.testing.assert_allclose(scores(load(tmp_path)), scores(outcome.model), atol=1e-6)


@pytest.mark.parametrize(
    "name",
    [
        "model.json",
        "head.safetensors",
        "lexicon.safetensors",
        "encoder/vocab.txt",
        "encoder/model.safetensors",
    ],
)
def test_a_damaged_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    with pytest.raises(InputError, match=name):
        load(copy)
    (copy / name).unlink()
    with pytest.raises(InputError, match=name):
        load(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "Upgrade"), ({"architecture": "os:system"}, "No installed package")],
)
def test_a_newer_format_and_a_foreign_architecture_are_refused(copy, change, message):
    manifest = json.loads((copy / "model.json").read_text())
    (copy / "model.json").write_text(json.dumps(manifest | change))
    with pytest.raises(InputError, match=message):
        load(copy)


def test_saving_never_replaces_a_users_files(magnet_run, copy):
    save_model(magnet_run[1].model, copy)
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a model's"):
        save_model(magnet_run[1].model, copy)
    assert (copy / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "folder", sorted(ROOT.glob("tests/released_models/*/")), ids=lambda p: p.name
)
def test_models_in_every_released_format_still_give_their_scores(folder):
    expected = json.loads((folder / "expected.json").read_text())
    model = load(folder)
    found = scores(model, expected["texts"])
    np.testing.assert_allclose(found, expected["scores"], atol=1e-5)
    assert model.rule(found).tolist() == expected["chosen"]
