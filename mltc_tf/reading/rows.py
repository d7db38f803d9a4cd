"""The two ways in: texts to predict, streamed, and labelled rows, whole."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mltc_tf.corpus.corpus import Corpus, Row, SourceForm
from mltc_tf.errors import InputError
from mltc_tf.reading import names
from mltc_tf.reading.annotation_tools import IGNORED, SAME_TEXT
from mltc_tf.reading.cells import as_text, is_blank
from mltc_tf.reading.columns import Columns
from mltc_tf.reading.formats import read_records
from mltc_tf.reading.grid import SAMPLE_ROWS, Record
from mltc_tf.reading.label_files import read_label_names
from mltc_tf.reading.labels import read_label_sets
from mltc_tf.reading.options import LabelOptions, TextOptions
from mltc_tf.reading.unlabelled import sign_of_partial_labelling

_NO_FORM = SourceForm()
_key = lru_cache(maxsize=1 << 14)(names.key)


@dataclass(frozen=True)
class LabelledFile:
    corpus: Corpus
    form: SourceForm
    notes: list[str]  # what was skipped, merged or assumed
    doubt: str  # why the file looks partly labelled, if it does and the user has not said

    def require_certain(self, path: Path) -> "LabelledFile":
        if self.doubt:
            raise InputError(
                f"{path} looks partly labelled: {self.doubt}. Give --unlabelled=skip if such rows "
                "are not labelled yet, or --unlabelled=negative if no label applies to them."
            )
        return self


def read_texts(path: Path, options: TextOptions, known: SourceForm = _NO_FORM) -> Iterator[Row]:
    """One row per record. The first ones are checked at once, and the others as they are read."""
    records = read_records(path, options, _wanted(options.text_column, *known.text_columns))
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        return iter(())
    columns = Columns(path, (record for _, record in sample))
    text = columns.named(options.text_column, known.text_columns, "text_column") or columns.text([])
    rows = _text_rows(path, map(_keyed, chain(sample, records)), columns, text)
    return chain(list(islice(rows, len(sample))), rows)


def read_labelled(
    path: Path, options: LabelOptions, known: SourceForm = _NO_FORM, spellings: Iterable[str] = ()
) -> LabelledFile:
    """`known` and `spellings` are the training file's, for a file that is read beside it."""
    wanted = _wanted(options.text_column, options.label_columns, *known.text_columns)
    records = list(read_records(path, options, wanted))
    if not records:
        raise InputError(f"{path} has no rows. Check that it is the right file.")
    columns = Columns(path, (record for _, record in records))
    labels = columns.named(options.label_columns, known.label_columns, "label_columns")
    text = columns.named(options.text_column, known.text_columns, "text_column")
    text = text or columns.text(labels)
    labels = labels or columns.labels(text)
    if not any(columns.values[key] for key in text):
        raise InputError(
            f"{path}: the column {columns.spelling[text[0]]!r} is empty throughout. "
            "Name the one with the texts in --text_column."
        )
    form = SourceForm(
        text_columns=[columns.spelling[key] for key in text],
        label_columns=[columns.spelling[key] for key in labels],
        label_separator=options.label_separator or known.label_separator,
        numbered_labels=read_label_names(options.label_names) or known.numbered_labels,
    )
    records = [_keyed(record) for record in records]
    notes: list[str] = []
    label_sets = read_label_sets(path, records, columns, labels, form, list(spellings), notes)
    texts = _text_rows(path, records, columns, text)
    rows = [row._replace(labels=found) for row, found in zip(texts, label_sets, strict=True)]
    blank = [all(is_blank(cells.get(key)) for key in labels) for _, cells in records]
    rows, blank = _without_set_aside(rows, blank, records, notes)
    # Zeros say that no label applies. Tools write [] for that, but also for rows not yet reached.
    marked = bool(columns.mark_columns(labels))
    unsure = blank if any(blank) or marked else [not row.labels for row in rows]
    doubt = "" if options.unlabelled else sign_of_partial_labelling(rows, blank, unsure)
    if options.unlabelled == "skip":
        notes.append(f"Skipped {sum(unsure):,} rows as not labelled yet.")
        rows = [row for row, skipped in zip(rows, unsure, strict=True) if not skipped]
    elif any(blank) and not doubt:
        notes.append(f"{sum(blank):,} rows with a blank label cell are read as having no label.")
    if not rows:
        raise InputError(f"{path} has no labelled rows. Label some first.")
    return LabelledFile(Corpus(rows), form, notes, doubt)


def _wanted(*flags: str) -> set[str]:
    return {names.key(name) for flag in flags for name in [flag, *names.split_names(flag)] if name}


def _keyed(record: Record) -> Record:
    place, cells = record
    return place, {_key(name): value for name, value in cells.items()}


def _text_rows(
    path: Path, records: Iterable[Record], columns: Columns, text: Sequence[str]
) -> Iterator[Row]:
    for number, (place, cells) in enumerate(records, 1):
        parts = [cells.get(key) for key in text]
        if cells.keys().isdisjoint(text) or any(isinstance(part, list | dict) for part in parts):
            raise InputError(f"{path}, {place}: give {columns.spelling[text[0]]!r} as a string.")
        given = cells.get(columns.id or "")
        name = given if isinstance(given, int) else as_text(given).strip() or number
        joined = "\n".join(filter(None, map(as_text, parts)))
        keywords = cells.get("keywords")
        marked = isinstance(keywords, dict) and all(isinstance(k, dict) for k in keywords.values())
        yield Row(name, joined, keywords=keywords if marked else None)


def _without_set_aside(
    rows: list[Row], blank: list[bool], records: list[Record], notes: list[str]
) -> tuple[list[Row], list[bool]]:
    """Drops what an annotation tool marks as not done, and joins its records of one text."""
    kept: dict[Any, tuple[Row, bool]] = {}
    for row, is_blank_row, (place, cells) in zip(rows, blank, records, strict=True):
        if not cells.get(IGNORED):
            text = cells.get(SAME_TEXT, place)
            first = kept.get(text, (row,))[0]
            labels = tuple(dict.fromkeys(first.labels + row.labels))
            kept[text] = first._replace(labels=labels), is_blank_row
    if set_aside := sum(bool(cells.get(IGNORED)) for _, cells in records):
        notes.append(f"Skipped {set_aside:,} tasks that were ignored or never annotated.")
    return [row for row, _ in kept.values()], [is_blank_row for _, is_blank_row in kept.values()]
