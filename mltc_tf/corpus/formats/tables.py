"""Benchmarks that are ordinary tables, with a file for each part.

The card's `reading` has `text` and `labels`, the columns' names, and may have `none`, a label for
rows without any, and `twins`, two labels that always occur together.
"""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import damaged
from mltc_tf.reading import names
from mltc_tf.reading.cells import as_mark, as_text
from mltc_tf.reading.formats import read_records
from mltc_tf.reading.options import LabelOptions, TextOptions
from mltc_tf.reading.rows import read_labelled

_SAMPLE_ROWS = 1000


def read_jsonl(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    return (("all", row) for row in read_labelled(paths[0], LabelOptions()).corpus.rows)


def read_marks(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    for path in paths:
        part = path.name.split(".")[0]
        try:
            yield from ((part, row) for row in _rows(path, part, card.reading))
        except OSError as error:
            raise damaged(path, "", f"unreadable ({error})") from None


def _rows(path: Path, part: str, reading: dict[str, Any]) -> Iterator[Row]:
    needed = [reading["text"], *reading["labels"]]
    records = read_records(path, TextOptions(header="yes"), set(map(names.key, needed)))
    sample = list(islice(records, _SAMPLE_ROWS))
    if not sample:
        raise damaged(path, "", "it has no rows")
    header = {names.key(title): title for title in sample[0][1]}
    if absent := [name for name in needed if names.key(name) not in header]:
        raise damaged(path, "header", f"the column {absent[0]!r} is missing")
    text, *titles = (header[names.key(name)] for name in needed)
    columns = _true_columns(
        dict(zip(reading["labels"], titles, strict=True)),
        [cells for _, cells in sample],
        reading.get("twins"),
    )
    no_label = (reading["none"],) if "none" in reading else ()
    for number, (place, cells) in enumerate(chain(sample, records), 1):
        marks = {title: as_mark(cells.get(title)) for title in titles}
        if odd := [title for title in titles if marks[title] is None]:
            raise damaged(path, place, f"the column {odd[0]!r} holds neither 0 nor 1")
        labels = tuple(label for label, title in columns.items() if marks[title])
        name = as_text(cells.get(header.get("id", ""))).strip() or f"{part}/{number}"
        yield Row(name, as_text(cells.get(text)), labels or no_label)


def _true_columns(
    named: dict[str, str], sample: list[dict[str, Any]], twins: list[str] | None
) -> dict[str, str]:
    """Zenodo's AAPD has a sorted header over columns that are still in the card's order.

    The twins tell it from a copy whose columns were sorted along with their names.
    """
    in_file = [title for title in sample[0] if title in named.values()]
    if not twins or in_file != [named[label] for label in sorted(named)]:
        return named

    def together(columns: dict[str, str]) -> int:
        return sum(all(as_mark(cells[columns[label]]) for label in twins) for cells in sample)

    return max(dict(zip(named, in_file, strict=True)), named, key=together)
