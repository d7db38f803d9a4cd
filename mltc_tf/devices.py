"""The devices and the workers that share one training run, through tf.distribute."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from mltc_tf.cluster import this_worker
from mltc_tf.errors import InputError
from mltc_tf.runtime import tf


class Devices:
    """Row r of every split belongs to worker `r % workers`, which alone embeds and reads it."""

    def __init__(self, strategy: tf.distribute.Strategy, worker: int = 0) -> None:
        self.strategy, self.worker, self.is_chief = strategy, worker, worker == 0
        self.replicas = strategy.num_replicas_in_sync
        self.local_replicas = len(strategy.extended.worker_devices) if self.replicas > 1 else 1
        self.workers = self.replicas // self.local_replicas

    def owns(self, rows: np.ndarray) -> np.ndarray:
        return rows % self.workers == self.worker

    def run(self, function: Callable[..., Any], shares: Sequence[Any]) -> Any:
        """Calls it on each local replica with its share. Returns the first one's result."""
        result = self.strategy.run(function, self._per_replica(shares))
        return self.strategy.experimental_local_results(result)[0]

    def total(self, values: np.ndarray) -> np.ndarray:
        """The float32 sum of what each worker gives. All must ask, in the same order."""
        if self.workers == 1:
            return values
        mine = tf.constant(values, tf.float32)
        shares = [mine, *[tf.zeros_like(mine)] * (self.local_replicas - 1)]
        return self.strategy.reduce("SUM", self._per_replica(shares), axis=None).numpy()

    def chiefs_array(self, values: np.ndarray) -> np.ndarray:
        return self.total(values if self.is_chief else np.zeros_like(values)).astype(values.dtype)

    def chiefs_json(self, value: Any) -> Any:
        encoded = np.frombuffer(json.dumps(value).encode(), np.uint8)
        [size] = self.chiefs_array(np.array([len(encoded)]))
        return json.loads(self.chiefs_array(np.resize(encoded, size)).tobytes())

    def _per_replica(self, shares: Sequence[Any]) -> Any:
        return self.strategy.experimental_distribute_values_from_function(
            lambda context: shares[context.replica_id_in_sync_group % self.local_replicas]
        )


ALONE = Devices(tf.distribute.get_strategy())


@contextmanager
def lost_worker_advice() -> Iterator[None]:
    try:
        yield
    except (tf.errors.UnavailableError, tf.errors.AbortedError, tf.errors.CancelledError):
        if this_worker() is None:
            raise
        raise InputError(
            "Another worker has stopped. Start every worker again with the same command: the run "
            "goes on from its last checkpoint."
        ) from None


@cache  # a process can join its cluster only once
def find_devices(distribute: str) -> Devices:
    if distribute == "off":
        return ALONE
    if distribute == "auto" and (worker := this_worker()) is not None:
        return Devices(tf.distribute.MultiWorkerMirroredStrategy(), worker)
    local = tf.config.list_logical_devices("GPU")
    if distribute == "mirrored":
        local = local or tf.config.list_logical_devices("CPU")
    return Devices(tf.distribute.MirroredStrategy(local)) if len(local) > 1 else ALONE
