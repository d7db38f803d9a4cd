"""Which contestant runs on which rows, most telling first."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from experiments.benchmark.corpora import FEW_ROWS, HEADLINE, PAPER_SPLIT, TITLES

MODELS = ("hgcn", "magnet")
_FINE_TUNING = {
    "reuters": {"epochs": 6, "rate": 2e-4},
    "semeval": {"epochs": 3, "rate": 7e-5},
    "goemotions": {"epochs": 3, "rate": 1e-4},
}
_NO_GRAPH = {"hgcn": "HGCN", "magnet": "Magnet"}


@dataclass(frozen=True)
class Job:
    part: str
    corpus: str
    name: str
    contestant: str  # a module of this package
    arguments: dict[str, Any] = field(default_factory=dict)
    rows: int = 0  # 0 for all

    @property
    def seed(self) -> int:
        return self.arguments.get("seed", 0)

    @property
    def timed(self) -> bool:
        """The other jobs are only scored, so they may share their cores."""
        return self.part in ("peers", "headline", "shallow", "best")

    @property
    def key(self) -> str:
        return f"{self.corpus}{f'-{self.rows}' if self.rows else ''}/{self.name}-{self.seed}"

    def path(self, results: Path) -> Path:
        return results / f"{self.key}.json"


def _ours(part: str, corpus: str, model: str, variant: str = "", rows: int = 0, **more: Any) -> Job:
    name = f"{model}-{variant}" if variant else model
    return Job(part, corpus, name, "ours", {"name": name, "architecture": model, **more}, rows)


def plan() -> list[Job]:
    jobs = []
    for corpus in HEADLINE:
        jobs += [
            Job("peers", corpus, "svm", "svm"),
            Job("peers", corpus, "fasttext", "fast_text"),
            Job("peers", corpus, "hf", "fine_tuned", _FINE_TUNING[corpus]),
        ]
        timed = corpus == "reuters"
        jobs += [_ours("headline", corpus, m, variants=True, interfaces=timed) for m in MODELS]
        jobs.append(_ours("shallow", corpus, "hgcn", "shallow", encoder_layers=1))
    for part, rows in (("few", FEW_ROWS), ("breadth", 0)):
        for corpus in (name for name in TITLES if rows or name not in HEADLINE):
            jobs.append(Job(part, corpus, "svm", "svm", rows=rows))
            jobs += [_ours(part, corpus, model, rows=rows) for model in MODELS]
    for corpus in HEADLINE:
        for model in MODELS:
            head = f"experiments.benchmark.no_graph:{_NO_GRAPH[model]}"
            jobs.append(_ours("ablations", corpus, model, "no-graph", head=head))
    jobs += [_ours("seeds", c, m, seed=seed) for seed in (1, 2) for c in HEADLINE for m in MODELS]
    jobs += [_ours("best", c, "hgcn", "best", preset="best") for c in ("semeval", "reuters")]
    return [
        *jobs,
        Job("paper-split", PAPER_SPLIT, "svm", "svm"),
        _ours("paper-split", PAPER_SPLIT, "hgcn", "best", preset="best"),
    ]
