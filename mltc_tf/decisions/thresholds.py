"""Thresholds chosen on validation data. `gold` and `scores` are texts x labels."""

import numpy as np

NEVER = 2.0  # above every score
# A label's own best threshold is noisy, so it counts for half at this many validation examples.
_HALF_TRUST_SUPPORT = 20
_LEAST_SUPPORT = 5
_OWN_SHARE = {"micro_f1": 0.0, "balanced": 0.5, "macro_f1": 0.75}


def expected_thresholds(probabilities: np.ndarray, target: str = "balanced") -> np.ndarray:
    """For calibrated scores, the best threshold is half of the best F1 (Lipton et al. 2014).

    That F1 is the one that the scores themselves expect, which is far steadier on few rows than
    a measured one. The threshold of all labels together is moved towards each label's own.
    """
    shared, own = _expected_f1(probabilities.ravel()), _expected_f1(probabilities)
    return (shared + _OWN_SHARE[target] * (own - shared)) / 2


def _expected_f1(probabilities: np.ndarray) -> np.ndarray:
    """At the best cut of the first axis."""
    hits = np.cumsum(-np.sort(-probabilities, axis=0), axis=0, dtype=float).T
    chosen = np.arange(1, len(probabilities) + 1)
    return (2 * hits / (chosen + hits[..., -1:])).max(axis=-1)


def tune_thresholds(gold: np.ndarray, scores: np.ndarray, target: str = "balanced") -> np.ndarray:
    """One shared threshold, moved towards each label's own best where its support allows.

    Micro-F1 is served by the shared one alone, and macro-F1 by a lower one.
    """
    if target == "macro_f1":
        shared = _best_for_macro_f1(gold, scores)
    else:
        shared = best_threshold(gold.ravel(), scores.ravel())
    thresholds = np.full(gold.shape[1], shared)
    if target == "micro_f1":
        return thresholds
    support = gold.sum(axis=0)
    for label in np.flatnonzero(support >= _LEAST_SUPPORT):
        trust = support[label] / (support[label] + _HALF_TRUST_SUPPORT)
        own = best_threshold(gold[:, label], scores[:, label])
        thresholds[label] = trust * own + (1 - trust) * shared
    return thresholds


def thresholds_for_precision(gold: np.ndarray, scores: np.ndarray, wanted: float) -> np.ndarray:
    """The most recall at that precision: per label, and for the rare labels taken together."""
    rare = gold.sum(axis=0) < _LEAST_SUPPORT
    thresholds = np.full(gold.shape[1], NEVER)
    for labels in [np.flatnonzero(rare), *np.flatnonzero(~rare)]:
        cuts, hits, chosen = _cuts(gold[:, labels].ravel(), scores[:, labels].ravel())
        if (enough := hits >= wanted * chosen).any():
            thresholds[labels] = cuts[np.argmax(np.where(enough, hits, -1))]
    return thresholds


def best_threshold(gold: np.ndarray, scores: np.ndarray) -> float:
    """The cut of a flat list of scores with the highest F1."""
    if not gold.any():
        return 0.5
    cuts, hits, chosen = _cuts(gold, scores)
    return float(cuts[np.argmax(hits / (chosen + gold.sum()))])


def _cuts(gold: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each point halfway between two different scores, with the hits and the rows above it."""
    order = np.argsort(-scores)
    ranked = np.append(scores[order].astype(float), 0)
    last = np.flatnonzero(np.diff(ranked, append=-1)[:-1] < 0)
    return (
        (ranked[last] + ranked[last + 1]) / 2,
        np.cumsum(gold[order], dtype=float)[last],
        last + 1,
    )


def _best_for_macro_f1(gold: np.ndarray, scores: np.ndarray) -> float:
    def summed_f1(threshold: float) -> float:
        chosen = scores >= threshold
        return ((chosen * gold).sum(0) / np.maximum(chosen.sum(0) + gold.sum(0), 1)).sum()

    return float(max(np.geomspace(0.9, 0.005, 50), key=summed_f1))
