"""Any supported file, compressed or not, as a stream of records."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import chardet
import ijson

from mltc_tf.errors import InputError
from mltc_tf.limits import TOO_DEEP, is_too_deep
from mltc_tf.reading import names
from mltc_tf.reading.annotation_tools import plain_record
from mltc_tf.reading.delimited import delimited_rows
from mltc_tf.reading.grid import Record, grid_records
from mltc_tf.reading.json_records import array_records, numbered, object_records
from mltc_tf.reading.options import TextOptions

_ENCODING_SAMPLE = 1 << 24  # bytes
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_TABLES = {".csv", ".tsv"}
_FASTTEXT = "__label__"
_UNREADABLE = (
    EOFError,
    gzip.BadGzipFile,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ijson.JSONError,
)


def read_records(path: Path, options: TextOptions, wanted: Collection[str]) -> Iterator[Record]:
    """The format is told from the content, since files are often named for another."""
    try:
        with _opened(path) as file:
            start = file.read(_ENCODING_SAMPLE)
            file.seek(0)
            if start.startswith(b"PAR1"):
                records = _parquet_records(path, file)
            elif start.startswith(b"PK\x03\x04"):
                records = _sheet_records(path, file, options, wanted)
            elif start.startswith(b"\xd0\xcf\x11\xe0"):
                raise InputError(
                    f"{path} is an old or a locked Office file. Save it as plain .xlsx."
                )
            else:
                text = io.TextIOWrapper(file, _encoding(start, options), newline="")
                records = _text_records(path, text, options, wanted)
            del start
            for place, record in records:
                if not isinstance(record, dict):
                    raise InputError(f'{path}, {place}: write an object, like {{"text": "..."}}.')
                if is_too_deep(record):
                    raise InputError(f"{path}, {place}: {TOO_DEEP}")
                yield place, plain_record(record)
    except UnicodeError as error:
        raise InputError(
            f"{path} cannot be read as text ({error}). Save it as UTF-8, or give its --encoding."
        ) from None
    except _UNREADABLE as error:
        cause = str(error).split("\n")[0]
        raise InputError(f"{path} is damaged or cut short ({cause}). Save it again.") from None


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    suffix = path.suffix.lower()
    with _OPENERS.get(suffix, open)(path, "rb") as file:
        if suffix != ".zip":
            yield file
            return
        archive = zipfile.ZipFile(file)
        members = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(members) != 1:
            raise InputError(f"{path} holds {len(members)} files. Unpack it, and give one of them.")
        yield archive.open(members[0])


def _encoding(start: bytes, options: TextOptions) -> str:
    name = (
        options.encoding
        or chardet.detect(
            start,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            max_bytes=_ENCODING_SAMPLE,
            exclude_encodings=["utf-7"],
        )["encoding"]
    )
    try:
        # A start without any accent says nothing about the rest, so that must be UTF-8.
        return "utf-8" if name in (None, "ascii") else codecs.lookup(name).name
    except LookupError:
        raise InputError(f"--encoding={name} is not an encoding. Try utf-8 or cp1252.") from None


def _text_records(
    path: Path, file: io.TextIOWrapper, options: TextOptions, wanted: Collection[str]
) -> Iterator[tuple[str, Any]]:
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    lines = (line.removeprefix("\ufeff") for line in file)  # joined files have several marks
    beginning = file.read(1 << 16).lstrip("\ufeff \t\r\n")
    file.seek(0)
    compact = "".join(beginning[:1000].split())
    if compact.startswith("[{") or (compact.startswith("[") and ".json" in suffixes):
        return array_records(file)
    if compact.startswith('{"') or suffixes & {".jsonl", ".ndjson", ".json"}:
        return object_records(path, lines)
    if beginning.startswith(_FASTTEXT) or (_FASTTEXT in beginning and not suffixes & _TABLES):
        return _fasttext_records(lines)
    if ".txt" in suffixes and not _is_table(beginning, options, wanted):
        filled = ((n, line) for n, line in enumerate(lines, 1) if line.strip())
        return ((f"line {n}", {"text": line.rstrip("\r\n")}) for n, line in filled)
    rows = delimited_rows(path, lines, "\t" if suffixes & {".tsv", ".txt"} else ",", wanted)
    return grid_records(path, rows, options.header, wanted)


def _is_table(beginning: str, options: TextOptions, wanted: Collection[str]) -> bool:
    """A .txt file is otherwise one text a line."""
    first_line = (beginning.splitlines() or [""])[0]
    cells = {names.key(cell.strip('"')) for cell in re.split("[,;|]", first_line)}
    return "\t" in first_line or options.header == "yes" or bool(cells & {"text", "id", *wanted})


def _fasttext_records(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if words := line.split():
            labels = [w.removeprefix(_FASTTEXT) for w in words if w.startswith(_FASTTEXT)]
            text = " ".join(word for word in words if not word.startswith(_FASTTEXT))
            yield f"line {number}", {"text": text, "labels": labels}


def _parquet_records(path: Path, file: IO[bytes]) -> Iterator[tuple[str, Any]]:
    from pyarrow import ArrowException, parquet  # slow to import

    try:
        batches = parquet.ParquetFile(file).iter_batches(1024)
        yield from numbered("row", chain.from_iterable(batch.to_pylist() for batch in batches))
    except ArrowException as error:
        raise InputError(f"{path} is not a whole Parquet file ({error}). Save it again.") from None


def _sheet_records(
    path: Path, file: IO[bytes], options: TextOptions, wanted: Collection[str]
) -> Iterator[Record]:
    from mltc_tf.reading.sheets import sheet_rows  # slow to import

    return grid_records(path, sheet_rows(path, file, wanted), options.header, wanted)
