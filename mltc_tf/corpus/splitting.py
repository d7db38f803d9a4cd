"""Holding rows out."""

import numpy as np
from scipy.sparse import csr_array, hstack

from mltc_tf.corpus.corpus import Corpus
from mltc_tf.errors import InputError


def random_split(corpus: Corpus, fraction: float, seed: int) -> tuple[Corpus, Corpus]:
    """The papers' protocol. `RandomState` gives the same rows in every NumPy release."""
    order = np.random.RandomState(seed).permutation(len(corpus))
    held = round(fraction * len(corpus))
    return corpus.take(np.sort(order[held:])), corpus.take(np.sort(order[:held]))


def stratified_split(corpus: Corpus, fraction: float, seed: int) -> tuple[Corpus, Corpus]:
    """Returns the kept and the held-out rows, with about `fraction` of each label held out.

    Labels are shared out from the rarest up, after Sechidis et al. 2011. Every label keeps a row,
    and copies of a text stay together, so that no held-out text has been trained on.
    """
    _, first_rows, copies = np.unique(corpus.text_keys, return_index=True, return_inverse=True)
    groups = np.argsort(np.argsort(first_rows))[copies]  # numbered in order of appearance
    members = csr_array((np.ones(len(corpus)), (groups, np.arange(len(corpus)))))
    marks = csr_array((members @ corpus.label_matrix(sorted(corpus.label_counts()))) > 0)
    unlabelled = csr_array((marks.sum(axis=1) == 0)[:, None])
    held = _share_out(csr_array(hstack([marks, unlabelled])), fraction, seed)[groups]
    if not held.any():
        raise InputError(
            f"Too little data: none of the {len(corpus)} rows can be held out without taking a "
            "label's only text. Give each label several different texts."
        )
    return corpus.take(np.flatnonzero(~held)), corpus.take(np.flatnonzero(held))


def _share_out(marks: csr_array, fraction: float, seed: int) -> np.ndarray:
    random = np.random.RandomState(seed)
    by_label = marks.tocsc()
    totals = np.diff(by_label.indptr)
    # Rounding at random keeps the overall share right when most labels are rare.
    wanted = np.floor(fraction * totals + random.uniform(size=len(totals)))
    taken = np.zeros_like(totals)
    held, settled = np.zeros((2, marks.shape[0]), bool)

    def hold_if_spare(row: int) -> None:
        labels = marks.indices[marks.indptr[row] : marks.indptr[row + 1]]
        if (taken[labels] + 1 < totals[labels]).all():
            held[row] = True
            taken[labels] += 1

    for label in np.argsort(totals, kind="stable"):
        rows = by_label.indices[by_label.indptr[label] : by_label.indptr[label + 1]]
        for row in random.permutation(rows[~settled[rows]]):
            if taken[label] >= wanted[label]:
                break
            hold_if_spare(row)
        settled[rows] = True
    for row in random.permutation(len(held)):  # in a tiny corpus every share can round to zero
        if taken.any():
            break
        hold_if_spare(row)
    return held
