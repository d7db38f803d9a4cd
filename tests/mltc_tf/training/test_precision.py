"""Half precision, on whichever device there is. `make test-gpu` requires a GPU."""

import json

import numpy as np
import pytest

from hgcn_tf import HGCNClassifier
from hgcn_tf.presets import HGCN
from magnet_tf import MagnetClassifier
from magnet_tf.presets import MAGNET
from mltc_tf import InputError
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.runtime import keras, tf
from mltc_tf.saved.folder import save_model
from mltc_tf.saved.manifest import open_model_folder
from mltc_tf.saved.serving import export_model
from mltc_tf.training.trainer import train
from tests.helpers import TINY, python, read_lines, write_lines

SERVE = (
    "import sys, tensorflow as tf, tensorflow_text; model = tf.saved_model.load('export');"
    "print(model.signatures['serving_default'](tf.constant(sys.argv[1:]))['scores'].numpy().tolist())"
)


def trained(architecture, preset, precision, sample):
    """With padding, an empty text and a label without a neighbour."""
    rows = [*sample.train.rows[:40], Row(0, "", ("alone",))]
    small = {"encoder": TINY, "hidden_size": 8, "max_length": 32, "batch_size": 8, "epochs": 3}
    options = architecture.options(preset, precision=precision, **small)
    return train(architecture, options, Splits(train=Corpus(rows)))


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
@pytest.mark.parametrize("preset", ["paper", "fast"])
@pytest.mark.parametrize("architecture", [MAGNET, HGCN], ids=lambda found: found.name)
def test_half_precision_reaches_bert_and_learns(architecture, preset, half, sample):
    outcome = trained(architecture, preset, f"mixed_{half}", sample)
    network, history = outcome.model.network, outcome.record["history"]
    batch = network.encoder.tokenizer(["a refund", ""])
    assert network.encoder.bert.bert.encoder.layer[0].compute_dtype == half
    assert network.encoder(batch).dtype == network.head.compute_dtype == half
    assert network(batch).dtype == tf.float32
    assert history["loss"][-1] < history["loss"][0]
    assert 0 < history["gradient_norm"][-1] < 1000
    assert keras.mixed_precision.global_policy().name == "float32"


@pytest.mark.parametrize("half", ["mixed_float16", "mixed_bfloat16"])
def test_a_model_loaded_in_half_precision_answers_nearly_alike(either_run, half, sample, tmp_path):
    folder, outcome = either_run
    kind = {"magnet": MagnetClassifier, "hgcn": HGCNClassifier}[outcome.model.architecture]
    full, halved, texts = kind.load(folder), kind.load(folder, half), ["", *sample.test.texts[:8]]
    exact = full.predict_proba(texts)
    assert 1e-5 < np.abs(halved.predict_proba(texts) - exact).max() < 0.03
    [found], [expected] = (model.explain(texts[1:2]) for model in (halved, full))
    np.testing.assert_allclose(found.weights, expected.weights, atol=0.1)
    halved.save(tmp_path / "again")
    np.testing.assert_allclose(kind.load(tmp_path / "again").predict_proba(texts), exact, atol=1e-6)


def test_the_predict_command_takes_a_precision(magnet_run, tmp_path):
    write_lines(tmp_path / "in.jsonl", [{"text": "a refund"}])
    flags = [f"--model={magnet_run[0]}", "--input=in.jsonl", "--output=out.jsonl"]
    done = python("-m", "mltc_tf.predict", *flags, "--precision=mixed_bfloat16", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    [row] = read_lines(tmp_path / "out.jsonl")
    [exact] = MagnetClassifier.load(magnet_run[0]).predict_proba(["a refund"])
    assert 1e-5 < np.abs(list(row["scores"].values()) - exact).max() < 0.03


def test_an_unknown_precision_is_refused_with_the_known_ones(magnet_run):
    with pytest.raises(InputError, match=r"'int8'.*mixed_bfloat16"):
        MagnetClassifier.load(magnet_run[0], "int8")


def test_the_lstm_and_its_masks_suit_cudnn(magnet_run):
    from keras.src.backend.tensorflow import rnn

    network = magnet_run[1].model.network
    for lstm in (network.head.reader.forward_layer, network.head.reader.backward_layer):
        assert (lstm.activation, lstm.recurrent_activation) == (
            keras.activations.tanh,
            keras.activations.sigmoid,
        )
        assert (lstm.recurrent_dropout, lstm.unroll, lstm.use_bias) == (0, False, True)
    mask = network.encoder.tokenizer(["", "refund " * 300, "a b"])["mask"]
    assert rnn._is_sequence_right_padded(mask)
    assert not rnn._has_fully_masked_sequence(mask)


def test_a_half_precision_model_predicts_and_is_served_without_a_gpu(sample, tmp_path):
    model, texts = trained(MAGNET, "fast", "mixed_float16", sample).model, ["a refund", ""]
    expected = model.scores(model.features(texts))
    save_model(model, tmp_path / "model")
    export_model(open_model_folder(tmp_path / "model"), tmp_path / "export")
    write_lines(tmp_path / "in.jsonl", [{"text": text} for text in texts])
    on_cpu = {"cwd": tmp_path, "CUDA_VISIBLE_DEVICES": "-1"}
    flags = ["--model=model", "--input=in.jsonl", "--output=out.jsonl"]
    assert python("-m", "mltc_tf.predict", *flags, **on_cpu).returncode == 0
    predicted = [list(row["scores"].values()) for row in read_lines(tmp_path / "out.jsonl")]
    np.testing.assert_allclose(predicted, expected, atol=0.02)
    served = json.loads(python("-c", SERVE, *texts, **on_cpu).stdout)
    np.testing.assert_allclose(served, predicted, atol=1e-3)
