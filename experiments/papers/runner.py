"""Runs the jobs that have no result yet. One that was stopped goes on from its checkpoint."""

import dataclasses
import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from experiments.papers.estimate import estimate
from experiments.papers.jobs import Cell, Job, Result, Results
from experiments.papers.methods import GLOVE, WORD2VEC, Linear, Neural
from experiments.papers.scoring import statistics
from mltc_tf.architecture import find_architecture
from mltc_tf.corpus.corpus import Splits
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.errors import DataUnavailable, TrainingDiverged
from mltc_tf.files.json_files import write_json
from mltc_tf.options import TrainOptions
from mltc_tf.progress import log
from mltc_tf.training.checkpoint import CHECKPOINT
from mltc_tf.training.provenance import gpu_names, provenance

UNORDERED = ("scrambled stems", "word lists")
_TRUSTED_SECONDS = 300  # after this long, the pace so far counts as much as the estimate


@dataclass(frozen=True)
class _Data:
    whole: Splits
    used: Splits
    fingerprints: list[str]


@dataclass
class Runner:
    results: Results
    folder: Path  # for TensorBoard and checkpoints
    data_dir: str = ""
    vector_files: Mapping[str, str] = field(default_factory=dict)  # WORD2VEC or GLOVE -> a path
    machine: Mapping[str, Any] = field(default_factory=dict)  # options that suit this computer
    unavailable: dict[str, str] = field(default_factory=dict)  # dataset -> how to get it
    _loaded: dict[tuple[str, str], _Data | None] = field(default_factory=dict)

    def plan(self, jobs: Sequence[Job]) -> dict[Job, float]:
        """Says what the unfinished jobs will need, and returns the seconds for each."""
        seconds, caches, checkpoint = {}, {}, 0.0
        for job in filter(self._is_open, jobs):
            data = self._data(job.cell)
            assert data
            needs = estimate(job.cell.method, self._options(job), data.used)
            seconds[job], checkpoint = needs.seconds, max(checkpoint, needs.checkpoint_bytes)
            if needs.cache_bytes and job.cell[:2] not in caches:
                seconds[job] += needs.embedding_seconds
                caches[job.cell[:2]] = needs.cache_bytes
        log.info("%s", self.results.scale.describe())
        log.info(
            "%d of %d runs are left: roughly %s, with %.1f GB of cached embeddings and %.1f GB of "
            "checkpoints.",
            *(len(seconds), len(jobs), _duration(sum(seconds.values()))),
            *(sum(caches.values()) / 1e9, checkpoint / 1e9),
        )
        return seconds

    def run(self, seconds: Mapping[Job, float]) -> None:
        origin, began, expected = provenance(), time.perf_counter(), 0.0
        for number, job in enumerate(seconds, 1):
            pace = (time.perf_counter() - began + _TRUSTED_SECONDS) / (expected + _TRUSTED_SECONDS)
            left = _duration(pace * (sum(seconds.values()) - expected))
            log.info("\nRun %d of %d, about %s left: %s", number, len(seconds), left, job.name)
            started, data = time.perf_counter(), self._data(job.cell)
            assert data and data.whole.origin
            try:
                result = self._result(job, data)
            except TrainingDiverged:
                result = {"absent": "diverged"}
            origin["hardware"]["gpus"] = gpu_names()
            run = {**origin, "seed": job.seed, "seconds": time.perf_counter() - started}
            context = {"identity": self._identity(job), "origin": data.whole.origin.record()}
            write_json(self.results.path(job), result | context | {"run": run}, compact=True)
            for checkpoint in (self.folder / job.name).rglob(CHECKPOINT):
                checkpoint.unlink()
            expected += seconds[job]

    def _is_open(self, job: Job) -> bool:
        """A result from other rows or settings is set aside. A job that cannot run is noted."""
        stored, path = self.results.read(job), self.results.path(job)
        if reason := self._obstacle(job.cell):
            if not stored:
                write_json(path, {"absent": reason}, compact=True)
            return False
        if stored and "identity" in stored:
            if stored["identity"] == self._identity(job):
                return False
            aside = path.with_suffix(f".{_digest(stored['identity'])}.replaced")
            log.info("%s is of other data or settings, and is kept as %s.", path, aside.name)
            path.replace(aside)
        return True

    def _obstacle(self, cell: Cell) -> str:
        method, data = cell.method, self._data(cell)
        if not data:
            return "no data"
        if isinstance(method, Linear) and method.recipe.hierarchical and not data.whole.parents:
            return "no hierarchy"
        if isinstance(method, Neural) and method.settings.get("embeddings") == GLOVE:
            return "" if self.vector_files.get(GLOVE) else "no GloVe file"
        return ""

    def _data(self, cell: Cell) -> _Data | None:
        key = cell.paper, cell.dataset
        if key not in self._loaded:
            try:
                source = DataOptions(dataset=cell.dataset, data_dir=self.data_dir)
                whole = load_splits(source, 0, cell.paper)
                used = self.results.scale.splits(whole)
                parts = (used.train, used.validation, used.test)
                self._loaded[key] = _Data(whole, used, [p.fingerprint() for p in parts if p])
            except DataUnavailable as error:
                self._loaded[key], self.unavailable[cell.dataset] = None, str(error)
        return self._loaded[key]

    def _options(self, job: Job) -> TrainOptions | None:
        paper, dataset, method = job.cell
        if not isinstance(method, Neural):
            return None
        own = {**method.settings, **self.machine, "seed": job.seed}
        return self.results.scale.options(find_architecture(paper).options("paper", dataset, **own))

    def _identity(self, job: Job) -> dict[str, Any]:
        """Only settings that differ from their defaults, so that a new option reruns nothing."""
        data, options, method = self._data(job.cell), self._options(job), job.cell.method
        assert data
        used = (data.used.train, data.used.validation, data.used.test)
        identity: dict[str, Any] = {"data": _digest(data.fingerprints)}
        identity["rows"] = [len(part or ()) for part in used]
        if isinstance(method, Linear):
            identity["recipe"] = json.loads(json.dumps(dataclasses.asdict(method.recipe)))
        if options:
            defaults = type(options)().settings()
            identity |= {k: v for k, v in options.settings().items() if v != defaults[k]}
            if given := self.vector_files.get(options.embeddings):
                identity["vectors"] = Path(given).name
        return identity

    def _result(self, job: Job, data: _Data) -> Result:
        from experiments.papers import training

        (paper, dataset, method), options = job.cell, self._options(job)
        folder = self.folder / job.name
        if isinstance(method, Linear):
            return training.linear_result(method.recipe, data.used, folder)
        if not (isinstance(method, Neural) and options):
            return {"statistics": statistics(data.whole)}
        if options.embeddings in (WORD2VEC, GLOVE):
            vectors = self.vector_files.get(options.embeddings) or self._own_vectors(data, folder)
            options = dataclasses.replace(options, embeddings=vectors)
        architecture = method.architecture(find_architecture(paper))
        if method.per_label:
            identity = _digest(self._identity(job))
            return training.per_label_result(architecture, options, data.used, folder, identity)
        return training.neural_result(architecture, options, data.used, folder, dataset)

    def _own_vectors(self, data: _Data, job_folder: Path) -> str:
        from experiments.baselines.word2vec import train_word2vec

        path = job_folder.parent / f"word2vec-{data.fingerprints[0]}.bin"
        if not path.exists():
            assert data.whole.origin
            log.info("Training word2vec on the training rows.")
            train_word2vec(data.used.train, path, data.whole.origin.text_form not in UNORDERED)
        return str(path)


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def _duration(seconds: float) -> str:
    return f"{seconds / 3600:.1f} hours" if seconds > 7200 else f"{seconds / 60:.0f} min"
