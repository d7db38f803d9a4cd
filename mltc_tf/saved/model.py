"""A trained model, ready to label texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from mltc_tf.corpus.corpus import Corpus, Row, SourceForm
from mltc_tf.decisions.metrics import score_corpus
from mltc_tf.decisions.rule import DecisionRule
from mltc_tf.encoder.features import Features
from mltc_tf.network import Network
from mltc_tf.options import TrainOptions

_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Scored:
    corpus: Corpus
    scores: np.ndarray
    metrics: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    architecture: str
    options: TrainOptions
    labels: list[str]
    network: Network
    rule: DecisionRule
    source: SourceForm = field(default_factory=SourceForm)

    def features(self, texts: Sequence[str]) -> Features:
        """Without the cache: nothing is rounded to float16, and no text leaves a trace on disk."""
        return Features(self.network.encoder.tokenizer.tokenize(texts).token_ids)

    def scores(self, features: Features) -> np.ndarray:
        """Texts x labels, from 0 to 1."""
        logits = self.network.logits(features)
        return self.rule.scores(logits, self.network.head.probabilities).numpy()

    def evaluate(self, corpus: Corpus, features: Features | None = None) -> Scored:
        scores = self.scores(features or self.features(corpus.texts))
        return Scored(corpus, scores, score_corpus(corpus, self.rule(scores), self.labels))

    def predict(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        """One prediction per row, in order. Only a few rows are in memory at a time."""
        tokenizer, remaining = self.network.encoder.tokenizer, iter(rows)
        truncated = texts = 0
        while chunk := list(islice(remaining, _ROWS_AT_ONCE)):
            tokenized = tokenizer.tokenize([row.text for row in chunk])
            truncated, texts = truncated + tokenized.truncated, texts + len(chunk)
            yield from self.predictions(chunk, self.scores(Features(tokenized.token_ids)))
        tokenizer.report_cuts(truncated, texts, "input")

    def predictions(self, rows: Sequence[Row], scores: np.ndarray) -> Iterator[dict[str, Any]]:
        for row, row_scores, chosen in zip(rows, scores, self.rule(scores), strict=True):
            ranked = sorted(np.flatnonzero(chosen), key=row_scores.__getitem__, reverse=True)
            rounded = row_scores.astype(float).round(6).tolist()
            yield {
                "id": row.id,
                "labels": [self.labels[index] for index in ranked],
                "scores": dict(zip(self.labels, rounded, strict=True)),
            }
