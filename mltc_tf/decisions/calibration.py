"""Platt scaling, so that of the labels scored 0.8 about 80% apply."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

# Penalties that keep a small or perfectly separated validation set from moving the scores far.
_SLOPE_PENALTY, _SHARE_PENALTY, _SHIFT_PENALTY, _LABEL_PENALTY = 4.0, 4.0, 1.0, 8.0
_USUAL_LEXICAL_SHARE = 0.35


class Calibration(NamedTuple):
    slope: float
    offsets: np.ndarray
    lexical_share: float


def fit_calibration(
    gold: np.ndarray, logits: np.ndarray, lexical: np.ndarray | None = None
) -> Calibration:
    """One slope, and an offset per label that stays near the shared one unless data moves it.

    They apply to a blend of the network's and the `lexical` logits, whose shares are fitted too.
    """
    logits = logits.astype(float)
    towards_lexical = 0.0 if lexical is None else lexical - logits

    def unpacked(parameters: np.ndarray) -> Calibration:
        share = 0 if lexical is None else expit(logit(_USUAL_LEXICAL_SHARE) + parameters[1])
        offsets = parameters[2] + parameters[3:]
        return Calibration(float(np.exp(parameters[0])), offsets, float(share))

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slope, offsets, share = unpacked(parameters)
        blended = logits + share * towards_lexical
        calibrated = slope * blended + offsets
        errors = expit(calibrated) - gold
        loss = (np.logaddexp(0, calibrated) - gold * calibrated).sum()
        gradient = [
            slope * (errors * blended).sum(),
            slope * share * (1 - share) * (errors * towards_lexical).sum(),
            errors.sum(),
            *errors.sum(axis=0),
        ]
        return loss + penalties @ parameters**2 / 2, gradient + penalties * parameters

    shared = [_SLOPE_PENALTY, _SHARE_PENALTY, _SHIFT_PENALTY]
    penalties = np.array([*shared, *[_LABEL_PENALTY] * gold.shape[1]])
    start = np.zeros(len(penalties))
    return unpacked(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-6).x)
