"""The label side of MAGNET: two graph layers over fixed label vectors and a learnable adjacency."""

from typing import Any

import keras
import numpy as np
from keras import ops
from scipy.sparse import csr_array

from magnet_tf.layers import GraphAttention, GraphConvolution
from magnet_tf.presets import MagnetOptions
from mltc_tf.decisions.correlation import centred_units


def cooccurrence(marks: csr_array) -> np.ndarray:
    """Eq. 15: row i holds, for each label j, the share of i's texts that also have j."""
    together = (marks.T @ marks).toarray()
    return together / np.maximum(together.diagonal(), 1)[:, None]


class LabelGraph(keras.layers.Layer):
    """It has no input: `node_features` ends with one vector of `units` for each label."""

    def __init__(self, options: MagnetOptions, labels: int, width: int, units: int) -> None:
        super().__init__(name="graph")
        self.options, self.shape, self.units = options, (labels, width), units
        self.stack = [self._graph_layer(f"layer_{number}") for number in (1, 2)]
        if options.residual:
            self.projection = keras.layers.Dense(units, use_bias=False, name="projection")

    def _graph_layer(self, name: str) -> GraphAttention | GraphConvolution:
        if self.options.graph == "gcn":
            return GraphConvolution(self.units, name=name)
        heads, normalize = self.options.heads, self.options.normalize_attention
        return GraphAttention(self.units, heads=heads, normalize=normalize, name=name)

    def build(self, input_shape: Any = None) -> None:
        labels = self.shape[0]
        self.vectors = self.add_weight(
            self.shape, "zeros", trainable=False, autocast=False, name="vectors"
        )
        start = "glorot_uniform" if self.options.adjacency == "xavier" else "identity"
        self.adjacency = self.add_weight((labels, labels), start, autocast=False, name="adjacency")
        shape = self.shape
        if self.options.residual:
            self.projection.build(shape)
            shape = (labels, self.units)
        for layer in self.stack:
            layer.build([shape, (labels, labels)])
            shape = (labels, self.units)

    def start_from(self, vectors: np.ndarray, marks: csr_array) -> None:
        self.vectors.assign(centred_units(vectors) if self.options.residual else vectors)
        if self.options.adjacency == "cooccurrence":
            self.adjacency.assign(cooccurrence(marks))

    def node_features(self) -> list[Any]:
        """What each layer receives, and then the last one's output."""
        vectors = ops.convert_to_tensor(self.vectors)
        features = [self.projection(vectors) if self.options.residual else vectors]
        for layer in self.stack:
            update = layer([features[-1], ops.convert_to_tensor(self.adjacency)])
            features.append(features[-1] + update if self.options.residual else update)
        return features

    def matrices(self) -> dict[str, np.ndarray]:
        adjacency = self.adjacency.numpy()
        return {"adjacency": adjacency} | {
            f"attention, layer {number}": np.mean(layer.coefficients([features, adjacency]), axis=0)
            for number, layer, features in zip(
                (1, 2), self.stack, self.node_features(), strict=False
            )
        }
