"""A run's folder: its files, and whether a run may start or go on in it."""

import dataclasses
import glob
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mltc_tf.architecture import Architecture
from mltc_tf.corpus.corpus import Splits
from mltc_tf.encoder.checkpoint import WEIGHTS, find_checkpoint
from mltc_tf.errors import InputError
from mltc_tf.files.atomic import remove_drafts
from mltc_tf.files.checksum import checksum
from mltc_tf.options import TrainOptions
from mltc_tf.saved.manifest import MODEL_IN_RUN
from mltc_tf.training.checkpoint import CHECKPOINT, Checkpoint

METRICS, PREDICTIONS = "metrics.json", "test_predictions.jsonl"
BOARD, FIGURES = "tensorboard", "figures"
_RESULTS = (MODEL_IN_RUN, METRICS, PREDICTIONS)
_LOCK = ".lock"


def run_identity(architecture: Architecture, options: TrainOptions, splits: Splits) -> dict:
    """The data counts by its content, so a file may move between a run's starts."""
    if options.embeddings not in ("bert", "random") and not Path(options.embeddings).is_file():
        raise InputError(f"embeddings must be bert, random or a file, not {options.embeddings!r}.")
    weights = find_checkpoint(options.encoder, options.max_length) / WEIGHTS
    corpora = {"training": splits.train, "validation": splits.validation, "test": splits.test}
    return {
        "the architecture": architecture.name,
        **options.settings(),
        "the encoder's checksum": checksum(weights)[:12],
        "the set of label descriptions": dict(splits.descriptions),
        **{
            f"the {name} data": rows and f"{len(rows):,} rows (checksum {rows.fingerprint()[:12]})"
            for name, rows in corpora.items()
        },
    }


def require_free(folder: Path, overwrite: bool) -> None:
    taken = [name for name in _RESULTS if (folder / name).exists()]
    if taken and not overwrite and not (folder / CHECKPOINT).exists():
        raise InputError(
            f"{folder} already holds {', '.join(taken)}. "
            "Choose another --output_dir, or add --overwrite to replace that run."
        )


@contextmanager
def claimed(
    folder: Path, identity: dict[str, Any], options: TrainOptions, overwrite: bool
) -> Iterator[Checkpoint]:
    """Holds the folder against other runs. A checkpoint that it leaves in place is this run's."""
    (folder / BOARD).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is using {folder}. Choose another --output_dir.") from None
    with lock:
        checkpoint = Checkpoint(folder, identity)
        if checkpoint.exists() and (changes := checkpoint.changes(_defaults(options))):
            if not overwrite:
                raise InputError(
                    f"{folder} holds an unfinished run, but {'; '.join(changes)}. Put that back to "
                    "go on, choose another --output_dir, or add --overwrite to start again."
                )
            checkpoint.remove()
        for name in (*_RESULTS, CHECKPOINT):
            remove_drafts(folder / name)
        yield checkpoint


def dated_folder(stem: Path, identity: dict[str, Any], options: TrainOptions) -> Path:
    """`stem` with a time: that of the latest stopped run like this one, or else a new folder's."""
    for folder in sorted(stem.parent.glob(f"{glob.escape(stem.name)}-*"), reverse=True):
        checkpoint = Checkpoint(folder, identity)
        if checkpoint.exists() and not checkpoint.changes(_defaults(options)):
            with suppress(Timeout), FileLock(folder / _LOCK).acquire(blocking=False):
                return folder
    while True:
        try:
            (folder := Path(f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}")).mkdir(parents=True)
            return folder
        except FileExistsError:  # another run began in the same second
            time.sleep(1)


def _defaults(options: TrainOptions) -> dict[str, Any]:
    return {field.name: field.default for field in dataclasses.fields(options)}
