"""Runs that are killed or shared out, beside the same run left alone."""

import random
import signal
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from experiments.scale.commands import measured, start
from experiments.scale.generated import write_corpus
from experiments.scale.workers import workers
from mltc_tf.files.json_files import read_json
from mltc_tf.training.checkpoint import Checkpoint
from mltc_tf.training.run_folder import METRICS, PREDICTIONS

# The stage that a kill waits for, the most seconds that it then waits at random, and how often.
_KILLS = [("embedding", 1.0, 5), ("training", 3.0, 7), ("checkpoint", 0.005, 4), ("saving", 0.2, 4)]


def kills(folder: Path) -> dict[str, Any]:
    command = "magnet_tf.train --train_file=../rows.jsonl --output_dir=run --checkpoint_seconds=1"
    write_corpus(folder / "rows.jsonl", rows=8000, labels=30)
    whole, broken = folder / "whole", folder / "broken"
    for place in (whole, broken):
        place.mkdir()
    measured(command, whole)
    draws = random.Random(0)
    moments = [
        _kill(command, broken, stage, draws.uniform(0, delay), draws)
        for stage, delay, times in _KILLS
        for _ in range(times)
    ]
    measured(command, broken)
    first, second = (read_json(place / "run" / METRICS) for place in (whole, broken))
    files = [PREDICTIONS, "model/model.json"]  # the latter has the checksums of the weights
    return {
        "command": command,
        "kills": moments,
        "test_micro_f1": [first["test"]["micro_f1"], second["test"]["micro_f1"]],
        "same_metrics": all(first[name] == second[name] for name in ("validation", "test")),
        "same_model_and_predictions": all(
            (whole / "run" / name).read_bytes() == (broken / "run" / name).read_bytes()
            for name in files
        ),
        "files_left": sorted(path.name for path in (broken / "run").iterdir()),
    }


def _kill(command: str, folder: Path, stage: str, delay: float, draws: random.Random) -> dict:
    began, log = time.time(), folder / "log"

    def written(pattern: str) -> Callable[[], bool]:
        def is_new() -> bool:
            try:
                return any(path.stat().st_mtime > began for path in folder.glob(pattern))
            except FileNotFoundError:
                return False

        return is_new

    has_begun = {
        "embedding": written("cache/*.sqlite"),
        "training": written("run/checkpoint.safetensors"),
        "checkpoint": written("run/.checkpoint.*"),
        "saving": written("run/.model.*"),
    }[stage]
    number = draws.choice([signal.SIGKILL] * 3 + [signal.SIGTERM, signal.SIGINT])
    # A background job inherits a deaf ear for Ctrl-C.
    listening = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with (
        log.open("w") as errors,
        start(command, folder, stderr=errors, preexec_fn=listening) as process,
    ):
        while process.poll() is None and not has_begun():
            time.sleep(0.001)
        time.sleep(delay)
        process.send_signal(number)
    checkpoint = Checkpoint(folder / "run", {})
    return {
        "stage": stage,
        "signal": number.name,
        "exit_status": process.returncode,
        "had_embedded_all": "Embedded" in log.read_text(),
        "saved_step": checkpoint.standing()["step"] if checkpoint.exists() else 0,
        "half_written": [path.name.split(".")[1] for path in folder.glob("run/.*.draft")],
    }


def two_workers(folder: Path) -> dict[str, Any]:
    command = "magnet_tf.train --dataset=sample --dropout=0 --epochs=10 --output_dir=run"
    measured(command, folder)
    alone = read_json(folder / "run" / METRICS)
    figures = {"command": command, "one worker": _curve(alone, alone)}
    for name, kill in {"two workers": False, "two workers, one killed": True}.items():
        places = [folder / name / role for role in ("chief", "other")]
        arguments = ["-m", *command.split()]
        if kill:
            with workers(arguments, places) as (chief, other):
                next(line for line in chief.stderr or () if line.startswith("Epoch 4"))
                other.kill()
                chief.communicate()
        with workers(arguments, places) as both:
            for process in both:
                process.communicate()
        figures[name] = _curve(read_json(places[0] / "run" / METRICS), alone)
    return figures


def _curve(metrics: dict[str, Any], alone: dict[str, Any]) -> dict[str, Any]:
    loss, expected = (np.array(found["run"]["history"]["loss"]) for found in (metrics, alone))
    return {
        "loss": loss.tolist(),
        "largest_relative_difference": np.abs(loss / expected - 1).max(),
        "resumed_at_step": metrics["run"]["resumed_at_step"],
        "test_micro_f1": metrics["test"]["micro_f1"],
    }
