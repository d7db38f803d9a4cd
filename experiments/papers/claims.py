"""The papers' claims, each with a verdict from the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import t as student

from experiments.papers.experiment import Experiment
from experiments.papers.jobs import Results
from experiments.papers.methods import Method, Neural
from experiments.papers.scales import Scale
from experiments.papers.sheets import Sheet
from experiments.papers.tables import Line

LEAST_SEEDS = 3
HOLDS, FAILS, OPEN = "holds", "does not hold", "inconclusive at this scale"


class Interval(NamedTuple):
    middle: float
    low: float
    high: float


@dataclass(frozen=True)
class Claim:
    """That `winner` has a higher test micro-F1 than each of `rivals`, by `margin` or more."""

    title: str
    winner: Line
    rivals: Sequence[Line]
    margin: float = 0


def difference(first: list[Any], second: list[Any], paired: bool = False) -> Interval:
    """The 95% interval of the gap in micro-F1, over both the seeds and the test rows.

    Each side has a run's `blocks` for each seed. `paired` sides are two readings of the same runs.
    The rows' variance is a jackknife's, and the degrees of freedom are Satterthwaite's.
    """
    sides = [np.array(side, float) for side in (first, second)]  # seeds x 2 x blocks
    totals = [side.sum(axis=2, keepdims=True) for side in sides]
    f1 = [_ratio(total)[:, 0] for total in totals]
    samples = [f1[0] - f1[1]] if paired else f1
    parts = [(x.var(ddof=1) / len(x), len(x) - 1) for x in samples if len(x) > 1]
    left_out = [
        _ratio(total - side).mean(axis=0) for total, side in zip(totals, sides, strict=True)
    ]
    freedom = len(left_out[0]) - 1
    parts.append((freedom * np.var(left_out[0] - left_out[1]), freedom))
    variance = sum(part for part, _ in parts)
    gap, reach = float(f1[0].mean() - f1[1].mean()), 0.0
    if variance:
        degrees = variance**2 / sum(part**2 / own for part, own in parts)
        reach = float(student.ppf(0.975, degrees) * np.sqrt(variance))
    return Interval(gap, gap - reach, gap + reach)


def _ratio(counts: np.ndarray) -> np.ndarray:
    return counts[:, 0] / np.maximum(counts[:, 1], 1)


def verdict(gaps: Sequence[Interval], margin: float = 0) -> str:
    """A stated margin holds if the gap is surely above zero and may be as large as stated."""
    if any(gap.high < margin for gap in gaps):
        return FAILS
    return HOLDS if all(gap.low > 0 for gap in gaps) else OPEN


@dataclass(frozen=True, kw_only=True)
class Claims(Experiment):
    claims: Sequence[Claim]

    def seeds(self, scale: Scale) -> int:
        return LEAST_SEEDS

    def methods(self) -> list[Method]:
        lines = (line for claim in self.claims for line in (claim.winner, *claim.rivals))
        return [line.method for line in lines if line.method]

    def sheet(self, results: Results) -> Sheet:
        rows, values = [], []
        for claim in self.claims:
            pairs = [self._compare(results, claim.winner, rival) for rival in claim.rivals]
            gaps = [Interval(*pair["gap"]) for pair in pairs if "gap" in pair]
            lacking = any(pair.get("absent") in ("not run", "too few seeds") for pair in pairs)
            found = verdict(gaps, claim.margin)
            if found != FAILS and (lacking or not gaps):  # one gap can refute, but all must confirm
                found = "no verdict yet"
            values.append({"claim": claim.title, "verdict": found, "evidence": pairs})
            for number, pair in enumerate(pairs):
                lead = ["", ""] if number else [claim.title, found]
                rows.append([*lead, *_evidence(pair)])
        header = ["claim", "verdict", "test micro-F1", "against", "gap", "95% interval"]
        return self._sheet(results, header=header, rows=rows, values=values)

    def _compare(self, results: Results, *lines: Line) -> dict[str, Any]:
        pair: dict[str, Any] = {"sides": [line.title for line in lines], "micro_f1": []}
        blocks = []
        for line in lines:
            assert line.method
            found = [result[line.rule] for result in results.of(self.cell(line.method))]
            if not found:
                pair["absent"] = results.why_none(self.cell(line.method))
            elif isinstance(line.method, Neural) and len(found) < LEAST_SEEDS:
                pair.setdefault("absent", "too few seeds")
            pair["micro_f1"].append(np.mean([x["micro_f1"] for x in found]) if found else None)
            blocks.append([x["blocks"] for x in found])
        if "absent" not in pair:
            pair["gap"] = difference(blocks[0], blocks[1], lines[0].method == lines[1].method)
        return pair


def _evidence(pair: dict[str, Any]) -> list[str]:
    sides = zip(pair["sides"], pair["micro_f1"], strict=True)
    scores = [title if f1 is None else f"{title} {f1:.3f}" for title, f1 in sides]
    if "absent" in pair:
        return [*scores, pair["absent"], ""]
    return [*scores, f"{pair['gap'].middle:+.3f}", "{1:+.3f} to {2:+.3f}".format(*pair["gap"])]
