"""Metrics and predictions as text for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any

from mltc_tf.decisions.metrics import HEADLINE


def summary_table(metrics_by_split: Mapping[str, Mapping[str, Any]]) -> str:
    rows = [
        [name, m["rows"], *(m[key] for key in HEADLINE)] for name, m in metrics_by_split.items()
    ]
    return table(["", "rows", *HEADLINE], rows)


def per_label_table(metrics: Mapping[str, Any]) -> str:
    keys = ("support", "precision", "recall", "f1")
    rows = [
        [name + " (never in training)" * (name in metrics["unseen_labels"]), *map(m.get, keys)]
        for name, m in sorted(metrics["per_label"].items(), key=lambda item: -item[1]["support"])
    ]
    return table(["label", *keys], rows)


def table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """The first column is aligned left and the others right."""
    cells = [[_cell(value) for value in row] for row in [header, *rows]]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]) for row in cells
    )


def printable(text: str) -> str:
    """On one line, and without the control characters that would command a terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _cell(value: Any) -> str:
    return f"{value:.4f}" if isinstance(value, float) else printable(str(value))
