"""Swaps two kinds of op inside a built `TFBertModel`. Its weights and its answers stay."""

from collections.abc import Callable
from typing import Any

from mltc_tf.runtime import keras, tf, tf_keras


def seed_dropout(bert: Any, seeds: keras.random.SeedGenerator, enabled: bool) -> None:
    """Keras 2's dropout keeps its random state inside an op, where a resumed run cannot set it."""
    for module in bert._flatten_layers():
        if hasattr(module, "dropout"):
            module.dropout = _dropout(module.dropout.rate * enabled, seeds)


def flatten_dense_layers(bert: Any) -> None:
    """Keras 2 reshapes between a product and its bias, so oneDNN cannot fuse them, or the GELU."""
    for layer in bert.bert.encoder.layer:
        wide = layer.intermediate
        wide.dense.activation, wide.intermediate_act_fn = wide.intermediate_act_fn, tf.identity
    for module in bert._flatten_layers():
        if isinstance(module, tf_keras.layers.Dense):
            module.call = _on_rows(module)


def _dropout(rate: float, seeds: keras.random.SeedGenerator) -> Callable[..., tf.Tensor]:
    def dropout(inputs: tf.Tensor, training: bool = False) -> tf.Tensor:
        return keras.random.dropout(inputs, rate, seed=seeds) if training and rate else inputs

    return dropout


def _on_rows(dense: Any) -> Callable[[tf.Tensor], tf.Tensor]:
    def call(inputs: tf.Tensor) -> tf.Tensor:
        rows = tf.reshape(inputs, [-1, dense.kernel.shape[0]])
        rows = dense.activation(tf.nn.bias_add(tf.matmul(rows, dense.kernel), dense.bias))
        return tf.reshape(rows, [tf.shape(inputs)[0], tf.shape(inputs)[1], dense.units])

    return call
