"""The tf.data pipeline that feeds the training steps."""

import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.encoder.batching import training_batches
from mltc_tf.encoder.features import Features
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf


class Share(NamedTuple):
    """One replica's texts of a batch."""

    inputs: Any
    marks: Any
    weights: Any  # each text's part in the mean loss of the whole batch


def steps_per_epoch(features: Features, options: TrainOptions) -> int:
    return math.ceil(len(features) / options.batch_size)


@contextmanager
def training_dataset(
    features: Features, marks: csr_array, options: TrainOptions, first_step: int = 0
) -> Iterator[tf.data.Dataset]:
    """Each step's number and local shares, bucketed by length and streamed from the cache.

    A Python thread reads one batch ahead. `from_generator` and `prefetch` would leave Python work
    on TensorFlow's threads, which hangs the interpreter at exit after an error or Ctrl-C.
    """
    steps, replicas = steps_per_epoch(features, options), features.devices.local_replicas
    share_spec = Share(features.spec, tf.TensorSpec([None, marks.shape[1]]), tf.TensorSpec([None]))
    flat_spec = tf.nest.flatten((share_spec,) * replicas)
    ahead: dict[int, Future] = {}

    @lru_cache(maxsize=1)
    def plan(epoch: int) -> list[np.ndarray]:
        return training_batches(features.lengths, options.batch_size, options.seed, epoch)

    def share(rows: np.ndarray, weight: float) -> Share:
        if not len(rows):  # every replica must take every step
            rows, weight = np.array([features.owned.argmax()]), 0
        weights = np.full(len(rows), weight, np.float32)
        return Share(features.batch(rows), marks[rows].toarray(), weights)

    def read(step: int) -> list[np.ndarray]:
        rows = plan(step // steps)[step % steps]
        own = rows[features.owned[rows]]
        return tf.nest.flatten([share(own[n::replicas], 1 / len(rows)) for n in range(replicas)])

    def take(step: np.int64) -> list[np.ndarray]:
        arrays = ahead[int(step)].result()
        ahead[int(step) + 1] = reader.submit(read, int(step) + 1)
        del ahead[int(step)]
        return arrays

    def batch(step: tf.Tensor) -> tuple:
        tensors = tf.numpy_function(take, [step], [s.dtype for s in flat_spec])
        shaped = [tf.ensure_shape(t, s.shape) for t, s in zip(tensors, flat_spec, strict=True)]
        return step, tf.nest.pack_sequence_as((share_spec,) * replicas, shaped)

    settings = tf.data.Options()
    settings.autotune.enabled = False  # it would add a prefetch
    settings.threading.private_threadpool_size = 1  # the reader may need the shared ones for BERT
    with ThreadPoolExecutor(1) as reader:
        ahead[first_step] = reader.submit(read, first_step)
        numbers = tf.data.Dataset.range(first_step, steps * options.epochs)
        try:
            yield numbers.map(batch).with_options(settings)
        except tf.errors.OpError:
            for future in ahead.values():
                future.result()  # raises the reader's own error, which TensorFlow has wrapped
            raise
