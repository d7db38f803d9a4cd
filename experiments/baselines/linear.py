"""One linear classifier per label over TF-IDF: flat, in a chain, or down a hierarchy."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.decisions.metrics import score_corpus
from mltc_tf.files.disk_list import chunks
from mltc_tf.limits import ROWS_AT_ONCE


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Of the `costs` and `class_weights`, the pair with the best validation micro-F1 is kept."""

    logistic: bool = False
    costs: tuple[float, ...] = (1.0,)
    class_weights: tuple[str | None, ...] = (None,)
    chained: bool = False  # each label also sees the answers for the commoner ones
    hierarchical: bool = False  # each label learns from, and is asked about, its parent's texts


class LinearModel:
    def __init__(
        self,
        classifier: Any,
        vectors: csr_array,
        marks: csr_array,
        parents: Mapping[int, int],
        chained: bool,
    ) -> None:
        labels, width, columns = marks.shape[1], vectors.shape[1], marks.tocsc()
        self.parents = parents
        by_frequency = np.argsort(-marks.sum(axis=0), kind="stable").tolist()
        self.order = sorted(by_frequency, key=self._depth)
        self.weights = np.zeros((labels, width), np.float32)
        self.links, self.bias = np.zeros((labels, labels)), np.zeros(labels)
        for place, label in enumerate(self.order):
            earlier = self.order[:place] if chained else []
            inputs = hstack([vectors, columns[:, earlier]], format="csr") if earlier else vectors
            target = columns[:, [label]].toarray().ravel()
            if label in parents:
                rows = columns[:, [parents[label]]].indices
                inputs, target = inputs[rows], target[rows]
            if len(set(target)) < 2:
                self.bias[label] = 1 if target.any() else -1
                continue
            inputs.indices, inputs.indptr = np.int32(inputs.indices), np.int32(inputs.indptr)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                classifier.fit(inputs, target)
            self.weights[label], self.links[label, earlier] = np.split(classifier.coef_[0], [width])
            self.bias[label] = classifier.intercept_[0]

    def _depth(self, label: int) -> int:
        return 1 + self._depth(self.parents[label]) if label in self.parents else 0

    def decide(self, vectors: csr_array) -> csr_array:
        margins = vectors @ self.weights.T + self.bias
        chosen = np.zeros(margins.shape, bool)
        for label in self.order:
            allowed = chosen[:, self.parents[label]] if label in self.parents else True
            chosen[:, label] = allowed & (margins[:, label] + chosen @ self.links[label] > 0)
        return csr_array(chosen)


def fit_linear(
    recipe: Recipe, splits: Splits, labels: Sequence[str]
) -> tuple[dict[str, csr_array], dict[str, Any]]:
    """The labels predicted for the validation and test rows, and the setting that was chosen."""
    assert splits.validation and splits.test
    words = TfidfVectorizer(sublinear_tf=True, token_pattern=r"\w+")
    vectors = csr_array(words.fit_transform(iter(splits.train.texts)))
    marks, column = splits.train.label_matrix(labels), {x: n for n, x in enumerate(labels)}
    pairs = splits.parents.items() if recipe.hierarchical else ()
    parents = {column[a]: column[b] for a, b in pairs if a in column and b in column}

    def predict(model: LinearModel, corpus: Corpus) -> csr_array:
        parts = chunks(corpus.texts, ROWS_AT_ONCE)
        return vstack([model.decide(words.transform(part)) for part in parts], format="csr")

    def trial(cost: float, class_weight: str | None) -> tuple[float, LinearModel, dict[str, Any]]:
        assert splits.validation
        setting = {"C": cost, "class_weight": class_weight}
        classifier = (
            LogisticRegression(solver="liblinear", dual=True, random_state=0, **setting)
            if recipe.logistic
            else LinearSVC(random_state=0, **setting)
        )
        model = LinearModel(classifier, vectors, marks, parents, recipe.chained)
        found = score_corpus(splits.validation, predict(model, splits.validation), labels)
        return found["micro_f1"], model, setting

    trials = (trial(*setting) for setting in product(recipe.costs, recipe.class_weights))
    _, best, chosen = max(trials, key=lambda found: found[0])
    return {
        "validation": predict(best, splits.validation),
        "test": predict(best, splits.test),
    }, chosen
