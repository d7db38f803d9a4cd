"""Platt scaling, so that of the labels scored 0.8 about 80% apply."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

# Penalties that keep a small or perfectly separated validation set from moving the scores far.
_SLOPE_PENALTY, _SHIFT_PENALTY, _LABEL_PENALTY = 4.0, 1.0, 4.0


def fit_calibration(gold: np.ndarray, logits: np.ndarray) -> tuple[float, np.ndarray]:
    """One slope, and an offset per label that stays near the shared one unless data moves it."""
    logits = logits.astype(float)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        calibrated = np.exp(parameters[0]) * logits + parameters[1] + parameters[2:]
        errors = expit(calibrated) - gold
        loss = (np.logaddexp(0, calibrated) - gold * calibrated).sum()
        gradient = [np.exp(parameters[0]) * (errors * logits).sum(), errors.sum(), *errors.sum(0)]
        return loss + penalties @ parameters**2 / 2, gradient + penalties * parameters

    penalties = np.array([_SLOPE_PENALTY, _SHIFT_PENALTY, *[_LABEL_PENALTY] * gold.shape[1]])
    start = np.zeros(len(penalties))
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-7).x
    return float(np.exp(best[0])), best[1] + best[2:]
