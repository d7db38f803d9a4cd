"""CSV and TSV lines as rows of cells. A stray quote never merges rows."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from mltc_tf.errors import InputError
from mltc_tf.limits import LONGEST_TEXT
from mltc_tf.reading import names
from mltc_tf.reading.grid import SAMPLE_ROWS, GridRow, usual

_DELIMITERS = "\t,;|"


def delimited_rows(
    path: Path, lines: Iterable[str], preferred: str, wanted: Collection[str]
) -> Iterator[GridRow]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_TEXT))
    remaining = iter(lines)
    sample = list(islice(remaining, SAMPLE_ROWS))
    delimiter, width = _find_delimiter(sample, preferred, names.KNOWN | set(wanted))
    plain = [cells for line in sample if len(cells := _unquoted(line, delimiter)) == width]
    plain = [cells for cells in plain if not any('"' in cell for cell in cells)]
    last_cells = {cells[-1].strip() for cells in plain} - {""}

    source = enumerate(chain(sample, remaining), 1)
    given_back: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := given_back.popleft() if given_back else next(source, None):
            taken.append(line)
            yield line[1]

    def swallowed_rows() -> bool:
        """Whether the lines of one quoted cell are really whole rows."""
        split = [_unquoted(line, delimiter) for _, line in taken if line.strip()]
        whole = len(taken) > 1 and width > 1 and all(len(cells) == width for cells in split)
        many_tabs = delimiter == "\t" and (width > 2 or len(split) > 2)  # texts have few
        return whole and (many_tabs or split[0][-1].strip() in last_cells)

    while True:
        taken.clear()
        try:
            for cells in _reader(feed(), delimiter, strict=True, trim=width > 1):
                if swallowed_rows():
                    break
                cells = [delimiter.join(cells)] if width == 1 else cells
                if cells != [""] or (width == 1 and taken[0][1].strip()):
                    yield f"line {taken[0][0]}", [re.sub("\r\n?", "\n", cell) for cell in cells]
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        (number, line), *innocent = taken
        given_back.extendleft(reversed(innocent))
        cells = _with_stray_quote(line, delimiter, width)
        if len(cells) != width or len(line) > LONGEST_TEXT:
            raise InputError(
                f"{path}, line {number}: a quoted cell is not closed properly, or has over "
                f'{LONGEST_TEXT:,} characters. Inside quotes, write " as "".'
            )
        yield f"line {number}", cells


def _reader(
    lines: Iterable[str], delimiter: str, strict: bool = False, trim: bool = True
) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=trim, strict=strict)


def _unquoted(line: str, delimiter: str) -> list[str]:
    return line.rstrip("\r\n").split(delimiter)


def _with_stray_quote(line: str, delimiter: str, width: int) -> list[str]:
    """The line alone, with its quotes as text; failing that, with spaces after a closing quote."""
    cells = [line.rstrip("\r\n")] if width == 1 else _unquoted(line, delimiter)
    padded = re.sub(f'" +(?={re.escape(delimiter)}|\r?$)', '"', line)
    try:
        return next(_reader([padded], delimiter, strict=True)) if padded != line else cells
    except csv.Error:
        return cells


def _find_delimiter(lines: list[str], preferred: str, known: Collection[str]) -> tuple[str, int]:
    """The one that splits a header into known names, or else most rows into as many cells."""

    def merit(delimiter: str) -> tuple[tuple[float, ...], int]:
        rows = [row for row in _reader(lines, delimiter) if any(row)] or [[""]]
        hits = [sum(names.key(cell) in known for cell in row) for row in rows[:30]]
        header = rows[hits.index(max(hits))]
        width = len(header) if max(hits) else usual(map(len, rows))
        regular = sum(len(row) == width for row in rows) / len(rows)
        return (max(hits), round(regular, 1) * (width > 1), delimiter == preferred), width

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS}
    best = max(merits, key=lambda delimiter: merits[delimiter][0])
    (hits, regular, _), width = merits[best]
    return (preferred, 1) if width == 1 or (not hits and regular < 0.5) else (best, width)
