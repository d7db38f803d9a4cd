"""What a contestant hands in."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mltc_tf.corpus.corpus import Splits
from mltc_tf.decisions.thresholds import best_threshold

Predictor = Callable[[Sequence[str]], np.ndarray]  # texts x labels


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    predict: Predictor  # gives logits, on which our decision rule is then fitted
    decides: bool = False  # `predict` gives 0 and 1 instead
    training_seconds: float | None  # with imports, and without any search for settings
    details: dict[str, Any] = field(default_factory=dict)


def seconds_of(work: Callable[..., Any], *arguments: Any) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def validation_f1(logits: np.ndarray, splits: Splits) -> float:
    """Micro-F1 at the best shared threshold. The peers' settings are chosen by it."""
    assert splits.validation
    gold = splits.validation.label_matrix(splits.labels).toarray()
    shifted = 1 + logits - logits.min()  # thresholds are sought above 0
    chosen = shifted > best_threshold(gold.ravel(), shifted.ravel())
    return float(2 * (gold * chosen).sum() / (gold.sum() + chosen.sum()))


def most_accurate(entries: Iterable[Entry], splits: Splits) -> Entry:
    assert splits.validation
    texts = list(splits.validation.texts)
    return max(entries, key=lambda entry: validation_f1(entry.predict(texts), splits))


def one_text_ms(predict: Callable[[Sequence[str]], Any], texts: Sequence[str]) -> float:
    """The median, warm, over the first 100 characters of some texts."""
    return 1000 * float(np.median([seconds_of(predict, [text[:100]]) for text in texts[:60]]))
