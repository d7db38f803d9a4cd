"""Runs the product's commands as a user would, each in a process of its own."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from mltc_tf.files.json_files import read_json
from mltc_tf.training.provenance import memory_gb
from mltc_tf.training.run_folder import METRICS


def start(command: str, folder: Path, **settings: Any) -> subprocess.Popen:
    own_cache = os.environ | {"MLTC_CACHE_DIR": str(folder / "cache")}
    arguments = [sys.executable, "-m", *shlex.split(command)]
    return subprocess.Popen(
        arguments, cwd=folder, env=own_cache, stdout=subprocess.DEVNULL, **settings
    )


def measured(command: str, folder: Path) -> dict[str, Any]:
    started = time.perf_counter()
    with start(command, folder) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    seconds = time.perf_counter() - started
    return {"command": command, "seconds": seconds, "peak_memory_gb": memory_gb(usage)}


def measured_training(command: str, folder: Path) -> dict[str, Any]:
    """From an empty cache. It leaves the run in `folder / "run"`."""
    shutil.rmtree(folder / "cache", ignore_errors=True)
    figures = measured(f"{command} --output_dir=run --overwrite", folder)
    metrics = read_json(folder / "run" / METRICS)
    return figures | {
        "labels": len(read_json(folder / "run/model/model.json")["labels"]),
        "epoch_seconds": metrics["run"]["history"]["seconds"],
        "test_micro_f1": metrics["test"]["micro_f1"],
        "test_macro_f1": metrics["test"]["macro_f1"],
    }
