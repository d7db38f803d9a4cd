"""Everything that a run shows in TensorBoard."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mltc_tf.decisions.tables import printable
from mltc_tf.figures import heat_map_png
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import keras, tf

# isort: split
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hparams
from tensorboard.plugins.pr_curve import summary as pr_curve

_MOST_LABELS_DRAWN = 100
_MOST_CURVES = 20
_CURVE_POINTS = 101


class Board(keras.callbacks.Callback):
    """Steps count finished epochs. Pictures and curves show the most frequent labels."""

    def __init__(
        self, folder: Path, options: TrainOptions, labels: Sequence[str], counts: np.ndarray
    ) -> None:
        super().__init__()
        self.folder, self.options, self.labels, self.counts = folder, options, labels, counts
        self.by_frequency = np.argsort(-counts, kind="stable")
        self.writer = tf.summary.create_file_writer(str(folder))

    def on_train_begin(self, logs: Any = None) -> None:
        with self.writer.as_default():
            hparams.hparams(dataclasses.asdict(self.options), trial_id=str(self.folder.parent))
        self.write_heat_maps(self.model.head.label_matrices(), step=0)

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        adam = getattr(self.model.optimizer, "inner_optimizer", self.model.optimizer)
        head_rate, encoder_rate = adam.rates()
        self.write_scalars({"train/learning_rate": head_rate}, epoch)
        if self.model.encoder.tuned:
            self.write_scalars({"train/encoder_learning_rate": encoder_rate}, epoch)

    def on_epoch_end(self, epoch: int, logs: Mapping[str, float]) -> None:
        def tag(name: str) -> str:
            return f"validation/{name[4:]}" if name.startswith("val_") else f"train/{name}"

        self.write_scalars({tag(name): value for name, value in logs.items()}, epoch + 1)

    def write_best(self, gold: np.ndarray, scores: np.ndarray, epoch: int) -> None:
        """The kept model, with its scores on the validation split."""
        self.write_heat_maps(self.model.head.label_matrices(), epoch)
        self._write_curve("all labels", gold.ravel(), scores.ravel(), epoch)
        for label in self.by_frequency[:_MOST_CURVES]:
            self._write_curve(
                f"label/{self.labels[label]}", gold[:, label], scores[:, label], epoch
            )
        self._write_projector(self.model.head.label_vectors())
        self.writer.flush()

    def write_scalars(self, values: Mapping[str, Any], step: int) -> None:
        with self.writer.as_default(step):
            for tag, value in values.items():
                tf.summary.scalar(tag, value)
        self.writer.flush()

    def write_heat_maps(self, matrices: Mapping[str, np.ndarray], step: int) -> None:
        shown = self.by_frequency[:_MOST_LABELS_DRAWN]
        names = [self.labels[label] for label in shown]
        with self.writer.as_default(step):
            for title, matrix in matrices.items():
                png = heat_map_png(matrix[np.ix_(shown, shown)], names, title)
                tf.summary.image(f"labels/{title}", tf.io.decode_png(png)[None])

    def _write_curve(self, name: str, gold: np.ndarray, scores: np.ndarray, step: int) -> None:
        curve = pr_curve.pb(name, gold.astype(bool), scores, num_thresholds=_CURVE_POINTS)
        with self.writer.as_default(step):
            tf.summary.experimental.write_raw_pb(curve.SerializeToString())

    def _write_projector(self, vectors: np.ndarray) -> None:
        np.savetxt(self.folder / "label_vectors.tsv", vectors, fmt="%.5g", delimiter="\t")
        rows = [f"{printable(x)}\t{n:.0f}\n" for x, n in zip(self.labels, self.counts, strict=True)]
        (self.folder / "labels.tsv").write_text("label\ttraining texts\n" + "".join(rows), "utf-8")
        config = projector.ProjectorConfig()
        config.embeddings.add(
            tensor_name="labels", tensor_path="label_vectors.tsv", metadata_path="labels.tsv"
        )
        projector.visualize_embeddings(str(self.folder), config)
