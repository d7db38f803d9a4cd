"""What a `card.toml` may say."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Form:
    """One way in which a dataset is published."""

    format: str  # a key of `formats.READERS`
    text_form: str
    files: list[str]  # glob patterns, in reading order, without .zip, .gz or .bz2
    depth: int = 0  # how many folders down they may lie


@dataclass(frozen=True, kw_only=True)
class Download:
    file: str
    url: str
    checksum: str = ""
    rows: int = 0  # tells a whole transfer from a cut one where no checksum is known


@dataclass(frozen=True, kw_only=True)
class SplitRule:
    """Either the publisher's parts by name, or a random `test_fraction` of all rows."""

    name: str = ""
    train: str = ""
    validation: str = ""
    test: str = ""
    test_fraction: float = 0
    validation_fraction: float = 0  # of the training rows, at random
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Card:
    name: str
    folder: str  # in the data folder; by default, the name
    title: str
    credit: str
    terms: str
    rows: int
    forms: list[Form]  # the first that is present is read
    splits: dict[str, SplitRule]  # paper, standard, and any architecture with a protocol of its own
    bundled: bool = False  # the data lies beside the card
    downloads: list[Download] = field(default_factory=list)
    obtain: str = ""  # how to get it, where it cannot be downloaded
    partial_note: str = ""  # replaces the usual note on a copy with fewer rows
    reading: dict[str, Any] = field(default_factory=dict)  # what its format's reader needs to know
    descriptions: dict[str, str] = field(default_factory=dict)
    parents: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_table(cls, name: str, table: dict[str, Any]) -> "Card":
        typed = {
            "forms": [Form(**form) for form in table["forms"]],
            "downloads": [Download(**download) for download in table.get("downloads", [])],
            "splits": {split: SplitRule(**rule) for split, rule in table["splits"].items()},
        }
        return cls(name=name, **{"folder": name, **table, **typed})
