"""How labels relate to each other."""

import numpy as np


def cosines(vectors: np.ndarray) -> np.ndarray:
    """Between rows; 0 for a row of zeros."""
    return _units(vectors) @ _units(vectors).T


def centred_units(vectors: np.ndarray) -> np.ndarray:
    """Label vectors share most of their direction. This leaves what sets each apart."""
    return _units(vectors - vectors.mean(axis=0) if len(vectors) > 1 else vectors)


def _units(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def pearson(marks: np.ndarray) -> np.ndarray:
    """Between the columns of a 0/1 matrix; 0 for a label that never varies."""
    return cosines((marks - marks.mean(axis=0)).T)


def label_analysis(
    gold: np.ndarray, predicted: np.ndarray, label_vectors: np.ndarray
) -> dict[str, np.ndarray]:
    """Section 5.3 of the HGCN paper."""
    return {
        "correlation of gold labels": pearson(gold),
        "correlation of predictions": pearson(predicted),
        "cosine of label nodes": cosines(label_vectors),
    }
