"""JSON and JSON Lines as records."""

import codecs
import io
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, cast

import ijson

from mltc_tf.errors import InputError
from mltc_tf.limits import TOO_DEEP
from mltc_tf.reading.annotation_tools import plain_record


def numbered(unit: str, items: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{unit} {number}", item) for number, item in enumerate(items, 1))


def array_records(file: io.TextIOWrapper) -> Iterator[tuple[str, Any]]:
    as_utf8 = codecs.EncodedFile(cast(IO[bytes], file.buffer), "utf-8", file.encoding)
    return numbered("item", ijson.items(as_utf8, "item", use_float=True))


def object_records(path: Path, lines: Iterator[str]) -> Iterator[tuple[str, Any]]:
    """An object a line, or one object that holds the rows or the columns."""
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    start = list(islice(filled, 2))
    if not start or (start[1:] and (start[0][1].rstrip().endswith("}") or start[1][1][0] == "{")):
        return ((f"line {n}", _parsed(path, n, line)) for n, line in chain(start, filled))
    whole = _parsed(path, start[0][0], "".join(line for _, line in chain(start, filled)))
    return numbered("item", _rows_within(whole))


def _parsed(path: Path, line: int, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line += min(error.lineno, len(text.splitlines())) - 1
        raise InputError(
            f"{path}, line {line}: not valid JSON ({error.msg}). Mend or delete that line."
        ) from None
    except RecursionError:
        raise InputError(f"{path}, line {line}: {TOO_DEEP}") from None


def _rows_within(whole: Any) -> list[Any]:
    if not isinstance(whole, dict) or isinstance(plain_record(whole).get("text"), str):
        return [whole]
    tables = [v for v in whole.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(tables) == 1:
        return tables[0]
    if whole and all(isinstance(column, list | dict) for column in whole.values()):
        columns = [list(c.values()) if isinstance(c, dict) else c for c in whole.values()]
        if len(set(map(len, columns))) == 1:
            return [dict(zip(whole, row, strict=True)) for row in zip(*columns, strict=True)]
    return [whole]
