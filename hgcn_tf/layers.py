"""HGCN's graph layer. It uses `keras.ops` alone, so it runs on any Keras backend."""

from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from mltc_tf.keras3 import Keras3Layer
from mltc_tf.votes import inverse_length, unit_length

Shape = tuple[int | None, ...]


def token_label_edges(tokens: Any, labels: Any, mask: Any) -> Any:
    """Eq. 2: `(cosine + 1) / 2` in float32, shaped (batch, tokens, labels), and 0 at padding."""
    labels = ops.cast(labels, "float32")
    products = ops.einsum(f"bmw,{_axes(labels)}w->bmn", unit_length(tokens), labels)
    cosines = products * ops.swapaxes(inverse_length(labels), -1, -2)  # the smaller tensor
    return (cosines + 1) / 2 * ops.expand_dims(ops.cast(mask, "float32"), -1)


def _axes(labels: Any) -> str:
    """Label nodes are shared by a batch until they have taken in its texts."""
    return "bn" if len(labels.shape) == 3 else "n"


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
        label_kernel = self.kernel if self.cross_edges else self.label_kernel
        edges = token_label_edges(tokens, labels, mask) if self.cross_edges else None
        projected = ops.matmul(tokens, self.kernel), ops.matmul(labels, label_kernel)
        tokens, labels = self.propagate(*projected, mask, edges)
        return tokens, labels if self.cross_edges else labels + ops.zeros_like(tokens[:, :1])

    def propagate(self, tokens: Any, labels: Any, mask: Any, edges: Any = None) -> tuple[Any, Any]:
        """All that follows `H W`. Without `edges`, shared labels stay shared."""
        tokens, labels = ops.cast(tokens, "float32"), ops.cast(labels, "float32")
        present = ops.expand_dims(ops.cast(mask, "float32"), -1)
        token_degrees = _along_chain(present)
        if edges is not None:
            token_degrees += ops.sum(edges, axis=2, keepdims=True)
        token_scale = present * ops.rsqrt(ops.maximum(token_degrees, 1))
        tokens = token_scale * tokens
        to_tokens = _along_chain(tokens)
        if edges is not None:
            # Scaling the edges spares passes over the much larger batch x labels x units.
            label_scale = ops.rsqrt(1 + ops.sum(edges, axis=1, keepdims=True))
            edges = edges * label_scale
            to_tokens += ops.einsum(f"bmn,{_axes(labels)}u->bmu", edges, labels)
            own = ops.swapaxes(ops.square(label_scale), 1, 2) * labels
            labels = own + ops.matmul(ops.swapaxes(edges, 1, 2), tokens)
        return self._finish(token_scale * to_tokens), self._finish(labels)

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
