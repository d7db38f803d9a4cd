"""HGCN above the encoder: a label's score is read off its edges to the text's tokens."""

from collections.abc import Iterable
from typing import Any

import keras
import numpy as np
from keras import ops

from hgcn_tf.layers import HeterogeneousGCN, token_label_edges
from hgcn_tf.presets import HGCNOptions
from mltc_tf.decisions.correlation import centred_units, cosines
from mltc_tf.network import Head, LabelFacts, TokenEvidence
from mltc_tf.votes import START_GATE, focused_votes, unit_length

_CELLS_PER_TOKEN = 2000  # that take as much memory as the rest of a token's work


def softmax_losses(marks: Any, logits: Any, kind: str) -> Any:
    """Against a target that is even over a text's labels, or over all where it has none."""
    counts = ops.sum(marks, axis=1, keepdims=True)
    target = ops.where(counts > 0, marks / ops.maximum(counts, 1), 1 / marks.shape[1])
    if kind == "mse":
        return ops.mean(ops.square(ops.softmax(logits) - target), axis=1)
    return -ops.sum(target * ops.log_softmax(logits), axis=1)


class HGCNHead(Head):
    options: HGCNOptions

    def __init__(self, options: HGCNOptions, label_count: int, label_width: int) -> None:
        super().__init__(options, label_count, label_width)
        self.binary = options.loss == "binary"
        self.dropout = keras.layers.Dropout(options.dropout, name="dropout")
        self.stack = [
            HeterogeneousGCN(
                options.hidden_size,
                cross_edges=number > 1,
                activation="relu" if number < options.layers else None,
                name=f"layer_{number}",
            )
            for number in range(1, options.layers + 1)
        ]

    def build(self, states_shape: tuple[int | None, ...]) -> None:
        labels, hidden = self.label_count, self.options.hidden_size
        self.stack[0].build([states_shape, (labels, labels), (None, None)])
        for layer in self.stack[1:]:
            layer.build([(None, None, hidden), (labels, hidden), (None, None)])
        # Label nodes differ from text to text. This keeps their mean, to show the label graph.
        self.mean_nodes = self.add_weight((labels, hidden), trainable=False, name="mean_nodes")
        if self.options.residual:
            start = keras.initializers.Constant(START_GATE)
            self.gates = self.add_weight((len(self.stack), 2), start, autocast=False, name="gates")
        if self.binary:
            self.bias = self.add_weight((labels,), "zeros", autocast=False, name="bias")
            self.log_sharpness = self.add_weight((1,), "zeros", autocast=False, name="sharpness")

    def start_from(self, facts: LabelFacts) -> None:
        first = self.stack[0]
        if self.options.label_start == "names":
            first.label_kernel.assign(centred_units(facts.vectors) @ first.kernel.numpy())
        self.mean_nodes.assign(first.label_kernel)
        if self.binary:
            self.bias.assign(facts.log_odds())

    def nodes(self, states: Any, present: Any, training: bool = False) -> tuple[Any, Any]:
        """The last layer's tokens and labels."""
        first, residual = self.stack[0], self.options.residual
        tokens = self.dropout(states, training=training)
        # At one scale, and through a gate, a long text cannot drown the labels' own features.
        tokens = ops.cast(unit_length(tokens), self.compute_dtype) if residual else tokens
        tokens = ops.matmul(tokens, ops.cast(first.kernel, self.compute_dtype))
        labels = ops.cast(first.label_kernel, "float32")  # one-hot nodes pick its rows
        for number, layer in enumerate(self.stack):
            if number == 0:
                updates = layer.propagate(tokens, labels, present)
            else:
                if residual:
                    tokens, labels = unit_length(tokens), unit_length(labels)
                updates = layer([tokens, labels, present])
            if residual:
                tokens, labels = (
                    ops.cast(own, "float32") + self.gates[number, kind] * ops.cast(new, "float32")
                    for kind, (own, new) in enumerate(zip((tokens, labels), updates, strict=True))
                )
            else:
                tokens, labels = updates
        return tokens, labels

    def text_cost(self, length: Any) -> Any:
        """Each label has an edge to every token, and in each text a node of its own."""
        return length + (length + self.options.hidden_size) * self.label_count / _CELLS_PER_TOKEN

    def token_evidence(self, states: Any, present: Any, training: bool = False) -> TokenEvidence:
        edges = token_label_edges(*self.nodes(states, present, training), present)
        if not self.binary:
            # Eq. 3. Softmax ignores what a token gives to every label alike.
            return TokenEvidence(edges, edges - ops.mean(edges, axis=2, keepdims=True))
        return TokenEvidence(edges, focused_votes(2 * edges - 1, self.log_sharpness, present))

    def call(self, states: Any, present: Any, training: bool = False) -> Any:
        totals = ops.sum(self.token_evidence(states, present, training).contributions, axis=1)
        return totals + self.bias if self.binary else ops.log_softmax(totals)

    def probabilities(self, logits: Any) -> Any:
        return super().probabilities(logits) if self.binary else ops.softmax(logits)

    def text_losses(self, marks: Any, logits: Any) -> Any:
        if self.binary:
            return super().text_losses(marks, logits)
        return softmax_losses(marks, logits, self.options.loss)

    def observe(self, batches: Iterable[tuple[Any, Any]]) -> None:
        total, texts = 0, 0
        for states, present in batches:
            labels = np.float32(self.nodes(states, present)[1])
            total += np.broadcast_to(labels, (len(present), *labels.shape[-2:])).sum(axis=0)
            texts += len(present)
        self.mean_nodes.assign(total / texts)

    def label_vectors(self) -> np.ndarray:
        return self.mean_nodes.numpy()

    def label_matrices(self, shown: np.ndarray) -> dict[str, np.ndarray]:
        # Every label node takes in the same text, which hides their differences in raw cosines.
        centred = centred_units(self.label_vectors())
        return {"cosine of centred label nodes": cosines(centred[shown])}
