"""Scoring a label by its most similar tokens. `keras.ops` alone, so it runs on any backend."""

from typing import Any

from keras import ops

START_GATE = 0.1  # how much of a graph's or a reader's output joins its input at first
_START_SHARPNESS = 10.0  # logits for a cosine of 1


def unit_length(vectors: Any) -> Any:
    vectors = ops.cast(vectors, "float32")
    return vectors * inverse_length(vectors)


def inverse_length(vectors: Any) -> Any:
    """The small term keeps the gradient finite where ReLU has zeroed a whole node."""
    return ops.rsqrt(ops.sum(ops.square(vectors), axis=-1, keepdims=True) + 1e-6)


def focused_votes(cosines: Any, log_sharpness: Any, present: Any) -> Any:
    """Each token's part of each logit, texts x tokens x labels. The closest tokens count most."""
    votes = _START_SHARPNESS * ops.exp(log_sharpness) * cosines
    return ops.softmax(ops.where(present[:, :, None], votes, -1e9), axis=1) * votes
