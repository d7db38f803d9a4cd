"""A trained model, ready to label texts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from mltc_tf.corpus.corpus import Corpus, Row, SourceForm
from mltc_tf.decisions.metrics import score_corpus
from mltc_tf.decisions.rule import DecisionRule
from mltc_tf.encoder.features import Features
from mltc_tf.files.disk_list import chunks, on_disk
from mltc_tf.lexical.lexicon import Lexicon
from mltc_tf.limits import ROWS_AT_ONCE
from mltc_tf.network import Network
from mltc_tf.options import TrainOptions


@dataclass(frozen=True)
class Scored:
    corpus: Corpus
    scores: Sequence[np.ndarray]  # a row for each text, on disk
    predicted: csr_array
    metrics: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class TrainedModel:
    architecture: str
    options: TrainOptions
    labels: list[str]
    network: Network
    lexicon: Lexicon | None = None
    rule: DecisionRule
    source: SourceForm = field(default_factory=SourceForm)

    def features(self, texts: Sequence[str]) -> Features:
        """Without the cache: nothing is rounded to float16, and no text leaves a trace on disk."""
        return Features.of(self.network.encoder.tokenizer.tokenize(texts).token_ids, texts)

    def logits(self, features: Features) -> np.ndarray:
        lexical = self.lexicon.logits(features.texts) if self.lexicon else None
        return self.rule.blend(self.network.logits(features, self._label_side), lexical)

    @cached_property
    def _label_side(self) -> dict[str, Any]:
        return self.network.label_side()

    def scores(self, features: Features) -> np.ndarray:
        """Texts x labels, from 0 to 1."""
        return self.rule.scores(self.logits(features), self.network.head.probabilities).numpy()

    def evaluate(self, corpus: Corpus, features: Features | None = None) -> Scored:
        decisions = []

        def score_rows() -> Iterator[np.ndarray]:
            for rows in map(np.array, chunks(range(len(corpus)), ROWS_AT_ONCE)):
                some = features.take(rows) if features else self.features(corpus.take(rows).texts)
                decisions.append(csr_array(self.rule(scores := self.scores(some))))
                yield from scores

        scores, predicted = on_disk(score_rows()), vstack(decisions, format="csr")
        return Scored(corpus, scores, predicted, score_corpus(corpus, predicted, self.labels))

    def predict(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        """One prediction per row, in order. Only a few rows are in memory at a time."""
        tokenizer = self.network.encoder.tokenizer
        truncated = texts = 0
        for chunk in chunks(rows, ROWS_AT_ONCE):
            tokenized = tokenizer.tokenize(some := [row.text for row in chunk])
            truncated, texts = truncated + tokenized.truncated, texts + len(chunk)
            yield from self.predictions(chunk, self.scores(Features.of(tokenized.token_ids, some)))
        tokenizer.report_cuts(truncated, texts, "input")

    def predictions(self, rows: Sequence[Row], scores: Any) -> Iterator[dict[str, Any]]:
        parts = (self.rule(np.array(part)) for part in chunks(scores, ROWS_AT_ONCE))
        for row, row_scores, chosen in zip(rows, scores, chain.from_iterable(parts), strict=True):
            ranked = sorted(np.flatnonzero(chosen), key=row_scores.__getitem__, reverse=True)
            rounded = row_scores.astype(float).round(6).tolist()
            yield {
                "id": row.id,
                "labels": [self.labels[index] for index in ranked],
                "scores": dict(zip(self.labels, rounded, strict=True)),
            }
