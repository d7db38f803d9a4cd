"""Fits the lexical channel: a linear SVM for each label, in bounded time and memory."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from mltc_tf.files.disk_list import View
from mltc_tf.lexical.lexicon import Lexicon
from mltc_tf.lexical.terms import KINDS, WORD, find_terms, split_words
from mltc_tf.lexical.vocabulary import Vocabulary, text_batches, traced
from mltc_tf.progress import progress_bar
from mltc_tf.runtime import tf

_MOST_ENTRIES = 12_000_000  # of the training matrix; a larger corpus is sampled
_MOST_WORK = 1.5e9  # entries times labels; beyond it, each label sees a sample of the other texts
_LEAST_RIVALS = 500
_MOST_WEIGHTS = 4_000_000
_KEPT_ENERGY = 0.95  # of a label's summed squared weights
_KIND_WEIGHTS = (2, 1, 1)  # of words, pairs and n-grams
_COST = 0.5
_BALANCE = 0.5  # 0 weighs all texts alike, and 1 gives a label's texts half of the total
_LOGITS_PER_MARGIN = 4.0


def fit_lexicon(texts: Sequence[str], marks: csr_array, seed: int) -> Lexicon:
    random = np.random.default_rng(seed)
    order = random.permutation(len(texts))
    vocabulary, count = _vocabulary(View(texts.__getitem__, order))
    rows = np.sort(order[:count])
    vectors, columns = _matrix(vocabulary, View(texts.__getitem__, rows)), marks[rows].tocsc()
    labels = marks.shape[1]
    rivals = _MOST_WORK / max(1, labels * vectors.nnz)
    weights, bias = [], np.zeros(labels, np.float32)
    for label in progress_bar("Fitting words", labels, "label", iterable=range(labels)):
        applies = columns[:, [label]].toarray().ravel() > 0
        own, bias[label] = _fit_label(vectors, applies, rivals, random)
        weights.append(_strongest(own, _MOST_WEIGHTS // labels))
    table = vstack(weights, format="csc")
    return Lexicon(
        vocabulary._asdict()
        | {"starts": table.indptr.astype(np.int32), "labels": table.indices.astype(np.int32)}
        | {"weights": _LOGITS_PER_MARGIN * table.data, "bias": _LOGITS_PER_MARGIN * bias}
    )


def _vocabulary(texts: Sequence[str]) -> tuple[Vocabulary, int]:
    """Every word and each other term that two texts have, and how many texts had room."""

    def once_per_text(batch: tf.Tensor) -> tf.Tensor:
        terms = find_terms(split_words(batch)[0])
        keys, numbers = tf.unique(terms.keys, tf.int64)
        size = tf.size(keys, tf.int64)
        return tf.gather(keys, tf.unique(terms.rows * size + numbers).y % size)

    find, entries, count = traced(once_per_text), 0, 0
    found = [np.array([WORD])]  # a key of no word, so that the vocabulary is never empty
    for batch in text_batches(texts):
        found.append(find(batch).numpy())
        entries, count = entries + len(found[-1]), count + len(batch)
        if entries > _MOST_ENTRIES:
            break
    keys, counts = np.unique(np.concatenate(found), return_counts=True)
    kept = (counts > 1) | (keys % KINDS == WORD)
    idf = np.take(_KIND_WEIGHTS, keys % KINDS) * (1 + np.log((1 + count) / (1 + counts)))
    return Vocabulary(keys[kept], np.float32(idf[kept])), count


def _matrix(vocabulary: Vocabulary, texts: Sequence[str]) -> csr_array:
    constants = Vocabulary(*map(tf.constant, vocabulary))
    vectors = traced(lambda batch: constants.vectors(find_terms(split_words(batch)[0])))

    def parts() -> Iterator[csr_array]:
        for batch in text_batches(texts):
            rows, columns, values = map(np.asarray, vectors(batch))
            cells = np.int32(rows), np.int32(columns)  # all that liblinear takes
            yield csr_array((values, cells), shape=(len(batch), len(vocabulary.keys)))

    return vstack(list(parts()), format="csr", dtype=float)


def _fit_label(
    vectors: csr_array, applies: np.ndarray, rivals: float, random: np.random.Generator
) -> tuple[np.ndarray, float]:
    """`rivals` is the share of the texts without the label that stand for them all."""
    share = applies.mean()
    if share in (0, 1):
        return np.zeros(vectors.shape[1]), 2 * share - 1
    balance = {False: 1.0, True: max(1, 1 / share - 1) ** _BALANCE}
    if rivals < 1:
        others = random.permutation(np.flatnonzero(~applies))
        drawn = others[: max(_LEAST_RIVALS, int(rivals * len(others)), 4 * applies.sum())]
        used, balance[False] = np.union1d(drawn, np.flatnonzero(applies)), len(others) / len(drawn)
        vectors, applies = vectors[used], applies[used]
    svm = LinearSVC(C=_COST, class_weight=balance, dual=True, tol=0.1, random_state=0)
    with (
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        config_context(assume_finite=True),
    ):
        svm.fit(vectors, applies)
    return svm.coef_[0], svm.intercept_[0]


def _strongest(weights: np.ndarray, count: int) -> csr_array:
    """Most weights are tiny. Without them a label is predicted as well, and much sooner."""
    used = np.flatnonzero(weights)
    ranked = used[np.argsort(-np.abs(weights[used]), kind="stable")]
    energy = np.cumsum(weights[ranked] ** 2)
    kept = ranked[: min(count, 1 + np.searchsorted(energy, _KEPT_ENERGY * (weights @ weights)))]
    row = np.float32(weights[kept]), kept, [0, len(kept)]
    return csr_array(row, shape=(1, len(weights)))
