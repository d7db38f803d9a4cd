"""The papers' figures, drawn from the results."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from experiments.papers.experiment import Experiment
from experiments.papers.jobs import Result, Results
from experiments.papers.methods import Method
from experiments.papers.sheets import Sheet
from experiments.papers.tables import Line
from mltc_tf.figures import drawing_style

Found = Mapping[str, list[Result]]  # by the title of a line


@dataclass(frozen=True, kw_only=True)
class Picture(Experiment):
    lines: Sequence[Line]

    def methods(self) -> list[Method]:
        return [line.method for line in self.lines if line.method]

    def draw(self, figure: Figure, found: Found) -> list[dict[str, Any]]:
        """Returns what it drew."""
        raise NotImplementedError

    def sheet(self, results: Results) -> Sheet:
        found, notes = {}, []
        for dataset in self.datasets:
            for line, method in zip(self.lines, self.methods(), strict=True):
                title = dataset if len(self.datasets) > 1 else line.title
                if runs := results.of(cell := self.cell(method, dataset)):
                    found[title] = runs
                else:
                    notes.append(f"{title}: {results.why_none(cell)}.")
        if not found:
            return self._sheet(results, notes)
        with drawing_style():
            figure, png = Figure((6.5, 3.6), layout="constrained"), io.BytesIO()
            values = self.draw(figure, found)
            figure.savefig(png, format="png", dpi=100)
        return self._sheet(results, notes, values=values, picture=png.getvalue() if values else b"")


class Bars(Picture):
    """Test micro-F1: the mean as a bar, and each seed as a dot."""

    def draw(self, figure: Figure, found: Found) -> list[dict[str, Any]]:
        axes = figure.subplots()
        seeds = {title: [run["test"]["micro_f1"] for run in runs] for title, runs in found.items()}
        for title, values in seeds.items():
            axes.bar_label(axes.bar(title, np.mean(values)), fmt="%.3f", padding=10)
            axes.plot([title] * len(values), values, "k.")
        axes.set(ylabel="test micro-F1 (a dot for each seed)", ylim=(0, 1))
        return [{"method": title, "seeds": values} for title, values in seeds.items()]


class Curves(Picture):
    """Validation micro-F1 by epoch, as far as every seed went."""

    def draw(self, figure: Figure, found: Found) -> list[dict[str, Any]]:
        axes, values = figure.subplots(), []
        for title, runs in found.items():
            curves = np.array(
                list(zip(*(run["curves"]["val_micro_f1"] for run in runs), strict=False))
            )
            epochs = 1 + np.arange(len(curves))
            axes.plot(epochs, curves.mean(axis=1), ".-", label=title)
            axes.fill_between(epochs, curves.min(axis=1), curves.max(axis=1), alpha=0.2)
            values.append({"method": title, "by_epoch_and_seed": curves.tolist()})
        axes.set(xlabel="epoch", ylabel="validation micro-F1 (mean and range of the seeds)")
        axes.legend()
        return values


class TokenWeights(Picture):
    def draw(self, figure: Figure, found: Found) -> list[dict[str, Any]]:
        shown = {title: runs[0] for title, runs in found.items() if "example" in runs[0]}
        for number, (title, run) in enumerate(shown.items(), 1):
            axes = figure.add_subplot(1, len(shown), number)
            _heat_map(
                axes, title, run["example"]["heat"], run["example"]["words"], run["shown_labels"]
            )
        return [{"panel": title, **run["example"]} for title, run in shown.items()]


@dataclass(frozen=True, kw_only=True)
class LabelMaps(Picture):
    panels: Sequence[tuple[str, str]]  # a line's title, and which of its matrices
    names: Mapping[str, str] = field(default_factory=dict)

    def draw(self, figure: Figure, found: Found) -> list[dict[str, Any]]:
        panels = [(title, kind) for title, kind in self.panels if title in found]
        rows, values = (len(panels) + 1) // 2, []
        figure.set_size_inches(9.5, 4 * rows)
        for number, (title, kind) in enumerate(panels, 1):
            run, axes = found[title][0], figure.add_subplot(rows, 2, number)
            labels = [self.names.get(label, label) for label in run["shown_labels"]]
            heading = kind if "gold" in kind else f"{title}: {kind}"
            _heat_map(
                axes, heading, run["matrices"][kind], labels, labels, cmap="RdBu_r", vmin=-1, vmax=1
            )
            values.append({"panel": heading, "labels": labels, "matrix": run["matrices"][kind]})
        return values


def _heat_map(axes: Axes, title: str, values: Any, across: Any, down: Any, **style: Any) -> None:
    axes.figure.colorbar(axes.imshow(values, aspect="auto", **style), shrink=0.8)
    axes.set_xticks(range(len(across)), across, rotation=90)
    axes.set_yticks(range(len(down)), down)
    axes.set_title(title)
