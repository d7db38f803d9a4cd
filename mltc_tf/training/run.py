"""A run: one training, and the folder that records it."""

import dataclasses
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mltc_tf.architecture import Architecture
from mltc_tf.cluster import this_worker
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.encoder.language import with_chosen_encoder
from mltc_tf.errors import TrainingDiverged
from mltc_tf.files.json_files import write_json, write_json_lines
from mltc_tf.options import TrainOptions
from mltc_tf.saved.manifest import MODEL_IN_RUN, require_replaceable
from mltc_tf.training import run_folder
from mltc_tf.training.provenance import gpu_names, peak_memory_gb, provenance
from mltc_tf.training.run_folder import BOARD, METRICS, PREDICTIONS

if TYPE_CHECKING:
    from mltc_tf.training.trainer import Outcome


def run_training(
    architecture: Architecture,
    options: TrainOptions,
    data: DataOptions,
    folder: Path,
    *,
    overwrite: bool = False,
    dated: bool = False,
) -> "Outcome":
    """Goes on from a checkpoint in `folder`. A finished run stays whole until it is replaced.

    If `dated`, the time is added to the folder's name: that of a stopped run like this, or now.
    """
    started, origin = time.perf_counter(), provenance()
    is_chief = options.distribute != "auto" or not this_worker()
    if is_chief and not dated:
        run_folder.require_free(folder, overwrite)
        require_replaceable(folder / MODEL_IN_RUN)
    splits = load_splits(data, options.seed, architecture.name)
    options = with_chosen_encoder(options, splits.train.texts)
    identity = run_folder.run_identity(architecture, options, splits)
    if not is_chief:
        return _train(architecture, options, splits)
    if dated:
        folder = run_folder.dated_folder(folder, identity, options)

    with run_folder.claimed(folder, identity, options, overwrite) as checkpoint:
        earlier_events = list((folder / BOARD).glob("events.out.tfevents.*"))
        try:
            outcome = _train(architecture, options, splits, folder, checkpoint)
        except TrainingDiverged:
            checkpoint.remove()  # it would only lead there again
            raise
        _write_model_and_predictions(outcome, folder)
        origin["hardware"]["gpus"] = gpu_names()
        record = {
            **origin,
            "seconds": time.perf_counter() - started,
            "peak_memory_gb": peak_memory_gb(),
            "architecture": architecture.name,
            "data": dataclasses.asdict(data),
            "options": dataclasses.asdict(options),
            **outcome.record,
        }
        metrics = {name: scored.metrics for name, scored in outcome.scored.items()}
        write_json(folder / METRICS, {"validation": None, "test": None, **metrics, "run": record})
        for path in earlier_events:
            path.unlink(missing_ok=True)
        checkpoint.remove()
    return dataclasses.replace(outcome, folder=folder)


def _train(*arguments: Any) -> "Outcome":
    from mltc_tf.training.trainer import train  # TensorFlow starts once the input is known good

    return train(*arguments)


def _write_model_and_predictions(outcome: "Outcome", folder: Path) -> None:
    from mltc_tf.saved.folder import save_model

    save_model(outcome.model, folder / MODEL_IN_RUN)
    (folder / PREDICTIONS).unlink(missing_ok=True)
    if test := outcome.scored.get("test"):
        rows = outcome.model.predictions(test.corpus.rows, test.scores)
        gold = test.corpus.label_sets
        lines = (row | {"gold": labels} for row, labels in zip(rows, gold, strict=True))
        write_json_lines(folder / PREDICTIONS, lines)
