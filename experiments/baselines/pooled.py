"""Baselines that make one vector of a text, and the linear output that they share."""

from typing import Any

import keras
import numpy as np
from keras import layers, ops

from magnet_tf.model import read_text
from mltc_tf.network import Head, LabelFacts
from mltc_tf.options import TrainOptions

Shape = tuple[int | None, ...]


class Baseline(Head):
    """Its layers are built by a first call, since it is never saved."""

    def __init__(self, options: TrainOptions, label_count: int, label_width: int) -> None:
        super().__init__(options, label_count, label_width)
        self.supports_masking = True
        self.dropout = layers.Dropout(options.dropout)
        self.classifier = layers.Dense(label_count, dtype="float32")
        self.make_layers()

    def make_layers(self) -> None:
        pass

    def text_vectors(self, states: Any, present: Any) -> Any:
        raise NotImplementedError

    def build(self, states_shape: Shape) -> None:
        states = ops.zeros((1, 32, states_shape[-1]), self.compute_dtype)
        self.call(states, ops.ones((1, 32), "bool"))

    def start_from(self, facts: LabelFacts) -> None:
        self.classifier.bias.assign(facts.log_odds())

    def call(self, states: Any, present: Any, training: bool = False) -> Any:
        return self.classifier(self.dropout(self.text_vectors(states, present), training=training))

    def label_vectors(self) -> np.ndarray:
        return self.classifier.kernel.numpy().T[: self.label_count]

    def label_matrices(self, shown: np.ndarray) -> dict[str, np.ndarray]:
        return {}


def without_padding(values: Any, present: Any, filler: float = 0) -> Any:
    return ops.where(present[..., None], values, ops.cast(filler, values.dtype))


def convolved(convolutions: list[layers.Conv1D], states: Any, present: Any) -> Any:
    """After ReLU, so the zeros at padding never win a maximum."""
    states = without_padding(states, present)
    return without_padding(ops.concatenate([c(states) for c in convolutions], axis=-1), present)


class TextCNN(Baseline):
    """Kim 2014: 100 filters each of widths 3, 4 and 5, and their maxima."""

    def make_layers(self) -> None:
        self.convolutions = [
            layers.Conv1D(100, width, padding="same", activation="relu") for width in (3, 4, 5)
        ]

    def text_vectors(self, states: Any, present: Any) -> Any:
        return ops.max(convolved(self.convolutions, states, present), axis=1)


class XmlCNN(Baseline):
    """Liu et al. 2017: a maximum for each of several stretches of a text, and a bottleneck."""

    STRETCHES = 4

    def make_layers(self) -> None:
        self.convolutions = [
            layers.Conv1D(100, width, padding="same", activation="relu") for width in (2, 4, 8)
        ]
        self.bottleneck = layers.Dense(512, activation="relu")

    def text_vectors(self, states: Any, present: Any) -> Any:
        found = convolved(self.convolutions, states, present)
        counts = ops.cumsum(ops.cast(present, "int32"), axis=1)
        stretch = (counts - 1) * self.STRETCHES // counts[:, -1:]
        maxima = [
            ops.max(without_padding(found, ops.equal(stretch, number)), axis=1)
            for number in range(self.STRETCHES)
        ]
        return self.bottleneck(ops.concatenate(maxima, axis=-1))


class RCNN(Baseline):
    """Lai et al. 2015: each word beside its left and right context, here an LSTM's, then maxima."""

    def make_layers(self) -> None:
        self.context = layers.Bidirectional(layers.LSTM(50, return_sequences=True))
        self.latent = layers.Dense(300, activation="tanh")

    def text_vectors(self, states: Any, present: Any) -> Any:
        joined = ops.concatenate([read_text(self.context, states, present), states], axis=-1)
        return ops.max(without_padding(self.latent(joined), present, -1), axis=1)


class _AttentiveReader(keras.layers.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.supports_masking = True
        self.reader = layers.Bidirectional(layers.GRU(50, return_sequences=True))
        self.key, self.query = layers.Dense(100, activation="tanh"), layers.Dense(1, use_bias=False)

    def build(self, input_shape: Shape) -> None:
        self.reader.build(input_shape)
        self.key.build((None, 100))
        self.query.build((None, 100))

    def call(self, inputs: Any, present: Any) -> Any:
        read = read_text(self.reader, inputs, present)
        focus = ops.softmax(without_padding(self.query(self.key(read)), present, -1e4), axis=1)
        return ops.sum(focus * read, axis=1)


class HAN(Baseline):
    """Yang et al. 2016. Stems and word lists have no sentences, so every 16 words count as one."""

    SENTENCE = 16

    def make_layers(self) -> None:
        self.words, self.sentences = _AttentiveReader(), _AttentiveReader()

    def text_vectors(self, states: Any, present: Any) -> Any:
        texts, spare = ops.shape(present)[0], -ops.shape(present)[1] % self.SENTENCE
        words = ops.pad(states, [[0, 0], [0, spare], [0, 0]])
        words = ops.reshape(words, (-1, self.SENTENCE, states.shape[-1]))
        mask = ops.reshape(ops.pad(present, [[0, 0], [0, spare]]), (-1, self.SENTENCE))
        # cuDNN refuses a sequence that is all padding. These are masked one level up.
        sentences = self.words(words, mask | ops.equal(ops.arange(self.SENTENCE), 0))
        sentences = ops.reshape(sentences, (texts, -1, sentences.shape[-1]))
        return self.sentences(sentences, ops.reshape(mask[:, 0], (texts, -1)))


class FirstToken(Baseline):
    """BERT's own way to classify: the state of [CLS]."""

    def text_vectors(self, states: Any, present: Any) -> Any:
        return states[:, 0]
