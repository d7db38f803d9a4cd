import re

import pytest

from tests.helpers import python


@pytest.mark.parametrize(
    ("example", "first"),
    [
        ("examples/own_model_with_graph_attention.py", "import tensorflow"),
        ("examples/own_model_with_graph_attention.py", "from mltc_tf import BertEncoder"),
        ("examples/own_model_with_heterogeneous_gcn.py", "import tensorflow"),
    ],
)
def test_a_users_own_model_learns_whichever_is_imported_first(example, first):
    script = (
        f"import os, runpy; {first}; runpy.run_path({example!r}); import tensorflow as tf;"
        "assert tf.keras.__version__ >= '3' and 'TF_USE_LEGACY_KERAS' not in os.environ"
    )
    # See "A rare crash" in docs/python.md.
    result = python("-c", script, TF_ENABLE_ONEDNN_OPTS="0")
    assert result.returncode == 0, result.stderr
    before, after = map(float, re.findall(r"\d+\.\d+", result.stdout))
    assert after < before / 2


def test_a_keras_2_model_is_refused_with_the_reason():
    result = python("-c", KERAS_2_MODELS, TF_USE_LEGACY_KERAS="1")
    assert result.stdout.count("built with Keras 2") == 2, result.stderr


KERAS_2_MODELS = """
import tensorflow as tf
from magnet_tf import GraphAttention

class Subclassed(tf.keras.Model):
    def call(self, x):
        return GraphAttention(2)([x, x])

for build in (Subclassed(), lambda _: GraphAttention(2)([tf.keras.Input((3, 3))] * 2)):
    try:
        build(tf.eye(3))
    except TypeError as error:
        print(error)
"""


def test_the_graph_layers_run_on_jax_without_tensorflow():
    result = python("-c", ON_JAX, KERAS_BACKEND="jax")
    assert result.stdout.split() == ["2.0", "1.0"], result.stderr


ON_JAX = """
import sys
sys.modules["tensorflow"] = None
import numpy as np
from magnet_tf import GraphAttention

one = np.ones((1, 1), "float32")
layer = GraphAttention(1, heads=1, activation=None)
layer([one, one])
layer.set_weights([one[None], one, one])
print(layer([one, one]).item())

from hgcn_tf import HeterogeneousGCN

layer = HeterogeneousGCN(1)
layer([one[None], one, one])
layer.set_weights([one])
print(round(layer([one[None], one, one])[0].item(), 4))
"""
