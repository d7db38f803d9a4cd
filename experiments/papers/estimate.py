"""Rough time and disk for a job, from its arithmetic and this machine's speed at multiplying."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np

from experiments.papers.methods import Linear, Method, Neural
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.encoder.checkpoint import CONFIG, find_checkpoint
from mltc_tf.files.json_files import read_json
from mltc_tf.options import TrainOptions

_SHARE_OF_PEAK = 0.55
_START_SECONDS = 10  # building and tracing
_SECONDS_PER_LINEAR_WORD = 8e-8  # for each label and setting
_UPDATE_OPERATIONS = 400  # Adam waits on memory; this many would take as long, for each weight
_PIECES_PER_WORD = 1.35
_USUAL_EPOCHS = 25  # early stopping ends a longer run about here


class Estimate(NamedTuple):
    seconds: float
    embedding_seconds: float = 0  # shared by the jobs on one corpus, like the cache
    cache_bytes: float = 0
    checkpoint_bytes: float = 0


def estimate(method: Method, options: TrainOptions | None, splits: Splits) -> Estimate:
    if isinstance(method, Linear):
        trials = len(method.recipe.costs) * len(method.recipe.class_weights)
        words = _tokens(splits.train, 10**6) * len(splits.labels) * trials
        return Estimate(1 + words * _SECONDS_PER_LINEAR_WORD)
    if not (isinstance(method, Neural) and options):
        return Estimate(1)
    config = read_json(find_checkpoint(options.encoder, options.max_length) / CONFIG)
    width = config["hidden_size"]
    encoder = 12 * width**2 * config["num_hidden_layers"]
    tuned = encoder if options.tuned_layers else 0
    updated = tuned + config["vocab_size"] * width if tuned else 0
    if options.embeddings != "bert":
        updated = options.vocab_size * width
    train, validation, test = (
        _tokens(part, options.max_length) for part in (splits.train, splits.validation, splits.test)
    )
    per_token = 2 * (tuned + method.weights_per_token)
    steps = len(splits.train) / options.batch_size
    epoch = (3 * train + validation) * per_token + steps * updated * _UPDATE_OPERATIONS
    operations = min(options.epochs, _USUAL_EPOCHS) * epoch + (validation + test) * per_token
    seconds = _START_SECONDS + operations / _operations_per_second()
    cached = train + validation + test if options.embeddings == "bert" and not tuned else 0
    return Estimate(
        seconds * (len(splits.labels) if method.per_label else 1),
        embedding_seconds=cached * 2 * encoder / _operations_per_second(),
        cache_bytes=cached * 2 * width,
        checkpoint_bytes=2 * 16 * (updated + 5e6),  # the old one stays until the new one is whole
    )


def _tokens(corpus: Corpus | None, most: int) -> float:
    if not corpus:
        return 0
    sample = corpus.texts[:: 1 + len(corpus) // 500]
    lengths = [min(most, 2 + _PIECES_PER_WORD * len(text.split())) for text in sample]
    return len(corpus) * float(np.mean(lengths))


@cache
def _operations_per_second() -> float:
    from mltc_tf.runtime import tf

    side = 4096 if tf.config.list_physical_devices("GPU") else 1024
    square, times = tf.ones((side, side)), []
    multiply = tf.function(lambda x: tf.reduce_sum(x @ x), autograph=False)
    for _ in range(8):
        started = time.perf_counter()
        multiply(square).numpy()
        times.append(time.perf_counter() - started)
    return _SHARE_OF_PEAK * 2 * side**3 / min(times)
