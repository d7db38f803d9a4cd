"""An xlsx workbook's table as rows of cells."""

import warnings
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.utils.escape import unescape

from mltc_tf.errors import InputError
from mltc_tf.reading import names
from mltc_tf.reading.cells import as_text
from mltc_tf.reading.grid import GridRow


def sheet_rows(path: Path, file: IO[bytes], wanted: Collection[str]) -> Iterator[GridRow]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (KeyError, OSError, ValueError):
        raise InputError(f"{path} is not an xlsx workbook. Save it as .xlsx or .csv.") from None
    sheet = _table_sheet(path, workbook.worksheets, names.KNOWN | set(wanted))
    width = max((len(cells) for cells in islice(_cells(sheet), 1000)), default=0)
    for number, cells in enumerate(_cells(sheet), 1):
        if cells:
            yield f"row {number}", cells + [""] * (width - len(cells))


def _cells(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record them wrongly
    for row in sheet.iter_rows(values_only=True):
        cells = [unescape(as_text(value)) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _table_sheet(path: Path, sheets: list[Any], known: Collection[str]) -> Any:
    def merit(sheet: Any) -> tuple[bool, int, int]:
        rows = [cells for cells in islice(_cells(sheet), 30) if cells]
        hits = max((sum(names.key(cell) in known for cell in cells) for cells in rows), default=0)
        return sheet.sheet_state == "visible" and len(rows) > 1, min(hits, 2), len(rows) > 1

    merits = [merit(sheet) for sheet in sheets]
    best = [sheet for sheet, found in zip(sheets, merits, strict=True) if found == max(merits)]
    if len(best) > 1 and max(merits)[-1]:
        titles = ", ".join(repr(sheet.title) for sheet in best)
        raise InputError(f"{path} has tables on the sheets {titles}. Keep one, or hide the others.")
    return best[0]
