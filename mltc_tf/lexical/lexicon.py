"""A fitted lexical channel. One set of TensorFlow ops predicts, explains and is exported."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from mltc_tf.lexical.terms import find_terms, split_words
from mltc_tf.lexical.vocabulary import Vectors, Vocabulary, text_batches, traced
from mltc_tf.overlap import overlapped
from mltc_tf.runtime import tf
from mltc_tf.tokens.tokenizer import as_tensor


class Lexicon:
    """`arrays` has the vocabulary's `keys` and `idf`, a `bias` for each label, and sparse weights.

    Those of term t are `weights[starts[t]:starts[t + 1]]`, for the same slice of `labels`.
    """

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        with tf.device("CPU"):  # beside the string ops
            self.arrays = {name: tf.constant(values) for name, values in arrays.items()}
        self.vocabulary = Vocabulary(self.arrays["keys"], self.arrays["idf"])
        self.label_count = len(arrays["bias"])

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(load_file(path))

    def save(self, path: Path) -> None:
        save_file({name: values.numpy() for name, values in self.arrays.items()}, path)

    def __call__(self, texts: tf.Tensor) -> tf.Tensor:
        with tf.device("CPU"):
            vectors = self.vocabulary.vectors(find_terms(split_words(texts)[0]))
            return self._products(vectors, tf.size(texts)) + self.arrays["bias"]

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        parts = overlapped(self._traced_logits, text_batches(texts, self.label_count))
        return np.concatenate([np.zeros((0, self.label_count), np.float32), *parts])

    def word_evidence(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        """The byte where each word ends, and each word's part of each logit."""
        ends, contributions = self._traced_evidence(as_tensor([text]))
        return ends.numpy(), contributions.numpy()

    @cached_property
    def _traced_logits(self) -> Any:
        return traced(self.__call__)

    @cached_property
    def _traced_evidence(self) -> Any:
        def evidence(text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            words, ends = split_words(text)
            vectors, terms, entries = self.vocabulary.occurrences(find_terms(words))
            # A term's occurrences share its value, and so do the two words of a pair.
            owners = tf.concat([terms.first_words, terms.last_words], 0)
            entries = tf.tile(entries, [2])
            shares = vectors.values / tf.math.bincount(entries, dtype=tf.float32)
            each = Vectors(owners, *(tf.gather(x, entries) for x in (vectors.columns, shares)))
            return ends.values, self._products(each, tf.size(ends.values))

        return traced(evidence)

    def _products(self, vectors: Vectors, rows: tf.Tensor) -> tf.Tensor:
        starts, labels, weights = (self.arrays[name] for name in ("starts", "labels", "weights"))
        places = tf.ragged.range(*(tf.gather(starts, vectors.columns + n) for n in (0, 1)))
        entries = places.value_rowids()
        firsts = tf.cast(vectors.rows, tf.int32) * self.label_count
        sums = tf.math.unsorted_segment_sum(
            tf.gather(vectors.values, entries) * tf.gather(weights, places.values),
            tf.gather(firsts, entries) + tf.gather(labels, places.values),
            rows * self.label_count,
        )
        return tf.reshape(sums, [rows, self.label_count])
