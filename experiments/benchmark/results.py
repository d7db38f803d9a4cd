"""The finished jobs in a folder."""

from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from experiments.benchmark.plan import plan
from mltc_tf.files.json_files import read_json

NAMES = {
    "hgcn": "HGCN `fast`",
    "hgcn-bfloat16": "HGCN `fast`, predicting in bfloat16",
    "magnet": "MAGNET `fast`",
    "magnet-bfloat16": "MAGNET `fast`, predicting in bfloat16",
    "hgcn-shallow": "HGCN `fast`, `--encoder_layers=1`",
    "hgcn-best": "HGCN `best`",
    "svm": "TF-IDF and SVM",
    "fasttext": "fastText",
    "hf": "Hugging Face fine-tuning",
    "onnx": "the same, ONNX Runtime int8",
}
Runs = list[dict[str, Any]]  # one for each seed


class Results:
    def __init__(self, folder: Path) -> None:
        self.runs: dict[tuple[str, str, int], Runs] = defaultdict(list)
        for job in plan():
            if job.path(folder).exists():
                for name, run in read_json(job.path(folder))["entries"].items():
                    self.runs[job.corpus, name, job.rows].append(run)

    def of(self, corpus: str, name: str, rows: int = 0) -> Runs:
        return self.runs[corpus, name, rows]


def average(runs: Runs, figure: str) -> float:
    """Of a test score over the seeds, or of a time over those that were timed."""
    return mean(found[figure] for run in runs if figure in (found := run | run["test"]))
