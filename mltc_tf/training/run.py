"""A run: one training, and the folder that records it."""

import dataclasses
import time
from pathlib import Path
from typing import TYPE_CHECKING

from mltc_tf.architecture import Architecture
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.encoder.checkpoint import find_checkpoint
from mltc_tf.errors import InputError
from mltc_tf.files.json_files import write_json, write_json_lines
from mltc_tf.options import TrainOptions
from mltc_tf.saved.manifest import MODEL_IN_RUN, require_replaceable
from mltc_tf.training.provenance import peak_memory_gb, provenance

if TYPE_CHECKING:
    from mltc_tf.training.trainer import Outcome

METRICS, PREDICTIONS = "metrics.json", "test_predictions.jsonl"
BOARD, FIGURES = "tensorboard", "figures"


def run_training(
    architecture: Architecture,
    options: TrainOptions,
    data: DataOptions,
    folder: Path,
    *,
    overwrite: bool = False,
) -> "Outcome":
    """A finished run in `folder` stays whole until its replacement has been trained."""
    started, origin = time.perf_counter(), provenance()
    _require_free(folder, overwrite)
    require_replaceable(folder / MODEL_IN_RUN)
    splits = load_splits(data, options.seed)
    if options.embeddings not in ("bert", "random") and not Path(options.embeddings).is_file():
        raise InputError(f"embeddings must be bert, random or a file, not {options.embeddings!r}.")
    find_checkpoint(options.encoder, options.max_length)
    (folder / BOARD).mkdir(parents=True, exist_ok=True)
    earlier_events = list((folder / BOARD).glob("events.out.tfevents.*"))

    # TensorFlow starts here, once the input is known to be good.
    from mltc_tf.runtime import tf
    from mltc_tf.saved.folder import save_model
    from mltc_tf.training.trainer import train

    outcome = train(architecture, options, splits, folder)
    save_model(outcome.model, folder / MODEL_IN_RUN)
    for path in [*earlier_events, folder / PREDICTIONS]:
        path.unlink(missing_ok=True)
    if test := outcome.scored.get("test"):
        rows = outcome.model.predictions(test.corpus.rows, test.scores)
        write_json_lines(
            folder / PREDICTIONS,
            (p | {"gold": row.labels} for p, row in zip(rows, test.corpus.rows, strict=True)),
        )
    origin["hardware"]["gpus"] = [
        tf.config.experimental.get_device_details(gpu).get("device_name")
        for gpu in tf.config.list_physical_devices("GPU")
    ]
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
    return outcome


def _require_free(folder: Path, overwrite: bool) -> None:
    taken = [name for name in (MODEL_IN_RUN, METRICS, PREDICTIONS) if (folder / name).exists()]
    if taken and not overwrite:
        raise InputError(
            f"{folder} already holds {', '.join(taken)}. "
            "Choose another --output_dir, or add --overwrite to replace that run."
        )
