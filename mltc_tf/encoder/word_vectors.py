"""Reads word2vec files (text, or binary if named .bin) and GloVe files, gzipped or not."""

import gzip
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from mltc_tf.errors import InputError


def read_word_vectors(path: Path, words: Collection[str]) -> dict[str, np.ndarray]:
    """The vectors of those lower-case `words` that the file has. It is streamed."""
    found: dict[str, np.ndarray] = {}
    opener: Callable[..., Any] = gzip.open if path.suffix == ".gz" else open
    binary = ".bin" in path.suffixes
    try:
        with opener(path, "rb") as file:
            for spelling, values in (_binary_entries if binary else _text_entries)(file):
                word = spelling.decode("utf-8", "replace")
                # A cased file may know only "Japan"; its "japan" wins where it has both.
                if word in words or (word.lower() in words and word.lower() not in found):
                    found[word.lower()] = np.array(values, np.float32)
    except (ValueError, EOFError, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path} is not a word2vec or GloVe file ({error}). Each line needs a word and its "
            "numbers; a binary word2vec file must be named .bin or .bin.gz."
        ) from None
    if not found:
        raise InputError(f"{path} has none of the training words. Use vectors of their language.")
    return found


def _text_entries(file: IO[bytes]) -> Iterator[tuple[bytes, list[bytes]]]:
    first = file.readline().removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    has_header = len(fields) == 2 and all(map(bytes.isdigit, fields))
    width = int(fields[1]) if has_header else len(fields) - 1
    for line in filter(bytes.strip, file if has_header else chain([first], file)):
        word, *values = line.rsplit(None, width)  # some GloVe words contain spaces
        if len(values) != width or not values:
            raise ValueError(f"the entry {word[:40]!r} has {len(values)} numbers")
        yield word, values


def _binary_entries(file: IO[bytes]) -> Iterator[tuple[bytes, np.ndarray]]:
    count, width = map(int, file.readline().split())
    for _ in range(count):
        word = bytearray()
        while (byte := file.read(1)) not in (b" ", b""):
            word += byte
        yield bytes(word.strip()), np.frombuffer(file.read(4 * width), "<f4", count=width)
