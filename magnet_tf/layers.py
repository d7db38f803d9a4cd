"""MAGNET's graph layers. They use `keras.ops` alone, so they run on any Keras backend."""

import math
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from mltc_tf.keras3 import Keras3Layer

Shape = tuple[int | None, ...]


class _GraphLayer(Keras3Layer):
    """Takes `[features, adjacency]`, shaped (..., nodes, width) and (..., nodes, nodes)."""

    def __init__(self, units: int, *, activation: Any = "tanh", **kwargs: Any) -> None:
        # Edge weights are worked out in float32, so the adjacency must arrive unrounded.
        super().__init__(**{"autocast": False, **kwargs})
        if units < 1:
            raise ValueError(f"units must be at least 1, not {units}.")
        self.units, self.activation = units, keras.activations.get(activation)

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> Shape:
        features, adjacency, *_ = input_shape
        return (*max(features, adjacency, key=len)[:-1], self.units)

    def get_config(self) -> dict[str, Any]:
        activation = keras.activations.serialize(self.activation)
        return super().get_config() | {"units": self.units, "activation": activation}


@keras.saving.register_keras_serializable("magnet_tf")
class GraphAttention(_GraphLayer):
    """Multi-head graph attention: Eq. 6 and 7 of MAGNET (Pal et al. 2020).

        alpha_ijk = A_ij * ReLU(a_k . [W_k h_i, W_k h_j])
        h'_i      = tanh(mean over heads k of the sum over j of alpha_ijk * W_k h_j)

    Takes `[features, adjacency]`, shaped (..., nodes, width) and (..., nodes, nodes), and returns
    (..., nodes, units). `A_ij` weighs what node i takes from node j.

    The paper's equations have neither the vector `a` nor the adjacency. Here `A` multiplies the
    coefficient, so a learnable adjacency gets a gradient.

    With `normalize`, a node's coefficients sum to 1 as in Velickovic et al. 2018: `alpha_ijk` is
    proportional to `|A_ij| * exp(LeakyReLU(...))`. A node with no neighbour then receives zeros.
    """

    def __init__(self, units: int, *, heads: int = 4, normalize: bool = False, **kwargs: Any):
        super().__init__(units, **kwargs)
        if heads < 1:
            raise ValueError(f"heads must be at least 1, not {heads}.")
        self.heads, self.normalize = heads, normalize

    def build(self, input_shape: Sequence[Shape]) -> None:
        width = input_shape[0][-1] or 0
        self.kernel = self._glorot("kernel", (width, self.heads, self.units), width + self.units)
        # The halves of `a`. Applying them apart avoids a nodes x nodes x 2 units tensor.
        self.target = self._glorot("target", (self.heads, self.units), 2 * self.units + 1)
        self.source = self._glorot("source", (self.heads, self.units), 2 * self.units + 1)

    def _glorot(self, name: str, shape: tuple[int, ...], fans: int) -> keras.Variable:
        """Xavier's range for one head, which Keras would misjudge from a kernel with three axes."""
        limit = math.sqrt(6 / fans)
        initializer = keras.initializers.RandomUniform(-limit, limit)
        return self.add_weight(shape=shape, initializer=initializer, name=name, autocast=False)

    def call(self, inputs: Sequence[Any]) -> Any:
        features, adjacency = inputs
        projected = self._project(features)
        alpha = ops.cast(self._coefficients(projected, adjacency), self.compute_dtype)
        return self.activation(ops.mean(ops.matmul(alpha, projected), axis=-3))

    def coefficients(self, inputs: Sequence[Any]) -> Any:
        """`alpha`, shaped (..., heads, nodes, nodes)."""
        features, adjacency = inputs
        return self._coefficients(self._project(features), adjacency)

    def _project(self, features: Any) -> Any:
        features, kernel = (ops.cast(x, self.compute_dtype) for x in (features, self.kernel))
        return ops.swapaxes(
            ops.tensordot(features, kernel, 1), -3, -2
        )  # (..., heads, nodes, units)

    def _coefficients(self, projected: Any, adjacency: Any) -> Any:
        projected = ops.cast(projected, "float32")
        edges = ops.expand_dims(ops.cast(adjacency, "float32"), -3)
        as_target = ops.sum(projected * ops.expand_dims(self.target, 1), axis=-1)
        as_source = ops.sum(projected * ops.expand_dims(self.source, 1), axis=-1)
        return self._weigh(edges, ops.expand_dims(as_target, -1) + ops.expand_dims(as_source, -2))

    def _weigh(self, edges: Any, scores: Any) -> Any:
        if not self.normalize:
            return edges * ops.relu(scores)
        scores = ops.where(ops.not_equal(edges, 0), ops.leaky_relu(scores, 0.2), -1e9)
        weights = ops.abs(edges) * ops.softmax(scores)
        return weights / ops.maximum(ops.sum(weights, axis=-1, keepdims=True), 1e-9)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"heads": self.heads, "normalize": self.normalize}


