"""TF-IDF and a linear SVM. Its terms are chosen first, and then its cost and class weights."""

import time
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from experiments.baselines.linear import LinearModel
from experiments.benchmark.entry import Entry, most_accurate
from mltc_tf.corpus.corpus import Splits

_TOKEN = r"\w+|[^\w\s]"
_TERMS: dict[str, dict[str, Any]] = {
    "words": {"token_pattern": _TOKEN},
    "words and pairs": {"token_pattern": _TOKEN, "ngram_range": (1, 2), "min_df": 2},
    "characters": {"analyzer": "char_wb", "ngram_range": (2, 5), "min_df": 2},
}
_SETTINGS = list(product((1.0, 0.1, 0.3, 3.0), (None, "balanced")))
_LOGITS_PER_MARGIN = 4


def entries(splits: Splits, started: float) -> Iterator[Entry]:
    imports, marks = time.perf_counter() - started, splits.train.label_matrix(splits.labels)

    @cache
    def vectorized(terms: str) -> tuple[TfidfVectorizer, csr_array, float]:
        start, vectorizer = time.perf_counter(), TfidfVectorizer(sublinear_tf=True, **_TERMS[terms])
        vectors = csr_array(vectorizer.fit_transform(splits.train.texts))
        return vectorizer, vectors, time.perf_counter() - start

    @cache
    def trial(terms: str, cost: float, class_weight: str | None) -> Entry:
        vectorizer, vectors, seconds = vectorized(terms)
        start = time.perf_counter()
        svm = LinearSVC(C=cost, class_weight=class_weight, dual=True, tol=0.1, random_state=0)
        model = LinearModel(svm, vectors, marks, parents={}, chained=False)
        weights = np.ascontiguousarray(model.weights.T, float)
        return Entry(
            name="svm",
            predict=lambda texts: (
                _LOGITS_PER_MARGIN * (vectorizer.transform(texts) @ weights + model.bias)
            ),
            training_seconds=imports + seconds + time.perf_counter() - start,
            details={"terms": terms, "C": cost, "class_weight": class_weight},
        )

    first = most_accurate((trial(terms, *_SETTINGS[0]) for terms in _TERMS), splits)
    yield most_accurate((trial(first.details["terms"], *each) for each in _SETTINGS), splits)
