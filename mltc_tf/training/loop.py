"""Epochs of steps, with early stopping and checkpoints."""

import dataclasses
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.encoder.features import Features
from mltc_tf.network import Network
from mltc_tf.options import TrainOptions
from mltc_tf.progress import log, progress_bar
from mltc_tf.runtime import memory_advice
from mltc_tf.training.checkpoint import Checkpoint
from mltc_tf.training.optimizer import TwoRateAdam
from mltc_tf.training.pipeline import steps_per_epoch, training_dataset
from mltc_tf.training.signals import deferred_signals
from mltc_tf.training.standing import Standing
from mltc_tf.training.step import step_function
from mltc_tf.training.validation import Validation

_SHOWN = {
    "loss": "loss",
    "val_loss": "validation: loss",
    "val_micro_f1": "micro-F1",
    "val_macro_f1": "macro-F1",
}


class Loop:
    """Every worker runs it in step. Only the chief has a `checkpoint`."""

    def __init__(
        self,
        network: Network,
        features: Features,
        marks: csr_array,
        options: TrainOptions,
        validation: Validation,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.network, self.features, self.marks, self.options = network, features, marks, options
        self.validation, self.checkpoint, self.devices = validation, checkpoint, features.devices
        self.steps = steps_per_epoch(features, options)
        with self.devices.strategy.scope():
            self.optimizer = TwoRateAdam(
                options,
                self.steps * options.epochs,
                network.trainable_weights,
                network.encoder.tuned,
                scale_loss=network.compute_dtype == "float16",
            )
        self.standing = Standing()
        self.best_weights: list[np.ndarray] = []

    @memory_advice()
    def run(self, on_epoch: Callable[[int, dict[str, float]], None] = lambda *_: None) -> Standing:
        """Ends with the best epoch's weights. `on_epoch` also hears of those before a resume."""
        self._start()
        self.first_step = self.standing.step
        for number, figures in enumerate(self.standing.history, 1):
            on_epoch(number, figures)
        take_step = step_function(self.network, self.optimizer, self.devices)
        # A worker that waited for a step could wait for one that has already gone.
        defer = self.checkpoint is not None and self.devices.workers == 1
        with (
            training_dataset(self.features, self.marks, self.options, self.standing.step) as data,
            deferred_signals(defer) as signals,
        ):
            batches = iter(data)
            while not (signals or self._is_done()):
                if self._take_steps(lambda: take_step(batches), signals):
                    self._end_epoch()
                    on_epoch(len(self.standing.history), self.standing.history[-1])
                    self._save_if_due(0, forced=self._is_done())
                    self._announce_epoch()
            if signals:
                self._save()
                log.info("Saved step %d. The same command goes on from it.", self.standing.step)
        if not self._is_done():  # the program's own handler let it live
            raise KeyboardInterrupt
        for weight, value in zip(self.network.trainable_weights, self.best_weights, strict=True):
            weight.assign(value)
        return self.standing

    def kept_epoch(self) -> int:
        noise = 0.4 / len(self.validation.gold) ** 0.5  # about one standard error of micro-F1
        return self.standing.best_epoch(noise * self.options.favour_late)

    def _is_done(self) -> bool:
        finished = len(self.standing.history) == self.options.epochs
        return finished or self.standing.has_stalled(self.options.patience)

    def _take_steps(self, take_step: Callable[[], Any], signals: list[int]) -> bool:
        """Those left of this epoch. Returns whether it got through them."""
        epoch = len(self.standing.history)
        done, title = self.standing.step - epoch * self.steps, self._title(epoch + 1)
        with progress_bar(title, self.steps, "batch", initial=done) as bar:
            for _ in range(done, self.steps):
                started = time.perf_counter()
                loss, norm, texts = map(float, take_step())
                self.standing.add_step(round(texts), loss, norm, time.perf_counter() - started)
                bar.set_postfix(loss=f"{loss:.4f}", refresh=False)
                bar.update()
                if signals:
                    return False
                self._save_if_due(self.options.checkpoint_seconds)
        return True

    def _end_epoch(self) -> None:
        rates = map(float, self.optimizer.rates(self.standing.step - self.steps))
        names = ["learning_rate", *["encoder_learning_rate"] * bool(self.network.encoder.tuned)]
        figures = dict(zip(names, rates, strict=False)) | self.validation.figures()
        # Workers on unlike processors may round differently, and must still stop together.
        self.standing.end_epoch(int(self.features.lengths.sum()), self.devices.chiefs_json(figures))
        if self.kept_epoch() == len(self.standing.history):
            self.best_weights = [weight.numpy() for weight in self.network.trainable_weights]

    def _announce_epoch(self) -> None:
        figures, title = self.standing.history[-1], self._title(len(self.standing.history))
        shown = "  ".join(f"{words} {figures[name]:.4f}" for name, words in _SHOWN.items())
        log.info("%s  %.0f s  %s", title, figures["seconds"], shown)

    def _title(self, epoch: int) -> str:
        return f"Epoch {epoch}/{self.options.epochs}"

    def _variables(self) -> dict[str, Any]:
        weights = {f"weight/{n}": weight for n, weight in enumerate(self.network.weights)}
        return weights | {f"adam/{n}": slot for n, slot in enumerate(self.optimizer.variables)}

    def _save_if_due(self, least_seconds: float, forced: bool = False) -> None:
        if self.checkpoint and (forced or self.checkpoint.is_due(least_seconds)):
            self._save()

    def _save(self) -> None:
        assert self.checkpoint
        arrays = {name: np.asarray(v.numpy()) for name, v in self._variables().items()}
        arrays |= {f"best/{n}": value for n, value in enumerate(self.best_weights)}
        self.checkpoint.save(dataclasses.asdict(self.standing), arrays)

    def _start(self) -> None:
        """Gives every worker the chief's state: its checkpoint's, or else its first weights."""
        stored = self.checkpoint if self.checkpoint and self.checkpoint.exists() else None
        self.standing = Standing(**self.devices.chiefs_json(stored.standing() if stored else {}))

        def chiefs(name: str, variable: Any) -> np.ndarray:
            own = stored.array(name) if stored else np.asarray(variable.numpy())
            return self.devices.chiefs_array(own)

        if stored or self.devices.workers > 1:
            for name, variable in self._variables().items():
                variable.assign(chiefs(name, variable))
        if self.standing.history:
            weights = enumerate(self.network.trainable_weights)
            self.best_weights = [chiefs(f"best/{n}", weight) for n, weight in weights]
        if self.standing.step:
            log.info("Going on from step %d.", self.standing.step)
