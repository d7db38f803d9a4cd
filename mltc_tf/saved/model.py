"""A trained model, ready to label texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from mltc_tf.corpus.corpus import Row
from mltc_tf.decisions.rule import DecisionRule
from mltc_tf.encoder.features import Features
from mltc_tf.network import Network
from mltc_tf.options import TrainOptions

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    architecture: str
    options: TrainOptions
    labels: list[str]
    network: Network
    rule: DecisionRule

    def features(self, texts: Sequence[str]) -> Features:
        """Without the cache: nothing is rounded to float16, and no text leaves a trace on disk."""
        return Features(self.network.encoder.tokenizer.tokenize(texts).token_ids)

    def scores(self, features: Features) -> np.ndarray:
        """Texts x labels, from 0 to 1."""
        return self.network.head.probabilities(self.network.logits(features)).numpy()

    def predict(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        """One prediction per row, in order. Only a few rows are in memory at a time."""
        remaining = iter(rows)
        while chunk := list(islice(remaining, _ROWS_AT_ONCE)):
            scores = self.scores(self.features([row.text for row in chunk]))
            yield from self.predictions(chunk, scores)

    def predictions(self, rows: Sequence[Row], scores: np.ndarray) -> Iterator[dict[str, Any]]:
        for row, row_scores, chosen in zip(rows, scores, self.rule(scores), strict=True):
            ranked = sorted(np.flatnonzero(chosen), key=row_scores.__getitem__, reverse=True)
            rounded = row_scores.astype(float).round(6).tolist()
            yield {
                "id": row.id,
                "labels": [self.labels[index] for index in ranked],
                "scores": dict(zip(self.labels, rounded, strict=True)),
            }
