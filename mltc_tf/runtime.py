"""Starts TensorFlow without its noise. Take `tf`, `tf_text` and `keras` from here."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from mltc_tf.errors import InputError

__all__ = [
    "collector_paused",
    "keras",
    "memory_advice",
    "precision_policy",
    "tf",
    "tf_keras",
    "tf_text",
]

_START_UP = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "1",  # off by default on AMD processors, where it also pays
}


@contextmanager
def _native_stderr_silenced() -> Iterator[None]:
    """TensorFlow's first messages ignore every log level and go straight to descriptor 2."""
    sys.stderr.flush()
    original = os.dup(2)
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large import makes many objects and no garbage, and searching them takes seconds."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


with (
    patch.dict(os.environ, {**_START_UP, **os.environ}),
    _native_stderr_silenced(),
    collector_paused(),
):
    import keras
    import tensorflow as tf
    import tensorflow_text as tf_text
    import tf_keras

    _HAS_GPU = bool(tf.config.list_physical_devices("GPU"))

if keras.backend.backend() != "tensorflow":
    raise ImportError(
        f"Keras is set to its {keras.backend.backend()} backend, but the encoder and the trainer "
        "need TensorFlow. Set KERAS_BACKEND=tensorflow. The graph layers work on any backend."
    )


@contextmanager
def memory_advice() -> Iterator[None]:
    try:
        yield
    except tf.errors.ResourceExhaustedError:
        raise InputError(
            "The device ran out of memory. Halve --micro_batch_tokens: a batch then runs in more "
            "parts, with the same gradient. If even one text is too much, lower --max_windows, "
            "--max_length or --tuned_layers."
        ) from None


def resolve_precision(precision: str) -> str:
    if precision == "auto":
        return "mixed_float16" if _HAS_GPU else "float32"
    return precision


@contextmanager
def precision_policy(precision: str) -> Iterator[None]:
    """Layers made inside take this policy, in Keras 3 and in the Keras 2 under `TFBertModel`."""
    libraries = (keras.mixed_precision, tf_keras.mixed_precision)
    before = [library.global_policy() for library in libraries]
    for library in libraries:
        library.set_global_policy(resolve_precision(precision))
    try:
        yield
    finally:
        for library, policy in zip(libraries, before, strict=True):
            library.set_global_policy(policy)
