"""A user's own file as rows."""

from collections.abc import Iterator
from pathlib import Path

from mltc_tf.corpus.corpus import Corpus, Row
from mltc_tf.errors import InputError
from mltc_tf.files.json_files import read_json_lines


def read_rows(path: Path, *, labelled: bool) -> Iterator[Row]:
    for position, (line, record) in enumerate(read_json_lines(path), 1):
        text, labels = record.get("text"), record.get("labels") if labelled else []
        if not isinstance(text, str):
            raise InputError(f'{path}, line {line}: give "text" as a string.')
        if not isinstance(labels, list) or not all(isinstance(x, str | int) for x in labels):
            raise InputError(f'{path}, line {line}: give "labels" as a list of names, or [].')
        names = dict.fromkeys(filter(None, (str(label).strip() for label in labels)))
        yield Row(record.get("id", position), text, tuple(names))


def read_corpus(path: Path) -> Corpus:
    corpus = Corpus(list(read_rows(path, labelled=True)))
    if not any(text.strip() for text in corpus.texts):
        raise InputError(f"{path} has no row with any text. Check that it is the right file.")
    return corpus
