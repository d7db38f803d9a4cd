"""Each record's labels, from 0/1 columns and from cells that list names."""

import sys
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from operator import add
from pathlib import Path

from mltc_tf.corpus.corpus import SourceForm
from mltc_tf.errors import InputError
from mltc_tf.limits import require_few_enough
from mltc_tf.reading.cells import LabelSplitter, as_mark, clean_label, is_blank, label_key
from mltc_tf.reading.columns import Columns
from mltc_tf.reading.grid import Record

LabelSets = list[tuple[str, ...]]


def read_label_sets(
    path: Path,
    records: Sequence[Record],
    columns: Columns,
    keys: list[str],
    form: SourceForm,
    known: list[str],
    notes: list[str],
) -> LabelSets:
    """`keys` are the label columns. What is assumed along the way is added to `notes`."""
    marks = columns.mark_columns(keys)
    marked = _marked_labels(path, records, columns, marks, notes)
    listed = _listed_labels(path, records, [k for k in keys if k not in marks], form, known)
    return _one_spelling(list(map(add, marked, listed)), known, notes)


def _marked_labels(
    path: Path, records: Sequence[Record], columns: Columns, keys: list[str], notes: list[str]
) -> LabelSets:
    if not keys:
        return [()] * len(records)
    require_few_enough(len(keys), str(path))
    label_names = {key: clean_label(columns.spelling[key]) for key in keys}
    label_sets, blanks = [], 0
    for place, cells in records:
        marks = {key: as_mark(cells.get(key)) for key in keys}
        for key in (key for key, mark in marks.items() if mark is None):
            if not is_blank(cells.get(key)):
                raise InputError(
                    f"{path}, {place}: {label_names[key]!r} is {cells[key]!r}, neither 0 nor 1. "
                    "Mend the cell, or leave the column out of --label_columns."
                )
            blanks += 1
        label_sets.append(tuple(label_names[key] for key, mark in marks.items() if mark))
    if blanks:
        notes.append(f"{blanks:,} blank cells among the 0/1 columns are read as 0.")
    return label_sets


def _listed_labels(
    path: Path, records: Sequence[Record], keys: list[str], form: SourceForm, known: list[str]
) -> LabelSets:
    if not keys:
        return [()] * len(records)
    split = LabelSplitter(form.label_separator, known)
    numbered = {str(number): name for number, name in enumerate(form.numbered_labels)}

    def labels_of(record: Record) -> tuple[str, ...]:
        place, cells = record
        try:
            found = tuple(chain.from_iterable(split(cells.get(key)) for key in keys))
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error} is not a list of label names.") from None
        if numbered and (unknown := [x for x in found if x.isdigit() and x not in numbered]):
            raise InputError(f"{path}, {place}: --label_names has no line for label {unknown[0]}.")
        return tuple(sys.intern(numbered.get(label, label)) for label in found)

    seen: set[str] = set()
    for record in records:
        seen.update(labels_of(record))
        require_few_enough(len(seen), f"{path}, by {record[0]}")
    split.keep_whole(seen)
    return list(map(labels_of, records))


def _one_spelling(label_sets: LabelSets, known: list[str], notes: list[str]) -> LabelSets:
    """Variants of a label become its known spelling, or else its commonest."""
    counts = Counter(chain.from_iterable(label_sets))
    ranked = [*known, *(name for name, _ in counts.most_common())]
    chosen = {label_key(name): name for name in reversed(ranked)}
    exact = set(known)
    renamed = {name: name if name in exact else chosen[label_key(name)] for name in counts}
    if changes := [f"{old!r} as {new!r}" for old, new in renamed.items() if old != new]:
        notes.append(f"Read {', '.join(changes[:10])}{' and so on' * (len(changes) > 10)}.")
    return [tuple(dict.fromkeys(renamed[name] for name in labels)) for labels in label_sets]
