"""Texts with their labels."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array


class Row(NamedTuple):
    id: str | int
    text: str
    labels: tuple[str, ...] = ()
    keywords: Mapping[str, Mapping[str, float]] | None = None  # keyword -> label -> intensity


@dataclass(frozen=True, kw_only=True)
class SourceForm:
    """How the training data was laid out. A model keeps it, to read and answer in the same way."""

    text_columns: list[str] = field(default_factory=list)
    label_columns: list[str] = field(default_factory=list)
    label_separator: str = ""
    numbered_labels: list[str] = field(default_factory=list)  # the names of labels 0, 1, ...
    container: str = "lists"  # what `fit` was given: lists, series, array, sparse or frame
    integer_labels: bool = False


@dataclass(frozen=True)
class Corpus:
    rows: Sequence[Row]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> list[str]:
        return [row.text for row in self.rows]

    def label_counts(self) -> Counter[str]:
        return Counter(chain.from_iterable(row.labels for row in self.rows))

    def take(self, indices: Iterable[int]) -> "Corpus":
        return Corpus([self.rows[index] for index in indices])

    def label_matrix(self, names: Sequence[str]) -> csr_array:
        """Rows x `names`, 1 where the label applies. Other labels are left out."""
        column = {name: index for index, name in enumerate(names)}
        marked = [[column[name] for name in row.labels if name in column] for row in self.rows]
        starts = np.cumsum([0, *map(len, marked)])
        columns = np.fromiter(chain.from_iterable(marked), np.int64)
        ones = np.ones(len(columns), np.float32)
        return csr_array((ones, columns, starts), shape=(len(self), len(names)))


@dataclass(frozen=True, kw_only=True)
class Splits:
    train: Corpus
    validation: Corpus | None = None  # the trainer holds one out where none is given
    test: Corpus | None = None
    labels: Sequence[str] = ()  # the model's, in order; by default, the training rows', sorted
    source: SourceForm = field(default_factory=SourceForm)
    descriptions: Mapping[str, str] = field(default_factory=dict)  # label name -> plain words
