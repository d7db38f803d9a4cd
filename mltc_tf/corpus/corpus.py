"""Texts with their labels."""

import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.files.disk_list import View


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
    """`rows` may be `on_disk`. Only the labels and a key for each text are kept in memory."""

    rows: Sequence[Row]

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> Sequence[str]:
        return View(attrgetter("text"), self.rows)

    @cached_property
    def label_sets(self) -> list[tuple[str, ...]]:
        """Each label once, although Reuters lists some twice."""
        return [tuple({sys.intern(str(x)): None for x in row.labels}) for row in self.rows]

    @cached_property
    def text_keys(self) -> np.ndarray:
        """A number for each row, the same for copies of a text."""
        encoded = (text.encode("utf-8", "surrogatepass") for text in self.texts)
        return np.fromiter(
            (int.from_bytes(blake2b(text, digest_size=8).digest()) for text in encoded), np.uint64
        )

    def fingerprint(self) -> str:
        """Changes with any text or label, and with their order."""
        digest = blake2b(self.text_keys.astype("<u8").tobytes(), digest_size=16)
        for labels in self.label_sets:
            digest.update(ascii(sorted(labels)).encode())
        return digest.hexdigest()

    def label_counts(self) -> Counter[str]:
        return Counter(chain.from_iterable(self.label_sets))

    def take(self, indices: Iterable[int]) -> "Corpus":
        return Corpus(View(self.rows.__getitem__, array("q", indices)))

    def label_matrix(self, names: Sequence[str]) -> csr_array:
        """Rows x `names`, 1 where the label applies. Other labels are left out."""
        column = {name: index for index, name in enumerate(names)}
        columns, ends = array("q"), array("q", [0])
        for labels in self.label_sets:
            columns.extend(column[name] for name in labels if name in column)
            ends.append(len(columns))
        ones = np.ones(len(columns), np.float32)
        return csr_array((ones, columns, ends), shape=(len(self), len(names)))


@dataclass(frozen=True, kw_only=True)
class Origin:
    """Which copy of a benchmark was read, and how it was split."""

    title: str
    split: str  # in plain words, such as "random 80/20" or "ModApte"
    text_form: str  # such as "articles" or "scrambled stems"
    rows: int
    full_rows: int
    note: str = ""  # one sentence, where the scores are not comparable with published ones

    @property
    def partial(self) -> bool:
        return self.rows < self.full_rows

    def record(self) -> dict[str, Any]:
        return asdict(self) | {"partial": self.partial}


@dataclass(frozen=True, kw_only=True)
class Splits:
    train: Corpus
    validation: Corpus | None = None  # the trainer holds one out where none is given
    test: Corpus | None = None
    labels: Sequence[str] = ()  # the model's, in order; by default, the training rows', sorted
    source: SourceForm = field(default_factory=SourceForm)
    descriptions: Mapping[str, str] = field(default_factory=dict)  # label name -> plain words
    parents: Mapping[str, str] = field(default_factory=dict)  # label -> the label above it
    origin: Origin | None = None  # none for the user's own data
