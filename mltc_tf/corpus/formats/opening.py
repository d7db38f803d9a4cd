"""Opens a benchmark's files, and reports damage in one way."""

import bz2
import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from mltc_tf.errors import InputError

Location = Path | zipfile.Path
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}
_UNREADABLE = (OSError, EOFError, zipfile.BadZipFile, zlib.error)
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


def damaged(path: Location, place: str, cause: str) -> InputError:
    where = f"{path}, {place}" if place else path
    return InputError(f"{where}: {cause}. Replace it with a fresh copy from its publisher.")


@contextmanager
def folder_or_zip(path: Path) -> Iterator[Location]:
    """The folder, or the contents of NAME.zip, which may lie in a folder NAME inside it."""
    if path.is_dir():
        yield path
        return
    try:
        archive = zipfile.ZipFile(path)
    except _UNREADABLE as error:
        raise damaged(path, "", f"not a whole zip archive ({error})") from None
    with archive:
        root = zipfile.Path(archive)
        yield root / path.stem if (root / path.stem).exists() else root


def read_bytes(path: Location) -> bytes:
    try:
        with _opened(path) as file:
            return file.read()
    except _UNREADABLE as error:
        raise damaged(path, "", f"missing or unreadable ({error})") from None


def read_lines(path: Location) -> Iterator[tuple[str, str]]:
    """The place and the text of each line that is not blank."""
    number = 0
    try:
        with _opened(path) as file:
            for number, line in enumerate(file, 1):
                text = line.decode().removeprefix("\ufeff").rstrip("\r\n")
                if text.strip():
                    yield f"line {number}", text
    except UnicodeError:
        raise damaged(path, f"line {number}", "not UTF-8 text") from None
    except _UNREADABLE as error:
        raise damaged(path, f"line {number + 1}", f"cut short or unreadable ({error})") from None


def read_xml(path: Location) -> ElementTree.Element:
    """ElementTree never fetches an external entity: a reference to one is an error."""
    content = read_bytes(path)
    try:
        if declared := _DECLARED_ENCODING.match(content):  # expat cannot decode Chinese encodings
            name = declared[1].decode().lower()
            # Files that declare GB2312 often use characters of its superset.
            return ElementTree.fromstring(content.decode("gb18030" if name[:2] == "gb" else name))
        return ElementTree.fromstring(content)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise damaged(path, "", f"not well-formed XML ({error})") from None


def _opened(path: Location) -> IO[bytes]:
    if path.suffix in _OPENERS:
        return _OPENERS[path.suffix](path, "rb")
    return path.open("rb")
