"""Which labels a text gets, given its scores."""

from dataclasses import dataclass

import numpy as np

from mltc_tf.decisions.thresholds import tune_thresholds
from mltc_tf.options import TrainOptions


@dataclass(frozen=True, kw_only=True)
class DecisionRule:
    thresholds: list[float]

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return scores >= np.array(self.thresholds)


def choose_rule(options: TrainOptions, gold: np.ndarray, scores: np.ndarray) -> DecisionRule:
    """`gold` and `scores` are of validation data."""
    if options.threshold:
        return DecisionRule(thresholds=[options.threshold] * gold.shape[1])
    return DecisionRule(thresholds=tune_thresholds(gold, scores).tolist())
