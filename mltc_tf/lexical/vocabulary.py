"""TF-IDF vectors over the terms of the training texts."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from mltc_tf.files.disk_list import chunks
from mltc_tf.lexical.terms import REACH, Terms
from mltc_tf.runtime import tf
from mltc_tf.tokens.tokenizer import TEXT_SPEC, as_tensor

_CHARACTERS_AT_ONCE = 30_000
_CHARACTERS_TIMES_LABELS = 6_000_000
_TEXT_OVERHEAD = 30


class Vectors(NamedTuple):
    """One entry for each distinct known term of each text."""

    rows: tf.Tensor
    columns: tf.Tensor
    values: tf.Tensor


class Vocabulary(NamedTuple):
    keys: Any  # sorted
    idf: Any  # times the weight of the term's kind

    def vectors(self, terms: Terms) -> Vectors:
        return self.occurrences(terms)[0]

    def occurrences(self, terms: Terms) -> tuple[Vectors, Terms, tf.Tensor]:
        """Also the occurrences of known terms, and the entry of the vectors that each is in."""
        size = self.keys.shape[0]
        places = tf.minimum(tf.searchsorted(self.keys, terms.keys, out_type=tf.int64), size - 1)
        known = tf.where(tf.gather(self.keys, places) == terms.keys)[:, 0]
        terms = Terms(*(tf.gather(part, known) for part in terms))
        cells, entries, counts = tf.unique_with_counts(terms.rows * size + tf.gather(places, known))
        rows, columns = cells // size, cells % size
        values = (1 + tf.math.log(tf.cast(counts, tf.float32))) * tf.gather(self.idf, columns)
        groups, members = tf.unique(rows)
        squares = tf.math.unsorted_segment_sum(values**2, members, tf.size(groups))
        values *= tf.gather(tf.math.rsqrt(squares), members)
        return Vectors(rows, columns, values), terms, entries


def traced(function: Callable[[tf.Tensor], Any]) -> Callable[[tf.Tensor], Any]:
    return tf.function(function, autograph=False).get_concrete_function(TEXT_SPEC)


def text_batches(texts: Iterable[str], labels: int = 1) -> Iterator[tf.Tensor]:
    """A term may have a weight for each of the `labels`, so many of them make a batch smaller."""
    characters = min(_CHARACTERS_AT_ONCE, _CHARACTERS_TIMES_LABELS // labels)
    cut = (text[:REACH] for text in texts)
    parts = chunks(cut, characters, lambda text: len(text) + _TEXT_OVERHEAD)
    return map(as_tensor, parts)
