"""MAGNET above the encoder: a BiLSTM reads the text, a graph makes one classifier per label."""

import warnings
from typing import Any

import keras
import numpy as np
from keras import ops

from magnet_tf.label_graph import LabelGraph
from magnet_tf.presets import MagnetOptions
from mltc_tf.network import Head, LabelFacts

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
        lstm = keras.layers.LSTM(
            options.hidden_size, return_sequences=options.pooling != "final", name="lstm"
        )
        self.reader = keras.layers.Bidirectional(lstm, name="reader")
        self.dropout = keras.layers.Dropout(options.dropout, name="dropout")
        self.graph = LabelGraph(options, label_count, label_width, 2 * options.hidden_size)
        if options.pooling == "attention":
            self.query = keras.layers.Dense(2 * options.hidden_size, name="query")

    def build(self, states_shape: tuple[int | None, ...]) -> None:
        self.reader.build(states_shape)
        self.graph.build()
        if self.options.pooling == "attention":
            self.query.build((None, 2 * self.options.hidden_size))
        if self.options.label_bias:
            self.bias = self.add_weight((self.label_count,), "zeros", autocast=False, name="bias")

    def start_from(self, facts: LabelFacts) -> None:
        self.graph.start_from(facts.vectors, facts.marks)
        if self.options.label_bias:
            self.bias.assign(facts.log_odds())

    def label_side(self) -> dict[str, Any]:
        classifiers = ops.cast(self.graph.node_features()[-1], "float32")  # labels x 2 hidden
        if self.options.pooling == "final":
            return {"classifiers": classifiers}
        return {"classifiers": classifiers, "queries": ops.cast(self.query(classifiers), "float32")}

    def text_cost(self, length: Any) -> Any:
        per_token = self.label_count / _LABELS_PER_TOKEN * (self.options.pooling == "attention")
        return length * (1 + per_token)

    def call(self, states: Any, present: Any, training: bool = False, side: Any = None) -> Any:
        side = side or self.label_side()
        text = read_text(self.reader, states, present)  # Eq. 10-12
        text = ops.cast(self.dropout(text, training=training), "float32")
        logits = ops.matmul(text, ops.transpose(side["classifiers"]))  # Eq. 13
        if self.options.pooling == "attention":  # logits: texts x tokens x labels
            focus = ops.matmul(text, ops.transpose(side["queries"]))
            focus = ops.where(present[:, :, None], focus, -1e9)
            logits = ops.sum(ops.softmax(focus, axis=1) * logits, axis=1)
        return logits + self.bias if self.options.label_bias else logits

    def label_vectors(self) -> np.ndarray:
        return np.asarray(self.graph.node_features()[-1], np.float32)

    def label_matrices(self, shown: np.ndarray) -> dict[str, np.ndarray]:
        return self.graph.matrices(shown)
