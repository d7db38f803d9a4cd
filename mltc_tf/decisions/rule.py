"""From logits to scores, and from scores to labels."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mltc_tf.decisions.calibration import fit_calibration
from mltc_tf.decisions.thresholds import (
    expected_thresholds,
    thresholds_for_precision,
    tune_thresholds,
)
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf

Probabilities = Callable[[tf.Tensor], tf.Tensor]


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    """In TensorFlow ops, so that an export decides exactly as `predict` does."""

    thresholds: list[float]
    top_k: int = 0  # if set, it replaces the thresholds
    slope: float = 1.0
    offsets: list[float] | None = None  # None where scores are not calibrated
    lexical_share: float = 0.0

    def blend(self, network: Any, lexical: Any) -> Any:
        """Of the two channels' logits, or of their parts. A model may have no `lexical` ones."""
        if lexical is None:
            return network
        return (1 - self.lexical_share) * network + self.lexical_share * lexical

    def scores(self, logits: tf.Tensor, uncalibrated: Probabilities) -> tf.Tensor:
        if self.offsets is None:
            return uncalibrated(logits)
        return tf.sigmoid(self.slope * logits + tf.constant(self.offsets))

    def choose(self, scores: tf.Tensor) -> tf.Tensor:
        if self.top_k:
            ranks = tf.argsort(tf.argsort(scores, direction="DESCENDING", stable=True))
            return ranks < self.top_k
        return tf.greater_equal(scores, self.thresholds)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return self.choose(scores).numpy()


def fit_rule(
    options: TrainOptions,
    gold: np.ndarray,
    logits: np.ndarray,
    uncalibrated: Probabilities,
    lexical: np.ndarray | None = None,
) -> DecisionRule:
    """`gold` and both kinds of logits are of validation data."""
    rule = DecisionRule(thresholds=[options.threshold] * gold.shape[1], top_k=options.top_k)
    if options.calibrate or lexical is not None:
        slope, offsets, share = fit_calibration(gold, logits, lexical)
        rule = dataclasses.replace(rule, lexical_share=share)
        if options.calibrate:
            rule = dataclasses.replace(rule, slope=slope, offsets=offsets.tolist())
    scores = rule.scores(rule.blend(logits, lexical), uncalibrated).numpy()
    if options.min_precision:
        thresholds = thresholds_for_precision(gold, scores, options.min_precision)
    elif options.threshold:
        return rule
    elif options.calibrate:
        thresholds = expected_thresholds(scores, options.threshold_target)
    else:
        thresholds = tune_thresholds(gold, scores, options.threshold_target)
    return dataclasses.replace(rule, thresholds=thresholds.tolist())
