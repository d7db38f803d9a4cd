"""One job, in a process of its own: trains, times and scores a contestant."""

import sys
import time
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np

from experiments.benchmark import corpora
from experiments.benchmark.entry import Entry, one_text_ms
from experiments.benchmark.plan import Job, plan
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.decisions.metrics import HEADLINE, score_corpus
from mltc_tf.files.json_files import write_json
from mltc_tf.options import TrainOptions
from mltc_tf.training.provenance import provenance

_PEERS = {"fasttext", "onnxruntime", "scikit-learn", "torch", "transformers"}


def run(job: Job, splits: Splits) -> dict[str, Any]:
    origin, started = provenance(), time.perf_counter()
    origin["versions"] |= {d.name: d.version for d in distributions() if d.name in _PEERS}
    contestant = import_module(f"experiments.benchmark.{job.contestant}")
    entries = list(contestant.entries(splits, started, **job.arguments))
    # Before a peer meets TensorFlow.
    measured = [_measured(entry, splits, job.timed) for entry in entries]
    return {
        "entries": {
            entry.name: speeds | _scored(entry, splits, *answers) | entry.details
            for entry, (speeds, *answers) in zip(entries, measured, strict=True)
        },
        "run": origin | {"seed": job.seed, "seconds": time.perf_counter() - started},
    }


def _measured(entry: Entry, splits: Splits, timed: bool) -> tuple[dict, np.ndarray, np.ndarray]:
    assert splits.validation and splits.test
    validation, texts = entry.predict(list(splits.validation.texts)), list(splits.test.texts)
    started = time.perf_counter()
    test = entry.predict(texts)
    if not timed or entry.training_seconds is None:
        return {}, validation, test
    speeds = {
        "training_seconds": entry.training_seconds,
        "texts_per_second": len(texts) / (time.perf_counter() - started),
        "one_text_ms": one_text_ms(entry.predict, texts),
    }
    return speeds, validation, test


def _scored(entry: Entry, splits: Splits, validation: Any, test: Any) -> dict[str, Any]:
    """A peer gets our calibration and thresholds, fitted on the same validation rows."""
    from mltc_tf.decisions.rule import fit_rule
    from mltc_tf.runtime import tf

    assert splits.validation and splits.test
    if not entry.decides:
        gold = splits.validation.label_matrix(splits.labels).toarray()
        options = TrainOptions(threshold=0.0, calibrate=True)
        rule = fit_rule(options, gold, validation.astype(np.float32), tf.sigmoid)
        validation, test = (
            rule(rule.scores(np.float32(x), tf.sigmoid)) for x in (validation, test)
        )

    def headline(corpus: Corpus, predicted: np.ndarray) -> dict[str, float]:
        metrics = score_corpus(corpus, predicted, splits.labels)
        return {name: metrics[name] for name in ("rows", *HEADLINE)}

    return {
        "validation": headline(splits.validation, validation),
        "test": headline(splits.test, test),
    }


if __name__ == "__main__":
    key, data, results = sys.argv[1:]
    [chosen] = (job for job in plan() if job.key == key)
    result = run(chosen, corpora.load(chosen.corpus, chosen.rows, Path(data)))
    write_json(chosen.path(Path(results)), result)
