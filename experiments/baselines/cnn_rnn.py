"""CNN-RNN (Chen et al. 2017): a CNN reads the text, and an LSTM spells out its labels."""

from typing import Any

import numpy as np
import tensorflow as tf
from keras import layers

from experiments.baselines.pooled import TextCNN
from mltc_tf.network import LabelFacts

_UNITS = 256


class CnnRnn(TextCNN):
    """Labels come commonest first, and greedily. One more symbol starts and ends the sequence."""

    def make_layers(self) -> None:
        super().make_layers()
        self.end = self.label_count
        self.symbols = layers.Embedding(self.label_count + 1, 64)
        self.decoder = layers.LSTM(_UNITS, return_sequences=True, return_state=True)
        self.classifier = layers.Dense(self.label_count + 1, dtype="float32")
        self.order = self.add_weight(
            (self.label_count,), "zeros", "int64", trainable=False, name="order"
        )

    def build(self, states_shape: tuple[int | None, ...]) -> None:
        states = tf.zeros((1, 2, states_shape[-1]), self.compute_dtype)
        self.training_losses(states, tf.ones((1, 2), bool), tf.zeros((1, self.label_count)))

    def start_from(self, facts: LabelFacts) -> None:
        self.order.assign(np.argsort(-facts.marks.sum(axis=0), kind="stable"))

    def _next_logits(self, text: Any, previous: Any, state: Any = None) -> tuple[Any, Any]:
        """For each of the `previous` symbols, texts x steps."""
        repeated = tf.repeat(text[:, None], tf.shape(previous)[1], axis=1)
        inputs = tf.concat([self.symbols(previous), repeated], axis=-1)
        outputs, *state = self.decoder(inputs, initial_state=state)
        return self.classifier(tf.concat([outputs, repeated], axis=-1)), state

    def training_losses(self, states: Any, present: Any, marks: Any) -> Any:
        text = self.dropout(self.text_vectors(states, present), training=True)
        applies = tf.gather(marks, self.order.value, axis=1) > 0
        every = tf.broadcast_to(self.order.value, tf.shape(applies))
        sequences = tf.ragged.boolean_mask(every, applies)
        labels = sequences.to_tensor(self.end)
        previous, wanted = (
            tf.pad(labels, [[0, 0], side], constant_values=self.end) for side in ([1, 0], [0, 1])
        )
        logits, _ = self._next_logits(text, previous)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(wanted, logits)
        counted = tf.sequence_mask(sequences.row_lengths() + 1, tf.shape(wanted)[1], tf.float32)
        return tf.reduce_sum(losses * counted, axis=1)

    def call(self, states: Any, present: Any, training: bool = False) -> Any:
        """A label that was spelled out scores above a half, and any other below."""
        text, texts = self.text_vectors(states, present), tf.shape(present)[0]

        def spell(going: Any, previous: Any, state: Any, chosen: Any, best: Any) -> tuple:
            logits, state = self._next_logits(text, previous[:, None], state)
            chances = tf.nn.softmax(logits[:, 0] - 1e9 * tf.pad(chosen, [[0, 0], [0, 1]]))
            symbol = tf.argmax(chances, axis=1)
            weight = tf.cast(going, tf.float32)[:, None]
            chosen += weight * tf.one_hot(symbol, self.label_count)
            best = tf.maximum(best, weight * chances[:, :-1])
            return going & (symbol != self.end), symbol, state, chosen, best

        zeros = tf.zeros((texts, self.label_count))
        state = [tf.zeros((texts, _UNITS), self.compute_dtype)] * 2
        start = (tf.fill([texts], True), tf.fill([texts], np.int64(self.end)), state, zeros, zeros)
        *_, chosen, best = tf.while_loop(lambda going, *_: tf.reduce_any(going), spell, start)
        scores = (chosen + tf.clip_by_value(best, 1e-4, 1 - 1e-4)) / 2
        return tf.math.log(scores / (1 - scores))
