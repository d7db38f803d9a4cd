"""RCV1-v2 as it may be passed on: each article's stems, in a scrambled order."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import damaged, read_lines
from mltc_tf.errors import DataUnavailable

_QRELS = "rcv1-v2.topics.qrels"
_ID = r"(\d{1,9})"
_LIBSVM_LINE = re.compile(rf"{_ID}\t([^\t]*)\t(.*)")
_QRELS_LINE = re.compile(rf"(\w+)\s+{_ID}\s+1\s*")
_DOCUMENT_START = re.compile(rf"\.I\s+{_ID}\s*")


def read_libsvm(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    for path in paths:
        part = _part(path)
        for place, line in read_lines(path):
            if not (found := _LIBSVM_LINE.fullmatch(line)):
                raise damaged(path, place, "expected an id, topics and stems, with tabs between")
            topics = _known(found[2].replace(",", " ").split(), card, path, place)
            yield part, Row(int(found[1]), " ".join(found[3].split()), topics)


def read_lewis(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    folder = paths[0].parent
    qrels = min(folder.glob(f"{_QRELS}*"), default=None)
    if qrels is None:
        raise DataUnavailable(
            f"{folder} has Lewis's token files but not their labels. Put {_QRELS}.gz, from the "
            "same page, beside them."
        )
    # A nameless database is a temporary file, which keeps millions of labels out of memory.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE topics (id, code, PRIMARY KEY (id, code)) WITHOUT ROWID")
        database.executemany("INSERT OR IGNORE INTO topics VALUES (?, ?)", _topics(qrels, card))
        for path in paths:
            for number, text in _documents(path):
                found = database.execute("SELECT code FROM topics WHERE id = ?", [number])
                if not (topics := tuple(sorted(code for (code,) in found))):
                    raise damaged(qrels, "", f"no topic for document {number} of {path.name}")
                yield _part(path), Row(number, text, topics)


def _part(path: Path) -> str:
    return "train" if "train" in path.name else "test"


def _known(codes: Iterable[str], card: Card, path: Path, place: str) -> tuple[str, ...]:
    topics = tuple(sorted(codes))
    if unknown := [code for code in topics if code not in card.descriptions]:
        raise damaged(path, place, f"{unknown[0][:40]!r} is not one of RCV1's topic codes")
    return topics


def _topics(qrels: Path, card: Card) -> Iterator[tuple[int, str]]:
    for place, line in read_lines(qrels):
        if not (found := _QRELS_LINE.fullmatch(line)):
            raise damaged(qrels, place, "expected a topic, a document's id and 1")
        yield int(found[2]), _known([found[1]], card, qrels, place)[0]


def _documents(path: Path) -> Iterator[tuple[int, str]]:
    number: int | None = None
    stems: list[str] = []
    for place, line in read_lines(path):
        if start := _DOCUMENT_START.fullmatch(line):
            if number is not None:
                yield number, " ".join(stems)
            number, stems = int(start[1]), []
        elif number is None or line.startswith(".I"):
            raise damaged(path, place, "expected .I and a document's id")
        elif line.strip() != ".W":
            stems += line.split()
    if number is not None:
        yield number, " ".join(stems)
