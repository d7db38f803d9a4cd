"""Rows of cells, from a CSV or a sheet, as records: finds the header and names the cells."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mltc_tf.errors import InputError
from mltc_tf.reading import names

Record = tuple[str, dict[str, Any]]  # its place in the file, such as "line 7", and its cells
GridRow = tuple[str, list[str]]
SAMPLE_ROWS = 1000
_MOST_TITLE_ROWS = 30
_NUMBERS = re.compile(r"[\d\s,;|.\[\]-]+")


def grid_records(
    path: Path, rows: Iterable[GridRow], header: str, wanted: Collection[str]
) -> Iterator[Record]:
    """`wanted` holds the keys of column names that the user gave. Blank rows are skipped."""
    # In a table of one column, "" is how an empty text is written.
    filled_rows = (row for row in rows if _filled(row[1]) or row[1] == [""])
    sample = list(islice(filled_rows, SAMPLE_ROWS))
    if not sample:
        return
    start, has_header = _find_start(path, [cells for _, cells in sample], header, wanted)
    width = len(sample[start][1]) if has_header else usual(len(cells) for _, cells in sample)
    titles = sample[start][1] if has_header else []
    if all(not cells[-1].strip() for _, cells in sample[start + 1 :]):  # a separator ends each row
        width = max(width, usual(len(cells) for _, cells in sample))
    columns = _column_names(path, titles, width)
    header_keys = [names.key(title) for title in titles]
    for place, cells in chain(sample[start + has_header :], filled_rows):
        if titles and _repeats(cells, header_keys):
            continue
        if len(cells) > width or (len(cells) == 1 and len(columns) > 2):
            raise InputError(
                f"{path}, {place}: {len(cells)} cells where the table has {width}. Put double "
                "quotes around a cell that holds a separator or a line break."
            )
        yield place, dict(zip(columns, chain(cells, [""] * (width - len(cells))), strict=True))


def usual(values: Iterable[int]) -> int:
    return Counter(values).most_common(1)[0][0]


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _repeats(cells: list[str], header_keys: list[str]) -> bool:
    pairs = zip(cells, header_keys, strict=False)
    return len(cells) >= _filled(header_keys) and all(names.key(c) == key for c, key in pairs)


def _find_start(
    path: Path, rows: list[list[str]], header: str, wanted: Collection[str]
) -> tuple[int, bool]:
    """The table's first row, below any titles, and whether it is a header."""
    if header == "no":
        return 0, False
    known = names.KNOWN | {name for name in wanted if not name.isdigit()}
    width = usual(map(_filled, rows))
    for index, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        hits = len(known & set(map(names.key, cells)))
        below_titles = all(_filled(title) < _filled(cells) for title in rows[:index])
        named = hits > 1 or (hits and below_titles and _filled(cells) >= min(width, 2))
        if named and not _is_data(cells, rows[index + 1 :]):
            return index, True
    start = next(
        i for i, cells in enumerate(rows) if _filled(cells) >= min(width, max(2, width - 1))
    )
    first = rows[start]
    if header == "yes":
        return start, True
    if _is_data(first, rows[start + 1 :]):
        # Rows above it may be titles, but they may as well be texts without labels.
        return 0, False
    if max(len(cell.split()) for cell in first) > 4 or _filled(first) == 1:
        raise InputError(
            f"{path} starts with {first[0][:40]!r}, which could be a column's name or a text. "
            "Give --header=yes or --header=no."
        )
    return start, True


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """A cell that looks like those under it is no column name."""
    others = [row for row in below if row != cells]
    for index, cell in enumerate(map(str.strip, cells)):
        column = [row[index].strip() for row in others if index < len(row) and row[index].strip()]
        if cell and column:
            parts = {part.strip() for value in column for part in re.split("[,;|]", value)}
            numeric = all(_NUMBERS.fullmatch(value) for value in [cell, *column])
            if parts & {part.strip() for part in re.split("[,;|]", cell)} - {""} or (
                numeric and not parts <= {"0", "1", "0.0", "1.0"}
            ):
                return True
    return False


def _column_names(path: Path, titles: list[str], width: int) -> list[str]:
    """A column without a name is called by its number, from 1."""
    padded = [*titles, *[""] * (width - len(titles))]
    columns = [title.strip("\ufeff \t\xa0") or str(n) for n, title in enumerate(padded, 1)]
    if titles and not titles[0].strip():
        columns[0] = "Unnamed: 0"  # as pandas calls the index that it wrote
    [(commonest, count)] = Counter(map(names.key, columns)).most_common(1)
    if count > 1:
        raise InputError(f"{path} has {count} columns named {commonest!r}. Rename or delete one.")
    return columns
