"""The label side of MAGNET: two graph layers over fixed label vectors and a learnable adjacency."""

from itertools import pairwise
from typing import Any

import keras
import numpy as np
from keras import ops
from scipy.sparse import csr_array

from magnet_tf.layers import GraphAttention, GraphConvolution, NeighbourAttention
from magnet_tf.presets import MagnetOptions
from mltc_tf.decisions.correlation import centred_units
from mltc_tf.votes import START_GATE

_MOST_LABELS_ALL_LINKED = 200


def cooccurrence(marks: csr_array) -> csr_array:
    """Eq. 15: row i holds, for each label j, the share of i's texts that also have j."""
    together = csr_array(marks.T @ marks)
    return csr_array(together / np.maximum(together.diagonal(), 1)[:, None])


def strongest_links(shares: csr_array, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each label itself and then its strongest links, and their shares. Spare places have 0."""
    neighbours = np.tile(np.arange(shares.shape[0])[:, None], count)
    weights = np.zeros(neighbours.shape, np.float32)
    for label, (start, end) in enumerate(pairwise(shares.indptr)):
        others, values = shares.indices[start:end], shares.data[start:end]
        kept = np.lexsort((others, -values, others != label))[:count]
        neighbours[label, : len(kept)], weights[label, : len(kept)] = others[kept], values[kept]
    return neighbours, weights


class LabelGraph(keras.layers.Layer):
    """It has no input: `node_features` ends with one vector of `units` for each label."""

    def __init__(self, options: MagnetOptions, labels: int, width: int, units: int) -> None:
        super().__init__(name="graph")
        self.options, self.shape, self.units = options, (labels, width), units
        many = labels > max(_MOST_LABELS_ALL_LINKED, options.neighbours)
        self.sparse = many and options.neighbours > 0 and options.graph == "gat"
        self.gated = options.pooling == "matching"
        self.stack = [self._graph_layer(f"layer_{number}") for number in (1, 2)]
        if options.residual:
            self.projection = keras.layers.Dense(units, use_bias=False, name="projection")

    def _graph_layer(self, name: str) -> GraphAttention | GraphConvolution:
        if self.options.graph == "gcn":
            return GraphConvolution(self.units, name=name)
        heads, normalize = self.options.heads, self.options.normalize_attention
        kind = NeighbourAttention if self.sparse else GraphAttention
        return kind(self.units, heads=heads, normalize=normalize, name=name)

    def build(self, input_shape: Any = None) -> None:
        labels = self.shape[0]
        self.vectors = self.add_weight(
            self.shape, "zeros", trainable=False, autocast=False, name="vectors"
        )
        start = "glorot_uniform" if self.options.adjacency == "xavier" else "identity"
        links = (labels, self.options.neighbours if self.sparse else labels)
        self.adjacency = self.add_weight(links, start, autocast=False, name="adjacency")
        if self.sparse:
            self.neighbours = self.add_weight(
                links, "zeros", "int64", trainable=False, name="neighbours"
            )
        shape = self.shape
        if self.options.residual:
            self.projection.build(shape)
            shape = (labels, self.units)
        if self.gated:
            start = keras.initializers.Constant(START_GATE)
            self.gates = self.add_weight((len(self.stack),), start, autocast=False, name="gates")
            self.offsets = self.add_weight(shape, "zeros", autocast=False, name="offsets")
        for layer in self.stack:
            layer.build([shape, links])
            shape = (labels, self.units)

    def start_from(self, vectors: np.ndarray, marks: csr_array) -> None:
        self.vectors.assign(centred_units(vectors) if self.options.residual else vectors)
        from_data = self.options.adjacency == "cooccurrence"
        if self.sparse:
            neighbours, shares = strongest_links(cooccurrence(marks), self.options.neighbours)
            self.neighbours.assign(neighbours)
            if self.options.adjacency != "xavier":
                itself = np.broadcast_to(np.eye(1, shares.shape[1]), shares.shape)
                self.adjacency.assign(shares if from_data else itself)
        elif from_data:
            self.adjacency.assign(cooccurrence(marks).toarray())

    def node_features(self) -> list[Any]:
        """What each layer receives, and then the last one's output."""
        vectors = ops.convert_to_tensor(self.vectors)
        features = [self.projection(vectors) if self.options.residual else vectors]
        if self.gated:  # a label may move away from its name without moving the others
            features[0] += ops.cast(self.offsets, self.compute_dtype)
        for number, layer in enumerate(self.stack):
            update = layer([features[-1], *self._links()])
            if self.gated:
                update *= ops.cast(self.gates[number], self.compute_dtype)
            features.append(features[-1] + update if self.options.residual else update)
        return features

    def matrices(self, shown: np.ndarray) -> dict[str, np.ndarray]:
        found = {"adjacency": self._among(self.adjacency.numpy(), shown)}
        for number, layer, features in zip((1, 2), self.stack, self.node_features(), strict=False):
            attention = np.mean(layer.coefficients([features, *self._links()]), axis=0)
            found[f"attention, layer {number}"] = self._among(attention, shown)
        return found

    def _links(self) -> list[Any]:
        links = [self.adjacency, self.neighbours] if self.sparse else [self.adjacency]
        return list(map(ops.convert_to_tensor, links))

    def _among(self, values: np.ndarray, shown: np.ndarray) -> np.ndarray:
        """`values` has the shape of the adjacency."""
        if not self.sparse:
            return values[np.ix_(shown, shown)]
        is_shown = self.neighbours.numpy()[shown, :, None] == shown
        return (values[shown, :, None] * is_shown).sum(axis=1)
