"""An evaluation as an HTML page, with the rows that are worth a second look."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mltc_tf.decisions.metrics import HEADLINE
from mltc_tf.pages import render

if TYPE_CHECKING:
    from mltc_tf.saved.model import Scored, TrainedModel

_ROWS_SHOWN = 25


def report_page(name: str, model: "TrainedModel", scored: "Scored") -> str:
    """The worst errors have the most wrong labels, weighted by how far off each score is.

    A row is likely to be mislabelled where the model is surest of one disagreement, allowing for
    how often the model itself is wrong about that label.
    """
    gold = scored.corpus.label_matrix(model.labels).toarray().astype(bool)
    chosen = model.rule(scored.scores)
    wrong = (gold != chosen) * np.abs(gold - scored.scores)
    per_label = [scored.metrics["per_label"][label] for label in model.labels]
    precision, recall = (np.array([m[key] for m in per_label]) for key in ("precision", "recall"))
    doubt = wrong * np.where(chosen, precision, recall)

    def worst(badness: np.ndarray) -> list[dict[str, Any]]:
        rows = [i for i in np.argsort(-badness, kind="stable")[:_ROWS_SHOWN] if badness[i] > 0]
        return [
            {
                "row": scored.corpus.rows[i],
                "disputed": [
                    (model.labels[j], bool(gold[i, j]), float(scored.scores[i, j]))
                    for j in np.argsort(-wrong[i])
                    if gold[i, j] != chosen[i, j]
                ],
            }
            for i in rows
        ]

    return render(
        "report.html",
        name=name,
        metrics=scored.metrics,
        headline=HEADLINE,
        errors=worst(wrong.sum(axis=1)),
        doubtful=worst(doubt.max(axis=1)),
    )
