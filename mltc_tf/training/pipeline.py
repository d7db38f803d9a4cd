"""The tf.data pipeline that feeds `fit`."""

import math
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.encoder.batching import training_batches
from mltc_tf.encoder.features import Features
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf


def steps_per_epoch(features: Features, options: TrainOptions) -> int:
    return math.ceil(len(features) / options.batch_size)


@contextmanager
def training_dataset(
    features: Features, marks: csr_array, options: TrainOptions
) -> Iterator[tf.data.Dataset]:
    """All the epochs end to end, bucketed by length and streamed from the cache.

    A Python thread reads one batch ahead. `from_generator` and `prefetch` would leave Python work
    on TensorFlow's threads, which hangs the interpreter at exit after an error or Ctrl-C.
    """
    steps = steps_per_epoch(features, options)
    spec = (features.spec, tf.TensorSpec([None, marks.shape[1]], tf.float32))
    flat_spec = tf.nest.flatten(spec)
    ahead: dict[int, Future] = {}

    @lru_cache(maxsize=1)
    def plan(epoch: int) -> list[np.ndarray]:
        return training_batches(features.lengths, options.batch_size, options.seed, epoch)

    def read(step: int) -> list[np.ndarray]:
        rows = plan(step // steps)[step % steps]
        return tf.nest.flatten((features.batch(rows), marks[rows].toarray()))

    def take(step: np.int64) -> list[np.ndarray]:
        current = ahead.pop(int(step), None) or reader.submit(read, int(step))
        ahead[int(step) + 1] = reader.submit(read, int(step) + 1)
        return current.result()

    def batch(step: tf.Tensor) -> tuple:
        tensors = tf.numpy_function(take, [step], [s.dtype for s in flat_spec])
        shaped = [tf.ensure_shape(t, s.shape) for t, s in zip(tensors, flat_spec, strict=True)]
        return tf.nest.pack_sequence_as(spec, shaped)

    settings = tf.data.Options()
    settings.autotune.enabled = False  # it would add a prefetch
    with ThreadPoolExecutor(1) as reader:
        yield tf.data.Dataset.range(steps * options.epochs).map(batch).with_options(settings)
