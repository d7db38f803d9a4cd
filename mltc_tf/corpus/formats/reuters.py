"""Reuters-21578 in NLTK's layout: a file for each article, and their labels in `cats.txt`."""

import codecs
import html
from collections.abc import Iterator
from pathlib import Path

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import damaged, folder_or_zip, read_bytes, read_lines


def read(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    with folder_or_zip(paths[0]) as root:
        index = root / "cats.txt"
        for place, line in sorted(read_lines(index), key=lambda found: found[1]):
            name, *labels = line.split()
            part, _, number = name.partition("/")
            if part not in ("training", "test") or not number.isdecimal():
                raise damaged(index, place, "expected training/N or test/N, and its labels")
            content = read_bytes(root / name).removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
            yield part, Row(name, html.unescape(content.decode("latin-1")), tuple(labels))
