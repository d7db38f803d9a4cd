"""Texts and labels as Python code hands them over, and answers in the same form."""

from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse

from mltc_tf.corpus.corpus import SourceForm
from mltc_tf.errors import InputError
from mltc_tf.limits import require_short_enough

LabelSets = list[tuple[str, ...]]


def as_texts(texts: Any) -> list[str]:
    """Any sequence of strings. The columns of a table are joined, and missing values are empty."""
    if isinstance(texts, str | bytes | dict):
        raise InputError(f"Give a list of texts, not one {type(texts).__name__}.")
    if hasattr(texts, "isna"):
        texts = texts.astype(object).where(~texts.isna(), None).to_numpy()
    rows = [row if isinstance(row, np.ndarray) else [row] for row in texts]
    for number, row in enumerate(rows):
        if wrong := [x for x in row if not (x is None or isinstance(x, str) or x != x)]:
            raise InputError(f"Text {number} is of type {type(wrong[0]).__name__}. Give strings.")
    joined = ("\n".join(x for x in row if isinstance(x, str) and x) for row in rows)
    return [require_short_enough(text, f"Text {number}") for number, text in enumerate(joined)]


def as_label_sets(labels: Any) -> tuple[LabelSets, list[str], SourceForm]:
    """Each text's labels, all the labels in the order of the scores, and the form they came in."""
    if sparse.issparse(labels):
        return _from_matrix(labels, None, "sparse")
    if hasattr(labels, "columns"):
        return _from_matrix(labels.to_numpy(), list(labels.columns), "frame")
    rows = list(labels)
    for number, row in enumerate(rows):
        if isinstance(row, str | bytes | dict) or not isinstance(row, Iterable):
            raise InputError(
                f"The labels of text {number} are {row!r}. Give each text a list of names, such "
                "as ['billing'] or [], or give a 0/1 matrix."
            )
    rows = [list(row) for row in rows]
    values = set(chain.from_iterable(rows))
    numeric = not any(isinstance(value, str) for value in values)
    is_matrix = numeric and (values <= {0, 1} or getattr(labels, "ndim", 1) == 2)
    if values and is_matrix and len(set(map(len, rows))) == 1:
        return _from_matrix(np.array(rows), None, "array")
    integers = all(isinstance(value, Integral) for value in values)
    if not (integers or all(isinstance(value, str) for value in values)):
        raise InputError("Labels must be all names, or all integers.")
    form = SourceForm(
        container="series" if hasattr(labels, "iloc") else "lists", integer_labels=integers
    )
    sets = [tuple(dict.fromkeys(map(str, row))) for row in rows]
    return sets, [str(value) for value in sorted(values)], form


def _from_matrix(
    matrix: Any, columns: list[Any] | None, container: str
) -> tuple[LabelSets, list[str], SourceForm]:
    cells = sparse.csr_array(matrix).data if sparse.issparse(matrix) else matrix.flat
    if not set(cells) <= {0, 1}:
        raise InputError("A label matrix must hold only 0 and 1. Fill in or mend the other cells.")
    columns = list(range(matrix.shape[1])) if columns is None else columns
    names = [str(column) for column in columns]
    if len(set(names)) < len(names):
        raise InputError("Two label columns have the same name. Rename one.")
    integers = all(isinstance(column, Integral) for column in columns)
    sets = _named(sparse.csr_array(matrix != 0).sorted_indices(), np.array(names, object), tuple)
    return sets, names, SourceForm(container=container, integer_labels=integers)


def _named(marks: sparse.csr_array, names: np.ndarray, kind: type) -> list:
    return [kind(names[marks.indices[a:b]].tolist()) for a, b in pairwise(marks.indptr)]


def classes_of(labels: Sequence[str], form: SourceForm) -> np.ndarray:
    return np.array([int(x) for x in labels]) if form.integer_labels else np.array(labels, object)


def in_form(chosen: sparse.csr_array, labels: Sequence[str], form: SourceForm, texts: Any) -> Any:
    """`chosen` is texts x labels. A pandas answer has the index of pandas `texts`."""
    classes = classes_of(labels, form)
    if form.container == "array":
        return chosen.astype(int).toarray()
    if form.container == "sparse":
        return sparse.csr_matrix(chosen.astype(int))
    lists = _named(chosen, classes, list)
    if form.container == "lists":
        return lists
    import pandas  # only those who trained on pandas objects need it

    index = texts.index if hasattr(texts, "iloc") else None
    if form.container == "series":
        return pandas.Series(lists, index, dtype=object)
    return pandas.DataFrame(chosen.astype(int).toarray(), index, classes)
