"""Benchmarks, each described by a card in `datasets/`."""

import tomllib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.card_splits import split_by_card
from mltc_tf.corpus.copies import find_copy, obtain_copy
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.corpus.formats import READERS
from mltc_tf.errors import DataUnavailable, InputError
from mltc_tf.files.disk_list import on_disk
from mltc_tf.progress import log, progress_bar

_PACKAGE = Path(__file__).parents[1]
_INSTALLED, _CHECKOUT = _PACKAGE / "_datasets", _PACKAGE.parent / "datasets"
CARDS = _INSTALLED if _INSTALLED.is_dir() else _CHECKOUT
_FEWEST_ROWS = 20


def dataset_names() -> list[str]:
    return sorted(path.parent.name for path in CARDS.glob("*/card.toml"))


def read_card(name: str) -> Card:
    if name not in dataset_names():
        raise InputError(
            f"Unknown dataset {name!r}: choose from {', '.join(dataset_names())}, "
            "or give your own data with --train_file."
        )
    return Card.from_table(name, tomllib.loads((CARDS / name / "card.toml").read_text("utf-8")))


def is_present(card: Card, data_dir: Path) -> bool:
    """Whether there are files to read without a download. They are not opened."""
    return find_copy(card, _folder(card, data_dir)) is not None


def load_dataset(card: Card, split: str, data_dir: Path) -> Splits:
    folder = _folder(card, data_dir)
    form, paths = obtain_copy(card, folder)
    log.info("%s. %s %s", card.title, card.credit, card.terms)
    everything, parts = _stored(READERS[form.format](paths, card), card)
    _check_size(len(everything), card, folder)
    splits = split_by_card(card, split, everything, parts, form.text_form)
    if splits.origin and splits.origin.note:
        log.warning("%s", splits.origin.note)
    return replace(splits, descriptions=card.descriptions, parents=card.parents)


def _folder(card: Card, data_dir: Path) -> Path:
    return (CARDS if card.bundled else data_dir) / card.folder


def _stored(found: Iterable[tuple[str, Row]], card: Card) -> tuple[Corpus, dict[str, Corpus]]:
    """All rows, and the publisher's parts as views of them."""
    members: dict[str, array] = defaultdict(lambda: array("q"))

    def rows() -> Iterator[Row]:
        with progress_bar("Reading", card.rows, "row") as bar:
            for index, (part, row) in enumerate(found):
                members[part].append(index)
                bar.update()
                yield row

    everything = Corpus(on_disk(rows()))
    return everything, {part: everything.take(indices) for part, indices in members.items()}


def _check_size(rows: int, card: Card, folder: Path) -> None:
    fix = card.obtain or "Move its files away to download it again."
    if rows > card.rows:
        raise InputError(
            f"{folder} holds {rows:,} rows, but {card.title} has only {card.rows:,}, so this is "
            f"other data: give it with --train_file, or replace it. {fix}"
        )
    if rows < min(_FEWEST_ROWS, card.rows):
        raise DataUnavailable(
            f"{folder} holds {rows} of the {card.rows:,} rows of {card.title}, which is too few "
            f"to split. {fix}"
        )
