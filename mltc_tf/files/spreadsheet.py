"""CSV that a spreadsheet opens safely."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from mltc_tf.files.atomic import staged


def write_csv(path: Path, rows: Iterable[Sequence[Any]]) -> None:
    # Excel needs the byte-order mark to read UTF-8. Quoting every text keeps it in one cell where
    # the spreadsheet also splits at semicolons or tabs.
    with (
        staged(path) as draft,
        draft.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([_inert(cell) for cell in row] for row in rows)


def _inert(cell: Any) -> Any:
    """A leading apostrophe stops a spreadsheet from running a text as a formula."""
    risky = isinstance(cell, str) and (
        cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r"))
    )
    return f"'{cell}" if risky else cell
