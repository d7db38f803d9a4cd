"""How labels relate to each other."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array


def cosines(vectors: np.ndarray) -> np.ndarray:
    """Between rows; 0 for a row of zeros."""
    return _units(vectors) @ _units(vectors).T


def centred_units(vectors: np.ndarray) -> np.ndarray:
    """Label vectors share most of their direction. This leaves what sets each apart."""
    return _units(vectors - vectors.mean(axis=0) if len(vectors) > 1 else vectors)


def _units(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def pearson(marks: Any) -> np.ndarray:
    """Between the columns of a dense or sparse 0/1 matrix; 0 for a label that never varies."""
    marks = csr_array(marks, dtype=float)
    counts = marks.sum(axis=0)
    covariance = (marks.T @ marks).toarray() - np.outer(counts, counts) / marks.shape[0]
    spread = np.sqrt(np.maximum(covariance.diagonal(), 1e-12))
    return covariance / np.outer(spread, spread)


def label_analysis(gold: Any, predicted: Any, label_vectors: np.ndarray) -> dict[str, np.ndarray]:
    """Section 5.3 of the HGCN paper."""
    return {
        "correlation of gold labels": pearson(gold),
        "correlation of predictions": pearson(predicted),
        "cosine of label nodes": cosines(label_vectors),
    }
