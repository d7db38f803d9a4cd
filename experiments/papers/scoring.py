"""What a result keeps of a method's answers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.decisions.metrics import HEADLINE, score_corpus

TEST_BLOCKS = 20
_MOST_LABELS_COUNTED = 5


def scores(corpus: Corpus, predicted: csr_array, labels: Sequence[str]) -> dict[str, Any]:
    """`blocks` has micro-F1's numerator and denominator for every 20th row, for its interval."""
    metrics = score_corpus(corpus, predicted, labels)
    hits = 2 * (corpus.label_matrix(labels) * predicted).sum(axis=1)
    sizes = predicted.sum(axis=1) + np.fromiter(map(len, corpus.label_sets), int)
    block = np.arange(len(corpus)) % TEST_BLOCKS
    cells = len(corpus) * len(metrics["per_label"])
    return {
        **{name: metrics[name] for name in HEADLINE},
        "flattened": flattened(int(hits.sum()) // 2, int((sizes - hits).sum()), cells),
        "blocks": [np.bincount(block, x, TEST_BLOCKS).astype(int).tolist() for x in (hits, sizes)],
    }


def flattened(hits: int, errors: int, cells: int) -> dict[str, float]:
    """Every text-label cell is one example, and 0 and 1 are its two classes."""
    class_f1 = [2 * right / max(2 * right + errors, 1) for right in (hits, cells - hits - errors)]
    return {
        "micro_f1": 1 - errors / cells,
        "macro_f1": sum(class_f1) / 2,
        "jaccard": (cells - errors) / (cells + errors),
    }


def statistics(splits: Splits) -> dict[str, Any]:
    parts = {"train": splits.train, "dev": splits.validation, "test": splits.test}
    present = list(filter(None, parts.values()))
    sizes = [len(labels) for part in present for labels in part.label_sets]
    words = [len(text.split()) for part in present for text in part.texts]
    spread = Counter(min(size, _MOST_LABELS_COUNTED) for size in sizes)
    return {
        **{name: part and len(part) for name, part in parts.items()},
        "labels": len(set().union(*(part.label_counts() for part in present))),
        "labels a row": float(np.mean(sizes)),
        "most words": max(words),
        "median words": int(np.median(words)),
        "mean words": float(np.mean(words)),
        **{f"rows with {size}": spread[size] for size in range(_MOST_LABELS_COUNTED)},
        f"rows with {_MOST_LABELS_COUNTED} or more": spread[_MOST_LABELS_COUNTED],
    }
