import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hgcn_tf import HeterogeneousGCN, token_label_edges
from mltc_tf.runtime import keras, tf


def dense_edges(tokens, labels):
    norms = np.outer(np.linalg.norm(tokens, axis=1), np.linalg.norm(labels, axis=1))
    return (tokens @ labels.T / norms + 1) / 2


def dense_layer(features, kernel, edges):
    """Eq. 1 on one (m + n) x (m + n) matrix."""
    m, n = edges.shape
    chain = np.eye(m) + np.eye(m, k=1) + np.eye(m, k=-1)
    adjacency = np.block([[chain, edges], [edges.T, np.eye(n)]])
    scale = np.diag(adjacency.sum(axis=1) ** -0.5)
    return np.split(np.tanh(scale @ adjacency @ scale @ features @ kernel), [m])


@given(st.lists(st.integers(1, 7), min_size=1, max_size=4), st.integers(1, 5), st.integers(0, 999))
def test_two_layers_equal_the_dense_equations_on_padded_batches(lengths, n, seed):
    keras.utils.set_random_seed(seed)
    states = np.random.default_rng(seed).normal(size=(len(lengths), 8, 6)).astype(np.float32)
    mask = np.arange(8) < np.array(lengths)[:, None]
    first = HeterogeneousGCN(4, cross_edges=False, activation="tanh")
    second = HeterogeneousGCN(5, activation="tanh")
    tokens, labels = second([*first([states, np.eye(n, dtype=np.float32), mask]), mask])
    scores = np.sum(token_label_edges(tokens, labels, mask), axis=1)

    for row, m in enumerate(lengths):
        features = np.block([[states[row, :m], np.zeros((m, n))], [np.zeros((n, 6)), np.eye(n)]])
        hidden = dense_layer(features, np.vstack(first.get_weights()), np.zeros((m, n)))
        last = dense_layer(np.vstack(hidden), second.get_weights()[0], dense_edges(*hidden))
        np.testing.assert_allclose(tokens[row, :m], last[0], atol=1e-5)
        np.testing.assert_allclose(labels[row], last[1], atol=1e-5)
        np.testing.assert_allclose(scores[row], dense_edges(*last).sum(axis=0), atol=1e-4)


def test_no_tensor_of_a_training_step_is_larger_than_tokens_by_labels():
    m, n, layer = 3000, 2000, HeterogeneousGCN(8)
    specs = [tf.TensorSpec((1, m, 8)), tf.TensorSpec((1, n, 8)), tf.TensorSpec((1, m), tf.bool)]

    @tf.function
    def step(inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs[:2])
            outputs = layer(inputs)
        return tape.gradient(outputs, inputs[:2])

    operations = step.get_concrete_function(specs).graph.get_operations()
    assert max(t.shape.num_elements() or 0 for op in operations for t in op.outputs) == m * n


@pytest.mark.parametrize("dtype", ["float32", "mixed_float16", "mixed_bfloat16"])
def test_zero_nodes_give_finite_gradients_and_the_layer_survives_saving(dtype, tmp_path):
    inputs = [keras.Input((None, 3)), keras.Input((2, 3)), keras.Input((None,), dtype="bool")]
    model = keras.Model(inputs, HeterogeneousGCN(4, activation="tanh", dtype=dtype)(inputs))
    batch = [tf.constant([[[1.0, 2, 3], [0, 0, 0], [9, 9, 9]]]), tf.eye(2, 3)[None]]
    mask = tf.constant([[True, True, False]])
    with tf.GradientTape() as tape:
        tape.watch(batch)
        tokens, labels = model([*batch, mask])
    assert all(np.isfinite(g).all() for g in tape.gradient([tokens, labels], batch))
    assert np.float32(tokens)[0, :2].all() and not np.float32(tokens)[0, 2].any()
    model.save(tmp_path / "model.keras")
    reloaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(np.float32(reloaded([*batch, mask])[1]), np.float32(labels))


def test_unequal_widths_are_refused_with_the_fix():
    with pytest.raises(ValueError, match="cross_edges=False"):
        HeterogeneousGCN(4)([np.ones((1, 2, 6)), np.eye(3), np.ones((1, 2), bool)])
