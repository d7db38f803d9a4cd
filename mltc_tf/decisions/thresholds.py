"""Thresholds chosen on validation data."""

import numpy as np

# A label's own best threshold is noisy, so it counts for half at this many validation examples.
_HALF_TRUST_SUPPORT = 20
_LEAST_SUPPORT = 5


def tune_thresholds(gold: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Per label: the threshold with the best micro-F1, moved towards the label's own best."""
    shared = best_threshold(gold.ravel(), scores.ravel())
    thresholds = np.full(gold.shape[1], shared)
    support = gold.sum(axis=0)
    for label in np.flatnonzero(support >= _LEAST_SUPPORT):
        trust = support[label] / (support[label] + _HALF_TRUST_SUPPORT)
        own = best_threshold(gold[:, label], scores[:, label])
        thresholds[label] = trust * own + (1 - trust) * shared
    return thresholds


def best_threshold(gold: np.ndarray, scores: np.ndarray) -> float:
    """The cut with the highest F1, halfway between the scores on its two sides."""
    if not gold.any():
        return 0.5
    order = np.argsort(-scores)
    ranked = np.append(scores[order].astype(float), 0)
    f1 = 2 * np.cumsum(gold[order], dtype=float) / (np.arange(1, len(order) + 1) + gold.sum())
    best = np.argmax(np.where(ranked[:-1] > ranked[1:], f1, -1))  # no cut inside a tie
    return float(ranked[best : best + 2].mean())
