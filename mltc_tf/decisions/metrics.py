"""Scores of predicted labels against gold ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from mltc_tf.corpus.corpus import Corpus

HEADLINE = ("micro_f1", "macro_f1", "micro_precision", "micro_recall", "jaccard", "hamming_loss")


def score(gold: Any, predicted: Any, names: Sequence[str]) -> dict[str, Any]:
    """Overall and per-label metrics of two 0/1 matrices, texts x labels, dense or sparse.

    They equal scikit-learn's. A ratio of 0 to 0 is 0, except that a text with no gold and no
    predicted label has a Jaccard index of 1, since it is exactly right.
    """
    gold, predicted = csr_array(gold, dtype=np.int64), csr_array(predicted, dtype=np.int64)
    both = gold * predicted
    texts, labels = gold.shape
    counts = np.array([m.sum(axis=0) for m in (both, gold, predicted)])
    per_label, micro = _from_counts(counts, texts), _from_counts(counts.sum(1), texts * labels)
    union = (gold + predicted - both).sum(axis=1)
    averaged = ("f1", "precision", "recall")
    return {
        "rows": texts,
        **{f"micro_{name}": float(micro[name]) for name in averaged},
        **{f"macro_{name}": float(per_label[name].mean()) for name in averaged},
        "jaccard": float(np.where(union, _ratio(both.sum(axis=1), union), 1).mean()),
        "hamming_loss": float(micro["hamming_loss"]),
        "per_label": {
            name: {key: values[index].item() for key, values in per_label.items()}
            for index, name in enumerate(names)
        },
    }


def score_corpus(corpus: Corpus, predicted: Any, names: Sequence[str]) -> dict[str, Any]:
    """As `score`. Gold labels that the model lacks count as missed, and are listed."""
    unseen = sorted(corpus.label_counts().keys() - set(names))
    widened = hstack([csr_array(predicted), csr_array((len(corpus), len(unseen)), dtype=bool)])
    every = [*names, *unseen]
    return score(corpus.label_matrix(every), widened, every) | {"unseen_labels": unseen}


def _from_counts(counts: np.ndarray, decisions: int) -> dict[str, Any]:
    hits, gold, predicted = counts
    return {
        "f1": _ratio(2 * hits, gold + predicted),
        "precision": _ratio(hits, predicted),
        "recall": _ratio(hits, gold),
        "jaccard": _ratio(hits, gold + predicted - hits),
        "hamming_loss": (gold + predicted - 2 * hits) / decisions,
        "support": gold,
    }


def _ratio(part: Any, whole: Any) -> Any:
    return part / np.maximum(whole, 1)
