"""The benchmarks' own file formats. A reader returns the parts that the publisher defined."""

import html
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path

from mltc_tf.corpus.corpus import Corpus, Row
from mltc_tf.errors import InputError
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import read_labelled


@contextmanager
def _files_of(path: Path, title: str) -> Iterator[Callable[[str], bytes]]:
    """Reads from the archive NAME.zip, or from the folder NAME that it unpacks to."""
    try:
        if path.is_dir():
            yield lambda name: (path / name).read_bytes()
        else:
            with zipfile.ZipFile(path) as archive:
                yield lambda name: archive.read(f"{path.stem}/{name}")
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, FileNotFoundError) as error:
        raise InputError(
            f"{path} is not {title} ({error}). Delete it to download it again."
        ) from None


def read_nltk_reuters(path: Path) -> dict[str, Corpus]:
    parts = defaultdict(list)
    with _files_of(path, "NLTK's Reuters archive") as read:
        for line in sorted(read("cats.txt").decode().splitlines()):
            name, *labels = line.split()
            text = html.unescape(read(name).decode("latin-1"))
            parts[name.split("/")[0]].append(Row(name, text, tuple(labels)))
    return {part: Corpus(rows) for part, rows in parts.items()}


def read_semeval(path: Path) -> dict[str, Corpus]:
    parts = defaultdict(list)
    with _files_of(path, "SemEval-2018 Task 1") as read:
        for part in ("train", "dev", "test-gold"):
            lines = read(f"English/E-c/2018-E-c-En-{part}.txt").splitlines()
            (_, _, *emotions), *rows = (line.decode().split("\t") for line in lines if line)
            for name, tweet, *marks in rows:
                parts[part].append(Row(name, tweet, tuple(compress(emotions, map(int, marks)))))
    return {part: Corpus(rows) for part, rows in parts.items()}


READERS: dict[str, Callable[[Path], dict[str, Corpus]]] = {
    "nltk-reuters": read_nltk_reuters,
    "semeval": read_semeval,
    "jsonl": lambda path: {"all": read_labelled(path, LabelOptions()).corpus},
}
