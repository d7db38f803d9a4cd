"""HGCN's graph layer. It uses `keras.ops` alone, so it runs on any Keras backend."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from mltc_tf.keras3 import Keras3Layer

Shape = tuple[int | None, ...]


def token_label_edges(tokens: Any, labels: Any, mask: Any) -> Any:
    """Eq. 2: `(cosine + 1) / 2` in float32, shaped (batch, tokens, labels), and 0 at padding."""
    cosines = ops.matmul(unit_length(tokens), ops.swapaxes(unit_length(labels), -1, -2))
    return (cosines + 1) / 2 * ops.expand_dims(ops.cast(mask, "float32"), -1)


def unit_length(vectors: Any) -> Any:
    """The small term keeps the gradient finite where ReLU has zeroed a whole node."""
    vectors = ops.cast(vectors, "float32")
    return vectors * ops.rsqrt(ops.sum(ops.square(vectors), axis=-1, keepdims=True) + 1e-6)


@keras.saving.register_keras_serializable("hgcn_tf")
class HeterogeneousGCN(Keras3Layer):
    """One convolution over a text's tokens and the labels: Eq. 1 and 2 of HGCN (Li et al. 2021).

        H' = activation(D^-1/2 A D^-1/2 H W),   A = | chain  E |
                                                    | E^T    I |

    Takes `[tokens, labels, mask]`, shaped (batch, m, width), (n, width) or (batch, n, width), and
    (batch, m), and returns `(tokens, labels)`, shaped (batch, m, units) and (batch, n, units).
    Padding has no edges and no degree. Each node has one self-loop.

    `E` is `token_label_edges` of the inputs. A first layer has `cross_edges=False`: `E` is then
    zero, and tokens and labels may differ in width, since each kind gets its own rows of `W`.

    The blocks are applied one by one, so memory grows with m x n and not with (m + n)^2.
    """

    def __init__(
        self, units: int, *, cross_edges: bool = True, activation: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if units < 1:
            raise ValueError(f"units must be at least 1, not {units}.")
        self.units, self.cross_edges = units, cross_edges
        self.activation = keras.activations.get(activation)
        self.supports_masking = True

    def build(self, input_shape: Sequence[Shape]) -> None:
        token_width, label_width = input_shape[0][-1], input_shape[1][-1]
        if self.cross_edges and token_width != label_width:
            raise ValueError(
                f"Cosines need tokens and labels of one width, not {token_width} and "
                f"{label_width}. Give the first layer cross_edges=False."
            )
        self.kernel = self.add_weight((token_width, self.units), name="kernel")
        if not self.cross_edges:
            self.label_kernel = self.add_weight((label_width, self.units), name="label_kernel")

    def call(self, inputs: Sequence[Any]) -> tuple[Any, Any]:
        tokens, labels, mask = inputs
        present = ops.expand_dims(ops.cast(mask, "float32"), -1)
        label_kernel = self.kernel if self.cross_edges else self.label_kernel
        from_tokens = ops.cast(ops.matmul(tokens, self.kernel), "float32")
        from_labels = ops.cast(ops.matmul(labels, label_kernel), "float32")
        token_degrees = _along_chain(present)
        label_degrees = ops.ones_like(present[:, :1])  # also gives shared labels a batch axis
        if self.cross_edges:
            edges = token_label_edges(tokens, labels, mask)
            token_degrees += ops.sum(edges, axis=2, keepdims=True)
            label_degrees += ops.expand_dims(ops.sum(edges, axis=1), -1)
        token_scale = present * ops.rsqrt(ops.maximum(token_degrees, 1))
        label_scale = ops.rsqrt(label_degrees)
        from_tokens, from_labels = token_scale * from_tokens, label_scale * from_labels
        to_tokens, to_labels = _along_chain(from_tokens), from_labels
        if self.cross_edges:
            to_tokens += ops.matmul(edges, from_labels)
            to_labels = to_labels + ops.matmul(ops.swapaxes(edges, 1, 2), from_tokens)
        return self._finish(token_scale * to_tokens), self._finish(label_scale * to_labels)

    def _finish(self, nodes: Any) -> Any:
        return self.activation(ops.cast(nodes, self.compute_dtype))

    def compute_mask(self, inputs: Any, previous_mask: Any) -> None:
        return None

    def compute_output_shape(self, input_shape: Sequence[Shape]) -> tuple[Shape, Shape]:
        (batch, tokens, _), labels, _ = input_shape
        return (batch, tokens, self.units), (batch, labels[-2], self.units)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {
            "units": self.units,
            "cross_edges": self.cross_edges,
            "activation": keras.activations.serialize(self.activation),
        }


def _along_chain(values: Any) -> Any:
    """For each token, its own value plus its two neighbours'."""
    padded = ops.pad(values, [[0, 0], [1, 1], [0, 0]])
    return padded[:, :-2] + values + padded[:, 2:]
