"""From logits to scores, and from scores to labels."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mltc_tf.decisions.calibration import fit_calibration
from mltc_tf.decisions.thresholds import thresholds_for_precision, tune_thresholds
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
    options: TrainOptions, gold: np.ndarray, logits: np.ndarray, uncalibrated: Probabilities
) -> DecisionRule:
    """`gold` and `logits` are of validation data."""
    rule = DecisionRule(thresholds=[options.threshold] * gold.shape[1], top_k=options.top_k)
    if options.calibrate:
        slope, offsets = fit_calibration(gold, logits)
        rule = dataclasses.replace(rule, slope=slope, offsets=offsets.tolist())
    scores = rule.scores(logits, uncalibrated).numpy()
    if options.min_precision:
        thresholds = thresholds_for_precision(gold, scores, options.min_precision)
    elif not options.threshold:
        thresholds = tune_thresholds(gold, scores, options.threshold_target)
    else:
        return rule
    return dataclasses.replace(rule, thresholds=thresholds.tolist())
