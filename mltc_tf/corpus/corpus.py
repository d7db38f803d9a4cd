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
    descriptions: Mapping[str, str] = field(default_factory=dict)  # label name -> plain words
