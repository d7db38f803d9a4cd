"""JSON and JSON Lines, as UTF-8 whatever the locale."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mltc_tf.errors import InputError
from mltc_tf.files.atomic import staged


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Get an undamaged copy.") from None


def write_json(path: Path, value: Any, compact: bool = False) -> None:
    with staged(path) as draft:
        draft.write_bytes(_encoded(value, indent=None if compact else 2))


def write_json_lines(path: Path, rows: Iterable[Any]) -> None:
    with staged(path) as draft, draft.open("wb") as output:
        output.writelines(map(_encoded, rows))


def _encoded(value: Any, indent: int | None = None) -> bytes:
    # Half a surrogate pair, as a cut-off emoji leaves, comes out as its JSON escape.
    text = json.dumps(value, ensure_ascii=False, indent=indent) + "\n"
    return text.encode("utf-8", "backslashreplace")
