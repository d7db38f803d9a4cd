"""Explanations as one HTML page, which a notebook also shows."""

import html
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mltc_tf.explain.explanation import Explanation
from mltc_tf.pages import render, write_page

if TYPE_CHECKING:
    from mltc_tf.saved.model import TrainedModel

MOST_TEXTS = 1000
_LABELS_PER_TEXT = 12
_LABELS_IN_GRAPH = 24
_TEXTS_IN_NOTEBOOK = 50


class Explanations(list[Explanation]):
    """A list of explanations that can show itself."""

    def __init__(self, explanations: Iterable[Explanation], model: "TrainedModel") -> None:
        super().__init__(explanations)
        totals = np.array([sum(text.scores[label] for text in self) for label in model.labels])
        shown = np.sort(np.argsort(-totals, kind="stable")[:_LABELS_IN_GRAPH])
        self.graph_title, among = next(iter(model.network.head.label_matrices(shown).items()))
        self.graph = _graph(among, [model.labels[index] for index in shown])

    def to_html(self, most: int | None = None) -> str:
        data = {"texts": [_text(e) for e in self[:most]], "graph": self.graph}
        return render("explanations.html", data=data, graph_title=self.graph_title)

    def save_html(self, path: str | Path) -> None:
        write_page(Path(path), self.to_html())

    def _repr_html_(self) -> str:
        page = html.escape(self.to_html(_TEXTS_IN_NOTEBOOK))
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'


def _text(explanation: Explanation) -> dict[str, Any]:
    """Cut into gaps and words here, because JavaScript counts an emoji as two characters."""
    edges = [0, *(edge for span in explanation.spans for edge in span), len(explanation.text)]
    column = {name: index for index, name in enumerate(explanation.scores)}
    return {
        "id": str(explanation.id),
        "parts": [explanation.text[start:end] for start, end in pairwise(edges)],
        "labels": [
            {
                "name": name,
                "score": explanation.scores[name],
                "predicted": name in explanation.labels,
                "weights": _rounded(explanation.weights[:, column[name]]),
                "heat": _rounded(explanation.heat[:, column[name]]),
            }
            for name in explanation.leading_labels(_LABELS_PER_TEXT)
        ],
    }


def _graph(among: np.ndarray, shown: list[str]) -> dict[str, Any]:
    """The labels that score highest on the texts, and the strongest links among them."""
    links = np.where(abs(among) >= abs(among.T), among, among.T)
    pairs = sorted(zip(*np.triu_indices(len(shown), 1), strict=True), key=lambda p: -abs(links[p]))
    return {
        "names": shown,
        "links": [[int(a), int(b), float(links[a, b])] for a, b in pairs[: 2 * len(shown)]],
    }


def _rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.4g}") for value in values]
