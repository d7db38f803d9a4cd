"""The two ways in: texts to predict, streamed, and labelled rows, kept on disk."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from mltc_tf.corpus.corpus import Corpus, Row, SourceForm
from mltc_tf.errors import InputError
from mltc_tf.files.disk_list import on_disk
from mltc_tf.limits import require_short_enough
from mltc_tf.reading import names
from mltc_tf.reading.annotation_tools import IGNORED, SAME_TEXT
from mltc_tf.reading.cells import as_text, is_blank
from mltc_tf.reading.columns import Columns, keyed
from mltc_tf.reading.formats import read_records
from mltc_tf.reading.grid import SAMPLE_ROWS, Record
from mltc_tf.reading.label_files import read_label_names
from mltc_tf.reading.labels import LabelSets, read_label_sets
from mltc_tf.reading.options import LabelOptions, TextOptions
from mltc_tf.reading.unlabelled import sign_of_partial_labelling

_NO_FORM = SourceForm()


class _Labelled(NamedTuple):
    record: int
    labels: tuple[str, ...]
    blank: bool  # its label cells are all empty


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
    columns = Columns(path)
    sample = list(map(columns.noted, sample))
    text = columns.named(options.text_column, known.text_columns, "text_column") or columns.text([])
    rows = _text_rows(path, chain(sample, map(keyed, records)), columns, text)
    return chain(list(islice(rows, len(sample))), rows)


def read_labelled(
    path: Path, options: LabelOptions, known: SourceForm = _NO_FORM, spellings: Iterable[str] = ()
) -> LabelledFile:
    """`known` and `spellings` are the training file's, for a file that is read beside it."""
    wanted = _wanted(options.text_column, options.label_columns, *known.text_columns)
    columns = Columns(path)
    records = on_disk(map(columns.noted, read_records(path, options, wanted)))
    if not records:
        raise InputError(f"{path} has no rows. Check that it is the right file.")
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
    notes: list[str] = []
    label_sets = read_label_sets(path, records, columns, labels, form, list(spellings), notes)
    rows = _done_records(records, label_sets, labels, notes)
    blank = [row.blank for row in rows]
    # Zeros say that no label applies. Tools write [] for that, but also for rows not yet reached.
    marked = bool(columns.mark_columns(labels))
    unlabelled = [not row.labels for row in rows]
    unsure = blank if any(blank) or marked else unlabelled
    doubt = "" if options.unlabelled else sign_of_partial_labelling(unlabelled, blank, unsure)
    if options.unlabelled == "skip":
        notes.append(f"Skipped {sum(unsure):,} rows as not labelled yet.")
        rows = [row for row, skipped in zip(rows, unsure, strict=True) if not skipped]
    elif any(blank) and not doubt:
        notes.append(f"{sum(blank):,} rows with a blank label cell are read as having no label.")
    if not rows:
        raise InputError(f"{path} has no labelled rows. Label some first.")
    kept = {row.record: row.labels for row in rows}
    texts = enumerate(_text_rows(path, records, columns, text))
    corpus = Corpus(on_disk(row._replace(labels=kept[n]) for n, row in texts if n in kept))
    return LabelledFile(corpus, form, notes, doubt)


def _wanted(*flags: str) -> set[str]:
    return {names.key(name) for flag in flags for name in [flag, *names.split_names(flag)] if name}


def _text_rows(
    path: Path, records: Iterable[Record], columns: Columns, text: Sequence[str]
) -> Iterator[Row]:
    id_column = columns.id or ""
    for number, (place, cells) in enumerate(records, 1):
        parts = [cells.get(key) for key in text]
        if cells.keys().isdisjoint(text) or any(isinstance(part, list | dict) for part in parts):
            raise InputError(f"{path}, {place}: give {columns.spelling[text[0]]!r} as a string.")
        given = cells.get(id_column)
        name = given if isinstance(given, int) else as_text(given).strip() or number
        joined = "\n".join(filter(None, map(as_text, parts)))
        require_short_enough(joined, f"{path}, {place}")
        keywords = cells.get("keywords")
        marked = isinstance(keywords, dict) and all(isinstance(k, dict) for k in keywords.values())
        yield Row(name, joined, keywords=keywords if marked else None)


def _done_records(
    records: Sequence[Record], label_sets: LabelSets, keys: list[str], notes: list[str]
) -> list[_Labelled]:
    """Drops what an annotation tool marks as not done, and joins its records of one text."""
    kept: list[_Labelled] = []
    positions: dict[Any, int] = {}
    set_aside = 0
    for index, ((_, cells), labels) in enumerate(zip(records, label_sets, strict=True)):
        blank = all(is_blank(cells.get(key)) for key in keys)
        if cells.get(IGNORED):
            set_aside += 1
            continue
        at = positions.setdefault(cells[SAME_TEXT], len(kept)) if SAME_TEXT in cells else len(kept)
        if at < len(kept):
            joined = tuple(dict.fromkeys(kept[at].labels + labels))
            kept[at] = _Labelled(kept[at].record, joined, blank)
        else:
            kept.append(_Labelled(index, labels, blank))
    if set_aside:
        notes.append(f"Skipped {set_aside:,} tasks that were ignored or never annotated.")
    return kept
