"""Everything that a run shows in TensorBoard."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mltc_tf.decisions.correlation import label_analysis
from mltc_tf.decisions.metrics import HEADLINE
from mltc_tf.decisions.tables import printable
from mltc_tf.figures import heat_map_png
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import keras, tf
from mltc_tf.saved.model import Scored, TrainedModel
from mltc_tf.training.run import BOARD, FIGURES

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
        self, run: Path, options: TrainOptions, labels: Sequence[str], counts: np.ndarray
    ) -> None:
        super().__init__()
        self.folder, self.figures = run / BOARD, run / FIGURES
        self.figures.mkdir(parents=True, exist_ok=True)
        self.options, self.labels, self.counts = options, labels, counts
        self.by_frequency = np.argsort(-counts, kind="stable")
        self.writer = tf.summary.create_file_writer(str(self.folder))

    def on_train_begin(self, logs: Any = None) -> None:
        with self.writer.as_default():
            hparams.hparams(dataclasses.asdict(self.options), trial_id=str(self.folder.parent))
        title, graph = next(iter(self.model.head.label_matrices().items()))
        self.write_heat_maps({title: graph}, step=0)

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

    def write_best(self, model: TrainedModel, scored: Mapping[str, Scored], epoch: int) -> None:
        """The kept model. Curves are of the validation split, and correlations of the last one."""
        for name, result in scored.items():
            self.write_scalars(
                {f"with best epoch/{name}_{m}": result.metrics[m] for m in HEADLINE}, epoch
            )
        head, last = model.network.head, list(scored.values())[-1]
        gold = last.corpus.label_matrix(self.labels).toarray()
        analysis = label_analysis(gold, model.rule(last.scores), head.label_vectors())
        self.write_heat_maps(head.label_matrices() | analysis, epoch)
        gold = scored["validation"].corpus.label_matrix(self.labels).toarray()
        scores = scored["validation"].scores
        self._write_curve("all labels", gold.ravel(), scores.ravel(), epoch)
        for label in self.by_frequency[:_MOST_CURVES]:
            self._write_curve(
                f"label/{self.labels[label]}", gold[:, label], scores[:, label], epoch
            )
        self._write_projector(head.label_vectors())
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
                (self.figures / f"{'_'.join(re.findall('[a-z0-9]+', title))}.png").write_bytes(png)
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
