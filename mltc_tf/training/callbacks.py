"""What happens around the steps of `fit`."""

import math
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from mltc_tf.decisions.metrics import HEADLINE, score
from mltc_tf.decisions.rule import fit_rule
from mltc_tf.encoder.features import Features
from mltc_tf.errors import TrainingDiverged
from mltc_tf.options import TrainOptions
from mltc_tf.progress import log, progress_bar
from mltc_tf.runtime import keras

Logs = dict[str, Any]
_SHOWN = {
    "loss": "loss",
    "val_loss": "validation: loss",
    "val_micro_f1": "micro-F1",
    "val_macro_f1": "macro-F1",
}


class Throughput(keras.callbacks.Callback):
    def __init__(self, features: Features) -> None:
        super().__init__()
        self.texts, self.tokens = len(features), int(features.lengths.sum())

    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        self.started = time.perf_counter()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        seconds = time.perf_counter() - self.started
        logs["seconds"] = seconds
        logs["texts_per_second"] = self.texts / seconds
        logs["tokens_per_second"] = self.tokens / seconds


class StopWhenDiverged(keras.callbacks.Callback):
    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        require_finite(logs["loss"])


def require_finite(loss: float) -> None:
    if not math.isfinite(loss):
        raise TrainingDiverged(
            f"The loss became {float(loss)}, so training stopped and no model was saved. "
            "Lower the learning_rate, or set precision to float32."
        )


class Validation(keras.callbacks.Callback):
    """Adds the validation loss and metrics to the logs, under the run's decision rule."""

    def __init__(
        self, features: Features, gold: np.ndarray, labels: Sequence[str], options: TrainOptions
    ) -> None:
        super().__init__()
        self.features, self.gold, self.labels, self.options = features, gold, labels, options

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        logits = self.model.logits(self.features)
        logs["val_loss"] = float(np.mean(self.model.head.text_losses(self.gold, logits)))
        require_finite(logs["val_loss"])
        rule = fit_rule(self.options, self.gold, logits, self.model.head.probabilities)
        scores = rule.scores(logits, self.model.head.probabilities)
        metrics = score(self.gold, rule(scores), self.labels)
        logs.update({f"val_{name}": metrics[name] for name in HEADLINE})


class KeepBestEpoch(keras.callbacks.Callback):
    """Ends with the weights of the best validation micro-F1.

    A lower loss also counts as progress, because F1 can stay at zero for the first epochs.
    """

    def __init__(self, patience: int) -> None:
        super().__init__()
        self.patience = patience
        self.best = (-math.inf, -math.inf)
        self.lowest_loss = math.inf
        self.best_epoch = self.last_progress = 0

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        standing = (logs["val_micro_f1"], -logs["val_loss"])
        if standing > self.best:
            self.best, self.best_epoch, self.last_progress = standing, epoch, epoch
            self.weights = [weight.numpy() for weight in self.model.trainable_weights]
        if logs["val_loss"] < self.lowest_loss:
            self.lowest_loss, self.last_progress = logs["val_loss"], epoch
        if epoch - self.last_progress >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs: Logs | None = None) -> None:
        for weight, value in zip(self.model.trainable_weights, self.weights, strict=True):
            weight.assign(value)


class Progress(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch: int, logs: Logs | None = None) -> None:
        self.title = f"Epoch {epoch + 1}/{self.params['epochs']}"
        self.bar = progress_bar(self.title, self.params["steps"], "batch")

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        self.bar.set_postfix(loss=f"{logs['loss']:.4f}", refresh=False)
        self.bar.update()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self.bar.close()
        shown = [f"{title} {logs[name]:.4f}" for name, title in _SHOWN.items() if name in logs]
        log.info("%s  %.0f s  %s", self.title, logs["seconds"], "  ".join(shown))
