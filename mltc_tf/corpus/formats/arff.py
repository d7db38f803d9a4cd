"""MEKA's sparse ARFF. It holds no text, so a row's text is the list of its words."""

import re
from collections.abc import Iterator
from pathlib import Path

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import damaged, read_lines

_LABEL_COUNT = re.compile(r"@relation\s.*-C\s+(\d+)", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""@attribute\s+(?:(['"])((?:\\.|[^\\])*?)\1|(\S+))\s""", re.IGNORECASE)
_ENTRY = re.compile(r"\s*(\d+)\s+(\d+(?:\.\d*)?)\s*")


def read(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    path = paths[0]
    lines = ((at, line.strip()) for at, line in read_lines(path) if line.lstrip()[0] != "%")
    attributes, label_count = _header(path, lines)
    for number, (place, line) in enumerate(lines, 1):
        present = _present(line, len(attributes))
        if present is None:
            cause = f"expected a row like {{3 1,20 1}}, with attributes below {len(attributes)}"
            raise damaged(path, place, cause)
        words = " ".join(attributes[index] for index in present if index >= label_count)
        labels = tuple(attributes[index] for index in present if index < label_count)
        yield "all", Row(number, words, labels)


def _header(path: Path, lines: Iterator[tuple[str, str]]) -> tuple[list[str], int]:
    """The attributes' names, and how many of the first ones are labels."""
    place, line = next(lines, ("line 1", ""))
    if not (relation := _LABEL_COUNT.match(line)):
        raise damaged(path, place, "expected @relation, with the number of labels after -C")
    attributes: list[str] = []
    for place, line in lines:
        if line.lower() == "@data":
            return attributes, int(relation[1])
        if not (found := _ATTRIBUTE.match(line)):
            raise damaged(path, place, "expected @attribute or @data")
        attributes.append(found[3] or re.sub(r"\\(.)", r"\1", found[2]))
    raise damaged(path, place, "it ends before @data")


def _present(line: str, width: int) -> list[int] | None:
    """The attributes that are not zero, or None if the line is no sparse row."""
    if line[0] + line[-1] != "{}":
        return None
    present = []
    for entry in filter(str.strip, line[1:-1].split(",")):
        found = _ENTRY.fullmatch(entry)
        if not found or int(found[1]) >= width:
            return None
        if float(found[2]):
            present.append(int(found[1]))
    return present
