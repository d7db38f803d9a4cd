"""What an explanation holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, kw_only=True, repr=False)
class Explanation:
    id: str | int
    text: str
    labels: list[str]  # predicted, highest score first
    scores: dict[str, float]  # every label, in the order of the matrices' columns
    spans: list[tuple[int, int]]  # `text[start:end]` is a word that the model read
    weights: np.ndarray  # words x labels: above 0 for the label, below 0 against it
    heat: np.ndarray  # words x labels, summing to 1: the token-label map of HGCN's Figure 2

    def words(self, label: str) -> list[dict[str, Any]]:
        """Every word, the strongest evidence for `label` first."""
        weights = self.weights[:, list(self.scores).index(label)]
        ranked = sorted(zip(weights.tolist(), self.spans, strict=True), key=lambda pair: -pair[0])
        return [
            {"word": self.text[start:end], "start": start, "end": end, "weight": round(weight, 6)}
            for weight, (start, end) in ranked
        ]

    def leading_labels(self, at_least: int) -> list[str]:
        """The predicted labels, then the highest others."""
        ranked = sorted(self.scores, key=lambda name: (name not in self.labels, -self.scores[name]))
        return ranked[: max(at_least, len(self.labels))]

    def to_json(self) -> dict[str, Any]:
        words = {label: self.words(label) for label in self.leading_labels(1)}
        prediction = {"id": self.id, "labels": self.labels, "scores": self.scores}
        return prediction | {"text": self.text, "words": words}

    def __repr__(self) -> str:
        reasons = {x: [w["word"] for w in self.words(x)[:3]] for x in self.leading_labels(1)}
        return f"Explanation(labels={self.labels}, top_words={reasons})"
