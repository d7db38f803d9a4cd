"""One method on one corpus with one seed, and where its result is kept."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from experiments.papers.methods import Method, Neural
from experiments.papers.scales import Scale
from mltc_tf.files.json_files import read_json

Result = dict[str, Any]


class Cell(NamedTuple):
    paper: str  # the architecture whose split and settings apply
    dataset: str
    method: Method


class Job(NamedTuple):
    cell: Cell
    seed: int

    @property
    def name(self) -> str:
        return f"{self.cell.paper}/{self.cell.dataset}/{self.cell.method.key}-{self.seed}"


@dataclass(frozen=True)
class Results:
    """A result has `test` scores, or `statistics`, or says in `absent` why it has neither."""

    root: Path
    scale: Scale
    repeats: Mapping[Cell, int] = field(default_factory=dict)  # the seeds of each cell
    seeds: int = 0  # if set, for every cell

    def jobs(self, cells: Iterable[Cell]) -> list[Job]:
        """Each once, and first seeds first, so that a stopped run leaves whole tables."""
        jobs = [
            Job(cell, seed) for cell in dict.fromkeys(cells) for seed in range(self._seeds(cell))
        ]
        return sorted(jobs, key=lambda job: job.seed)

    def path(self, job: Job) -> Path:
        return self.root / self.scale.name / f"{job.name}.json"

    def read(self, job: Job) -> Result | None:
        return read_json(self.path(job)) if self.path(job).exists() else None

    def of(self, cell: Cell) -> list[Result]:
        return [result for result in self._stored(cell) if "absent" not in result]

    def why_none(self, cell: Cell) -> str:
        return next((result["absent"] for result in self._stored(cell)), "not run")

    def _stored(self, cell: Cell) -> list[Result]:
        return list(filter(None, map(self.read, self.jobs([cell]))))

    def _seeds(self, cell: Cell) -> int:
        if not isinstance(cell.method, Neural):
            return 1
        return self.seeds or self.repeats.get(cell, 1)
