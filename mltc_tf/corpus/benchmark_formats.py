"""The benchmarks' own file formats. A reader returns the parts that the publisher defined."""

import html
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from mltc_tf.corpus.corpus import Corpus, Row
from mltc_tf.corpus.user_files import read_corpus
from mltc_tf.errors import InputError


def read_nltk_reuters(path: Path) -> dict[str, Corpus]:
    parts = defaultdict(list)
    try:
        with zipfile.ZipFile(path) as archive:
            for line in sorted(archive.read("reuters/cats.txt").decode().splitlines()):
                name, *labels = line.split()
                text = html.unescape(archive.read(f"reuters/{name}").decode("latin-1"))
                parts[name.split("/")[0]].append(Row(name, text, tuple(labels)))
    except (zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise InputError(
            f"{path} is not NLTK's Reuters archive ({error}). Delete it to download it again."
        ) from None
    return {part: Corpus(rows) for part, rows in parts.items()}


READERS: dict[str, Callable[[Path], dict[str, Corpus]]] = {
    "nltk-reuters": read_nltk_reuters,
    "jsonl": lambda path: {"all": read_corpus(path)},
}
