"""An evaluation as an HTML page, with the rows that are worth a second look."""

import heapq
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.decisions.metrics import HEADLINE
from mltc_tf.pages import render

if TYPE_CHECKING:
    from mltc_tf.saved.model import Scored, TrainedModel

_ROWS_SHOWN = 25


class _Dispute(NamedTuple):
    label: int
    is_gold: bool
    score: float

    @property
    def error(self) -> float:
        return abs(self.is_gold - self.score)


def report_page(name: str, model: "TrainedModel", scored: "Scored") -> str:
    """The worst errors have the most wrong labels, weighted by how far off each score is.

    A row is likely to be mislabelled where the model is surest of one disagreement, allowing for
    how often the model itself is wrong about that label.
    """
    gold = scored.corpus.label_matrix(model.labels)
    disputes = csr_array(gold != scored.predicted)
    per_label = [scored.metrics["per_label"][label] for label in model.labels]
    precision, recall = (np.array([m[key] for m in per_label]) for key in ("precision", "recall"))

    def disputed(row: int) -> list[_Dispute]:
        labels = disputes.indices[disputes.indptr[row] : disputes.indptr[row + 1]]
        given = gold.indices[gold.indptr[row] : gold.indptr[row + 1]]
        scores = scored.scores[row][labels].tolist()
        found = (_Dispute(j, j in given, s) for j, s in zip(labels, scores, strict=True))
        return sorted(found, key=lambda dispute: -dispute.error)

    def doubt(row: int) -> float:
        return max(d.error * (recall if d.is_gold else precision)[d.label] for d in disputed(row))

    def worst(badness: Callable[[int], float]) -> list[dict[str, Any]]:
        wrong: list[int] = np.flatnonzero(np.diff(disputes.indptr)).tolist()
        rows = heapq.nlargest(_ROWS_SHOWN, wrong, key=badness)
        return [
            {
                "row": scored.corpus.rows[row],
                "disputed": [(model.labels[label], *rest) for label, *rest in disputed(row)],
            }
            for row in rows
            if badness(row) > 0
        ]

    return render(
        "report.html",
        name=name,
        metrics=scored.metrics,
        headline=HEADLINE,
        errors=worst(lambda row: sum(dispute.error for dispute in disputed(row))),
        doubtful=worst(doubt),
    )
