"""MAGNET above the encoder: a BiLSTM reads the text, a graph makes one classifier per label."""

import warnings
from typing import Any

import keras
import numpy as np
from keras import ops

from magnet_tf.label_graph import LabelGraph
from magnet_tf.presets import MagnetOptions
from mltc_tf.network import Head, LabelFacts, TokenEvidence
from mltc_tf.votes import START_GATE, focused_votes, unit_length

_MATCHING_UNITS = 256
_LABELS_PER_TOKEN = 2000  # whose scores take as much memory as the rest of a token's work


def read_text(reader: keras.layers.Bidirectional, states: Any, present: Any) -> Any:
    with warnings.catch_warnings():
        # Keras warns that the output carries no mask onwards. It needs none.
        warnings.filterwarnings("ignore", ".*does not support masking")
        return reader(states, mask=present)


class MagnetHead(Head):
    options: MagnetOptions

    def __init__(self, options: MagnetOptions, label_count: int, label_width: int) -> None:
        super().__init__(options, label_count, label_width)
        self.matching = options.pooling == "matching"
        self.units = _MATCHING_UNITS if self.matching else 2 * options.hidden_size
        lstm = keras.layers.LSTM(
            options.hidden_size, return_sequences=options.pooling != "final", name="lstm"
        )
        self.reader = keras.layers.Bidirectional(lstm, name="reader")
        self.dropout = keras.layers.Dropout(options.dropout, name="dropout")
        self.graph = LabelGraph(options, label_count, label_width, self.units)
        if options.pooling == "attention":
            self.query = keras.layers.Dense(self.units, name="query")
        if self.matching:
            self.context = keras.layers.Dense(self.units, use_bias=False, name="context")
            # Through the labels' own projection, BERT's likenesses hold from the start.
            self.shares_projection = options.residual and options.embeddings == "bert"
            if not self.shares_projection:
                self.projection = keras.layers.Dense(self.units, use_bias=False, name="projection")

    def build(self, states_shape: tuple[int | None, ...]) -> None:
        self.reader.build(states_shape)
        self.graph.build()
        if self.options.pooling == "attention":
            self.query.build((None, self.units))
        if self.matching:
            self.context.build((None, 2 * self.options.hidden_size))
            if not self.shares_projection:
                self.projection.build(states_shape)
            self.log_sharpness = self.add_weight((1,), "zeros", autocast=False, name="sharpness")
        if self.options.label_bias:
            self.bias = self.add_weight((self.label_count,), "zeros", autocast=False, name="bias")

    def start_from(self, facts: LabelFacts) -> None:
        self.graph.start_from(facts.vectors, facts.marks)
        if self.options.label_bias:
            self.bias.assign(facts.log_odds())

    def label_side(self) -> dict[str, Any]:
        classifiers = ops.cast(self.graph.node_features()[-1], "float32")  # labels x units
        if self.options.pooling != "attention":
            return {"classifiers": unit_length(classifiers) if self.matching else classifiers}
        return {"classifiers": classifiers, "queries": ops.cast(self.query(classifiers), "float32")}

    def text_cost(self, length: Any) -> Any:
        per_token = self.label_count / _LABELS_PER_TOKEN * (self.options.pooling != "final")
        return length * (1 + per_token)

    def call(self, states: Any, present: Any, training: bool = False, side: Any = None) -> Any:
        side = side or self.label_side()
        if self.matching:
            logits = ops.sum(self._matches(states, present, side, training).contributions, axis=1)
        else:
            logits = self._products(states, present, side, training)
        return logits + self.bias if self.options.label_bias else logits

    def token_evidence(self, states: Any, present: Any) -> TokenEvidence | None:
        return self._matches(states, present, self.label_side()) if self.matching else None

    def _products(self, states: Any, present: Any, side: Any, training: bool) -> Any:
        text = read_text(self.reader, states, present)  # Eq. 10-12
        text = ops.cast(self.dropout(text, training=training), "float32")
        logits = ops.matmul(text, ops.transpose(side["classifiers"]))  # Eq. 13
        if self.options.pooling == "final":
            return logits
        focus = ops.matmul(text, ops.transpose(side["queries"]))  # texts x tokens x labels
        focus = ops.where(present[:, :, None], focus, -1e9)
        return ops.sum(ops.softmax(focus, axis=1) * logits, axis=1)

    def _matches(
        self, states: Any, present: Any, side: Any, training: bool = False
    ) -> TokenEvidence:
        projection = self.graph.projection if self.shares_projection else self.projection
        tokens = unit_length(self.dropout(states, training=training))
        context = self.context(read_text(self.reader, tokens, present))
        tokens = unit_length(projection(tokens) + START_GATE * context)
        cosines = ops.matmul(tokens, ops.transpose(side["classifiers"]))
        return TokenEvidence((cosines + 1) / 2, focused_votes(cosines, self.log_sharpness, present))

    def label_vectors(self) -> np.ndarray:
        return np.asarray(self.graph.node_features()[-1], np.float32)

    def label_matrices(self, shown: np.ndarray) -> dict[str, np.ndarray]:
        return self.graph.matrices(shown)
