import json
import shutil

import numpy as np
import pytest

from mltc_tf import BertEncoder, InputError
from mltc_tf.encoder.checkpoint import find_checkpoint
from mltc_tf.runtime import keras, tf
from tests.helpers import TINY

# From PyTorch's BertModel: the first three features at each of the text's five positions.
PINNED = [
    [0.01049, 0.60281, -2.9999],
    [-1.03421, 0.65126, -0.86098],
    [-1.06119, 0.48045, -1.16193],
    [-0.4281, -0.00627, -1.41123],
    [-0.92542, 0.65101, -1.65625],
]


@pytest.mark.parametrize("run", [lambda f: f, tf.function], ids=["eager", "fused"])
def test_hidden_states_equal_pytorchs(encoder, run):
    tokens = encoder.tokenizer(["wheat exports rose", "a longer text that adds padding"])
    states = run(encoder.call)(tokens)
    np.testing.assert_allclose(states[0, :5, :3], PINNED, atol=1e-4)


def test_hidden_states_equal_those_of_a_plain_call_of_tfbertmodel(encoder):
    tokens = encoder.tokenizer(["wheat exports rose", "oil"])
    plain = encoder.bert(input_ids=tokens["token_ids"], attention_mask=np.int32(tokens["mask"]))
    np.testing.assert_allclose(encoder(tokens), plain.last_hidden_state, atol=1e-5)


def test_fewer_layers_give_that_layers_states_and_are_all_that_is_saved(encoder, tmp_path):
    tokens = encoder.tokenizer(["wheat exports rose"])
    plain = encoder.bert(input_ids=tokens["token_ids"], output_hidden_states=True)
    BertEncoder(TINY, layers=1).save(tmp_path)
    np.testing.assert_allclose(BertEncoder(tmp_path)(tokens), plain.hidden_states[1], atol=1e-5)


@pytest.mark.parametrize("dropout", [True, False])
def test_training_differs_from_inference_only_with_dropout(dropout):
    encoder = BertEncoder(TINY, tuned_layers=1, dropout=dropout)
    tokens = encoder.tokenizer(["wheat exports rose"])
    assert np.allclose(encoder(tokens, training=True), encoder(tokens), atol=1e-5) != dropout


def test_each_window_is_encoded_on_its_own(encoder):
    long = encoder(encoder.tokenizer(["a " * 14 + "wheat exports rose"]))
    np.testing.assert_allclose(long[0, 16:, :3], PINNED, atol=1e-4)


def test_a_functional_model_with_a_tuned_encoder_survives_saving(tmp_path):
    encoder = BertEncoder(TINY, tuned_layers=1)
    inputs = {
        "token_ids": keras.Input((None,), dtype="int32", name="token_ids"),
        "mask": keras.Input((None,), dtype="bool", name="mask"),
    }
    model = keras.Model(inputs, encoder(inputs))
    tokens = encoder.tokenizer(["wheat"])
    before = model(tokens).numpy()
    encoder.tuned[-1].assign_add(np.ones(128))
    model.save(tmp_path / "model.keras")
    reloaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_allclose(reloaded(tokens), before + 1, atol=1e-5)


def test_unusable_checkpoints_are_refused_with_the_cause(encoder, tmp_path):
    with pytest.raises(InputError, match="at most 512"):
        find_checkpoint(TINY, 513)
    with pytest.raises(InputError, match="not a folder"):
        find_checkpoint(str(tmp_path / "absent"), 16)
    folder = shutil.copytree(encoder.folder, tmp_path / "bert")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 3}))
    with pytest.raises(InputError, match=r"does not match config\.json"):
        BertEncoder(folder)
    (folder / "config.json").write_text(json.dumps(config | {"model_type": "roberta"}))
    with pytest.raises(InputError, match="is a roberta model"):
        BertEncoder(folder)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"no model\.safetensors"):
        BertEncoder(folder)
