"""SemEval-2018 Task 1, E-c: tab-separated, and a quote is part of the tweet."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

from mltc_tf.corpus.card_schema import Card
from mltc_tf.corpus.corpus import Row
from mltc_tf.corpus.formats.opening import Location, damaged, folder_or_zip, read_lines


def read(paths: list[Path], card: Card) -> Iterator[tuple[str, Row]]:
    with folder_or_zip(paths[0]) as root:
        for part in ("train", "dev", "test-gold"):
            file = root / card.reading["member"].format(part=part)
            if file.exists():
                yield from ((part, row) for row in _rows(file))


def _rows(file: Location) -> Iterator[Row]:
    lines = read_lines(file)
    place, header = next(lines, ("line 1", ""))
    if not header.startswith("ID\tTweet\t"):
        raise damaged(file, place, "expected the columns ID, Tweet and the emotions")
    emotions = header.split("\t")[2:]
    for place, line in lines:
        cells = line.split("\t")
        marks = cells[2:]
        if len(marks) != len(emotions) or not set(marks) <= {"0", "1"}:
            raise damaged(file, place, f"expected an id, a tweet and {len(emotions)} 0s or 1s")
        yield Row(cells[0], cells[1], tuple(compress(emotions, map(int, marks))))
