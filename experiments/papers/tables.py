"""Tables with our figure beside the paper's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from experiments.papers.experiment import Experiment
from experiments.papers.jobs import Result, Results
from experiments.papers.methods import STATISTICS, Method, Neural
from experiments.papers.runner import UNORDERED
from experiments.papers.sheets import Sheet

_TITLES = {"micro_f1": "micro-F1", "macro_f1": "macro-F1", "jaccard": "Jaccard"}


@dataclass(frozen=True)
class Line:
    """A table's row. Without a `method`, it is only quoted."""

    title: str
    paper: Sequence[float | None] = ()  # by dataset, then by metric
    method: Method | None = None
    rule: str = "test"  # or test_top_k


@dataclass(frozen=True, kw_only=True)
class ScoreTable(Experiment):
    lines: Sequence[Line]
    metrics: tuple[str, ...] = ("micro_f1",)
    flattened: bool = False  # also show the scores over the flattened matrix
    digits: int = 3
    published_on: tuple[str, ...] = ()  # the paper's datasets, which `on` leaves as they are

    def __post_init__(self) -> None:
        object.__setattr__(self, "published_on", self.published_on or self.datasets)

    def methods(self) -> list[Method]:
        return [line.method for line in self.lines if line.method]

    def sheet(self, results: Results) -> Sheet:
        places = [(dataset, metric) for dataset in self.datasets for metric in self.metrics]
        grid = [[self._value(results, line, *place) for place in places] for line in self.lines]
        values = [value for row in grid for value in row]
        columns = [
            "paper",
            *["flattened"] * self.flattened,
            "ours",
            *["spread"] * (len(places) == 1),
        ]
        columns += ["difference"] * any("difference" in value for value in values)
        header = [f"{self._place(*place)} {name}".strip() for place in places for name in columns]
        rows = [
            [line.title, *(self._shown(value, name, columns) for value in row for name in columns)]
            for line, row in zip(self.lines, grid, strict=True)
        ]
        notes = ["The paper's figures are quoted; ours are of the test split."]
        if seeds := {len(value.get("seeds", ())) for value in values} - {0, 1}:
            counts = " or ".join(map(str, sorted(seeds)))
            notes.append(
                f"With ±, ours is the mean and the standard deviation over {counts} seeds."
            )
        if "difference" not in columns and not self.flattened:
            notes.append("No difference is shown: that takes the paper's data at full scale.")
        return self._sheet(results, notes, header=["method", *header], rows=rows, values=values)

    def _place(self, dataset: str, metric: str) -> str:
        named = [dataset] * (len(self.datasets) > 1)
        return " ".join(named + [_TITLES.get(metric, metric)] * (len(self.metrics) > 1))

    def _value(self, results: Results, line: Line, dataset: str, metric: str) -> dict[str, Any]:
        places = [(name, kind) for name in self.published_on for kind in self.metrics]
        paper = dict(zip(places, line.paper, strict=False)).get((dataset, metric))
        value: dict[str, Any] = {"method": line.title, "dataset": dataset, "metric": metric}
        value["paper"] = paper
        if not line.method:
            return value | {"absent": "quoted only"}
        if not (found := results.of(cell := self.cell(line.method, dataset))):
            return value | {"absent": results.why_none(cell)}
        seeds = [result[line.rule][metric] for result in found]
        value |= {"ours": np.mean(seeds), "seeds": seeds, "partial": found[0]["origin"]["partial"]}
        if len(seeds) > 1:
            value["spread"] = np.std(seeds, ddof=1)
        if self.flattened:
            value["flattened"] = np.mean(
                [result[line.rule]["flattened"][metric] for result in found]
            )
        elif paper is not None and _is_comparable(results, line.method, found[0]):
            value["difference"] = np.mean(seeds) - paper
        return value

    def _shown(self, value: dict[str, Any], column: str, columns: list[str]) -> str:
        if value.get(column) is None:
            once = column == "ours" and value["metric"] == self.metrics[0]
            return value["absent"] if once else ""
        if column == "paper":
            quoted = [f"{figure:g}" for line in self.lines for figure in filter(None, line.paper)]
            return f"{value[column]:g}".ljust(max(map(len, quoted)), "0")
        text = {"spread": "± {:.{}f}", "difference": "{:+.{}f}"}.get(column, "{:.{}f}")
        inline = column == "ours" and "spread" in value and "spread" not in columns
        spread = f" ± {value['spread']:.{self.digits}f}" if inline else ""
        return text.format(value[column], self.digits) + spread


def _is_comparable(results: Results, method: Method, result: Result) -> bool:
    handicapped = isinstance(method, Neural) and result["origin"]["text_form"] in UNORDERED
    return not (results.scale.caps or result["origin"]["partial"] or handicapped)


@dataclass(frozen=True, kw_only=True)
class CorpusTable(Experiment):
    """Counts of whole corpora."""

    counts: tuple[str, ...]
    paper: Mapping[str, Sequence[float | None]] = field(default_factory=dict)

    def methods(self) -> list[Method]:
        return [STATISTICS]

    def sheet(self, results: Results) -> Sheet:
        rows, values = [], []
        for dataset in self.datasets:
            found = results.of(cell := self.cell(STATISTICS, dataset))
            ours = [found[0]["statistics"][name] for name in self.counts] if found else []
            for source, counts in {"paper": self.paper.get(dataset, []), "ours": ours}.items():
                named = dict(zip(self.counts, counts, strict=False))
                values.append({"dataset": dataset, "source": source, **named})
                rows.append([dataset, source, *(_count(named.get(name)) for name in self.counts)])
            if not found:
                rows[-1][2] = results.why_none(cell)
        return self._sheet(results, header=["dataset", "", *self.counts], rows=rows, values=values)


def _count(value: float | None) -> str:
    return "" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.2f}"
