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
from mltc_tf.network import Head
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf
from mltc_tf.saved.model import Scored, TrainedModel
from mltc_tf.training.run_folder import BOARD, FIGURES
from mltc_tf.training.validation import deciding_rows

# isort: split
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hparams
from tensorboard.plugins.pr_curve import summary as pr_curve

_MOST_LABELS_DRAWN = 100
_MOST_CURVES = 20
_CURVE_POINTS = 101


class Board:
    """Steps count finished epochs. Pictures and curves show the most frequent labels."""

    def __init__(
        self, run: Path, options: TrainOptions, labels: Sequence[str], counts: np.ndarray
    ) -> None:
        self.folder, self.figures = run / BOARD, run / FIGURES
        self.figures.mkdir(parents=True, exist_ok=True)
        self.options, self.labels, self.counts = options, labels, counts
        self.shown = np.argsort(-counts, kind="stable")[:_MOST_LABELS_DRAWN]
        self.writer = tf.summary.create_file_writer(str(self.folder))

    def write_start(self, head: Head) -> None:
        with self.writer.as_default():
            hparams.hparams(dataclasses.asdict(self.options), trial_id=str(self.folder.parent))
        graph = list(head.label_matrices(self.shown).items())[:1]
        self.write_heat_maps(dict(graph), step=0)

    def write_epoch(self, epoch: int, figures: Mapping[str, float]) -> None:
        for name, value in figures.items():
            tag = f"validation/{name[4:]}" if name.startswith("val_") else f"train/{name}"
            # The rates are those at the epoch's start.
            with self.writer.as_default(epoch - name.endswith("learning_rate")):
                tf.summary.scalar(tag, value)
        self.writer.flush()

    def write_best(self, model: TrainedModel, scored: Mapping[str, Scored], epoch: int) -> None:
        """The kept model. Curves are of the validation split, and correlations of the last one."""
        for name, result in scored.items():
            self.write_scalars(
                {f"with best epoch/{name}_{m}": result.metrics[m] for m in HEADLINE}, epoch
            )
        head, last = model.network.head, list(scored.values())[-1]
        gold, vectors = last.corpus.label_matrix(self.labels), head.label_vectors()
        analysis = label_analysis(
            gold[:, self.shown], last.predicted[:, self.shown], vectors[self.shown]
        )
        self.write_heat_maps(head.label_matrices(self.shown) | analysis, epoch)
        validation = scored["validation"]
        rows = deciding_rows(len(validation.corpus), len(self.labels))
        gold = validation.corpus.label_matrix(self.labels)[rows].toarray()
        scores = np.array([validation.scores[row] for row in rows])
        self._write_curve("all labels", gold.ravel(), scores.ravel(), epoch)
        for label in self.shown[:_MOST_CURVES]:
            self._write_curve(
                f"label/{self.labels[label]}", gold[:, label], scores[:, label], epoch
            )
        self._write_projector(vectors)
        self.writer.flush()

    def write_scalars(self, values: Mapping[str, Any], step: int) -> None:
        with self.writer.as_default(step):
            for tag, value in values.items():
                tf.summary.scalar(tag, value)
        self.writer.flush()

    def write_heat_maps(self, matrices: Mapping[str, np.ndarray], step: int) -> None:
        names = [self.labels[label] for label in self.shown]
        with self.writer.as_default(step):
            for title, matrix in matrices.items():
                png = heat_map_png(matrix, names, title)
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