@keras.saving.register_keras_serializable("magnet_tf")
class NeighbourAttention(GraphAttention):
    """`GraphAttention` on a sparse graph, at a cost that grows with the nodes and not their square.

    Takes `[features, weights, neighbours]`, shaped (nodes, width), (nodes, k) and (nodes, k):
    `weights[i, n]` is the adjacency's entry for node i and node `neighbours[i, n]`.
    """

    def call(self, inputs: Sequence[Any]) -> Any:
        features, kernel, alpha = (
            ops.cast(x, self.compute_dtype)
            for x in (inputs[0], self.kernel, self.coefficients(inputs))
        )
        # W is linear, so it can follow the sum over neighbours, which all heads then gather once.
        gathered = ops.matmul(ops.swapaxes(alpha, 0, 1), ops.take(features, inputs[2], axis=0))
        return self.activation(ops.tensordot(gathered, ops.swapaxes(kernel, 0, 1), 2) / self.heads)

    def coefficients(self, inputs: Sequence[Any]) -> Any:
        """`alpha`, shaped (heads, nodes, k)."""
        features, weights = (ops.cast(x, "float32") for x in inputs[:2])
        as_target, as_source = (
            ops.transpose(ops.matmul(features, ops.sum(self.kernel * half, axis=-1)))
            for half in (self.target, self.source)
        )
        scores = ops.expand_dims(as_target, -1) + ops.take(as_source, inputs[2], axis=1)
        return self._weigh(weights, scores)


@keras.saving.register_keras_serializable("magnet_tf")
class GraphConvolution(_GraphLayer):
    """The GCN that MAGNET is compared with (Eq. 2): `tanh(D^-1/2 A D^-1/2 H W)`.

    Inputs and output are those of `GraphAttention`. Degrees come from `|A|`, because a Xavier
    adjacency has negative entries, and a negative degree has no square root.
    """

    def build(self, input_shape: Sequence[Shape]) -> None:
        shape = (input_shape[0][-1], self.units)
        self.kernel = self.add_weight(shape=shape, initializer="glorot_uniform", name="kernel")

    def call(self, inputs: Sequence[Any]) -> Any:
        edges = ops.squeeze(self.coefficients(inputs), -3)
        edges, features, kernel = (
            ops.cast(x, self.compute_dtype) for x in (edges, inputs[0], self.kernel)
        )
        return self.activation(ops.matmul(edges, ops.matmul(features, kernel)))

    def coefficients(self, inputs: Sequence[Any]) -> Any:
        """The normalised adjacency, shaped (..., 1, nodes, nodes) like one head's attention."""
        edges = ops.expand_dims(ops.cast(inputs[1], "float32"), -3)
        degrees = ops.sum(ops.abs(edges), axis=-1, keepdims=True)
        scale = ops.rsqrt(ops.where(degrees > 0, degrees, 1.0))
        return scale * edges * ops.swapaxes(scale, -1, -2)
