import keras
import numpy as np
import pytest

from magnet_tf import GraphAttention, GraphConvolution
from magnet_tf.layers import NeighbourAttention

FEATURES = np.array([[1, 0], [0, 1], [1, 1]], np.float32)
ADJACENCY = np.array([[1, 0.5, 0], [0, 1, -1], [0.25, 0, 1]], np.float32)


def two_heads(**options):
    """Head 1: W = I, a = [1 0 | 0 1]. Head 2: W = 2I, a = [-1 0 | 1 0]."""
    layer = GraphAttention(2, heads=2, **options)
    layer.build([FEATURES.shape, ADJACENCY.shape])
    layer.set_weights(
        [np.stack([np.eye(2), 2 * np.eye(2)], 1), np.array([[1, 0], [-1, 0]]), np.eye(2)[::-1]]
    )
    return layer


def test_attention_on_three_nodes_worked_by_hand():
    # Head 1 scores are x_i + y_j:      [[1 2 2] [0 1 1] [1 2 2]]
    # Head 2 scores are 2 x_j - 2 x_i:  [[0 -2 0] [2 0 2] [0 -2 0]]
    alpha = [[[1, 1, 0], [0, 1, -1], [0.25, 0, 2]], [[0, 0, 0], [0, 0, -2], [0, 0, 0]]]
    # Head 1 sums to [[1 1] [-1 0] [2.25 2]], and head 2 to [[0 0] [-4 -4] [0 0]].
    mean = [[0.5, 0.5], [-2.5, -2], [1.125, 1]]
    layer = two_heads()
    np.testing.assert_allclose(layer.coefficients([FEATURES, ADJACENCY]), alpha)
    np.testing.assert_allclose(layer([FEATURES, ADJACENCY]), np.tanh(mean), atol=1e-6)


def test_normalised_attention_by_hand_with_an_isolated_node():
    adjacency = ADJACENCY * [[1], [1], [0]]
    e = np.e
    first_head = [[1 / (1 + e / 2), (e / 2) / (1 + e / 2), 0], [0, 0.5, 0.5], [0, 0, 0]]
    layer = two_heads(normalize=True)
    np.testing.assert_allclose(layer.coefficients([FEATURES, adjacency])[0], first_head, atol=1e-6)
    np.testing.assert_array_equal(layer([FEATURES, adjacency])[2], [0, 0])


def test_convolution_by_hand_with_signed_edges_and_an_isolated_node():
    layer = GraphConvolution(2, activation=None)
    layer.build([FEATURES.shape, ADJACENCY.shape])
    layer.set_weights([np.eye(2)])
    adjacency = np.array([[1, -3, 0], [0, 1, 0], [0, 0, 0]], np.float32)  # degrees 4, 1 and 0
    np.testing.assert_allclose(layer([FEATURES, adjacency]), [[0.25, -1.5], [0, 1], [0, 0]])


def test_heads_start_with_their_own_weights():
    keras.utils.set_random_seed(0)
    layer = GraphAttention(8, heads=3, normalize=True)
    inputs = [FEATURES, np.ones((3, 3), np.float32)]
    layer(inputs)
    first, second, third = np.asarray(layer.coefficients(inputs))
    assert min(abs(first - second).max(), abs(second - third).max()) > 0.01


@pytest.mark.parametrize("dtype", ["float32", "mixed_float16", "mixed_bfloat16"])
@pytest.mark.parametrize(
    "make",
    [
        lambda dtype: GraphAttention(4, heads=3, activation="relu", dtype=dtype),
        lambda dtype: GraphAttention(4, normalize=True, dtype=dtype),
        lambda dtype: GraphConvolution(4, dtype=dtype),
    ],
)
def test_batched_graphs_match_single_ones_and_survive_saving(make, dtype, tmp_path):
    inputs = [keras.Input((3, 2)), keras.Input((3, 3))]
    layer = make(dtype)
    model = keras.Model(inputs, layer(inputs))
    batch = [np.stack([FEATURES, -FEATURES]), np.stack([ADJACENCY, 0 * ADJACENCY])]
    output = np.float32(model(batch))
    np.testing.assert_allclose(output[0], np.float32(layer([FEATURES, ADJACENCY])), atol=0.02)
    np.testing.assert_array_equal(output[1], 0)
    model.save(tmp_path / "model.keras")
    reloaded = keras.models.load_model(tmp_path / "model.keras")
    np.testing.assert_array_equal(np.float32(reloaded(batch)), output)


def test_impossible_sizes_are_refused_by_name():
    with pytest.raises(ValueError, match="heads"):
        GraphAttention(4, heads=0)
    with pytest.raises(ValueError, match="units"):
        GraphConvolution(0)


@pytest.mark.parametrize("normalize", [False, True])
def test_attention_to_neighbours_equals_dense_attention_on_their_edges(normalize):
    random = np.random.default_rng(0)
    features, weights = random.normal(size=(6, 4)), random.normal(size=(6, 3))
    neighbours = np.array([random.permutation(6)[:3] for _ in range(6)])
    adjacency = np.zeros((6, 6))
    np.put_along_axis(adjacency, neighbours, weights, axis=1)
    dense, sparse = (
        kind(5, heads=2, normalize=normalize) for kind in (GraphAttention, NeighbourAttention)
    )
    expected = dense([features, adjacency])
    sparse.build([features.shape, weights.shape])
    sparse.set_weights(dense.get_weights())
    np.testing.assert_allclose(sparse([features, weights, neighbours]), expected, atol=1e-5)
