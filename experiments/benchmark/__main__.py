"""Runs the jobs that have no result yet, one after the other, and writes the page."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from experiments.benchmark import corpora
from experiments.benchmark.page import write_page
from experiments.benchmark.plan import Job, plan
from mltc_tf.cli import command, parse_options
from mltc_tf.errors import InputError
from mltc_tf.files.folders import data_folder
from mltc_tf.options import Options, option
from mltc_tf.progress import log, shown_progress

_PARTS = list(dict.fromkeys(job.part for job in plan()))
_CORPORA = list(dict.fromkeys(job.corpus for job in plan()))


@dataclass(frozen=True, kw_only=True)
class BenchmarkOptions(Options):
    parts: str = option("", f"Some of {','.join(_PARTS)}; default: all.")
    dataset: str = option("", f"Some of {','.join(_CORPORA)}; default: all.")
    data_dir: str = option("", "Holds a folder per dataset.")
    results_dir: str = option("runs/benchmark", "Finished jobs in it are not run again.")


@command
def main() -> None:
    options = parse_options("Trains, times and scores us and our peers.", BenchmarkOptions)
    parts, names = _chosen(options.parts, _PARTS), _chosen(options.dataset, _CORPORA)
    data, results = data_folder(options.data_dir), Path(options.results_dir)
    wanted = (job for job in plan() if job.part in parts and job.corpus in names)
    jobs = [j for j in wanted if not j.path(results).exists() and _has_data(j.corpus, data)]
    for number, job in enumerate(jobs, 1):
        log.info("Job %d of %d: %s", number, len(jobs), job.key)
        _run(job, data, results)
    write_page(results, Path("runs"))
    print("The tables and the plot are in runs/results.md")


def _chosen(given: str, known: list[str]) -> list[str]:
    if unknown := [name for name in given.split(",") if given and name not in known]:
        raise InputError(f"{', '.join(unknown)} is not among {', '.join(known)}.")
    return given.split(",") if given else known


@cache
def _has_data(corpus: str, folder: Path) -> bool:
    try:
        with shown_progress(False):
            corpora.load(corpus, 0, folder)
    except (InputError, OSError) as error:
        log.warning("Left out: %s", error)
        return False
    return True


def _run(job: Job, data: Path, results: Path) -> None:
    line = [sys.executable, "-m", "experiments.benchmark.trial", job.key, str(data), str(results)]
    # With both frameworks installed, transformers would spend each side's time on importing both.
    unused = "USE_TORCH" if job.contestant == "ours" else "USE_TF"
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {unused: "0"} | ({"MLTC_CACHE_DIR": empty} if job.timed else {})
        if subprocess.run(line, env=environment, stdout=sys.stderr).returncode:
            raise InputError(f"{job.key} failed. The same command goes on from it.")


if __name__ == "__main__":
    main()
