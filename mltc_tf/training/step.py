"""One training step, on any number of replicas.

Keras's `fit` is not used: it fails on several workers, and cannot resume within an epoch.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from mltc_tf.devices import Devices
from mltc_tf.network import Network
from mltc_tf.runtime import tf
from mltc_tf.training.optimizer import TwoRateAdam
from mltc_tf.training.pipeline import Share

Gradients = tuple[tf.Tensor, list[tf.Tensor]]  # the loss, and the scaled loss's for each weight


def step_function(network: Network, optimizer: TwoRateAdam, devices: Devices) -> Callable:
    """Given the pipeline's iterator, takes a step, and returns its loss, norm and texts."""
    options = network.head.options
    longest = options.max_length * options.max_windows
    fits = options.batch_size * network.head.text_cost(longest) <= options.micro_batch_tokens

    def on_replica(step: tf.Tensor, *parts: Any) -> tuple[tf.Tensor, ...]:
        share = Share(*parts)
        replica = tf.distribute.get_replica_context()
        _seed_dropout(network, step, replica.replica_id_in_sync_group)
        found = (_gradients if fits else _gradients_in_parts)(network, optimizer, share)
        own = (*found, tf.reduce_sum(tf.sign(share.weights)))
        loss, gradients, texts = replica.all_reduce("SUM", own) if devices.replicas > 1 else own
        return loss, optimizer.apply(gradients, step), texts

    def take_step(batches: Any) -> tuple[tf.Tensor, ...]:
        step, shares = next(batches)
        return devices.run(partial(on_replica, step), list(map(tuple, shares)))

    return tf.function(take_step, autograph=False)


def _seed_dropout(network: Network, step: tf.Tensor, replica: tf.Tensor) -> None:
    """From the seed, the step and the replica alone, so a resumed run drops the same units."""
    states = [v for v in network.variables if v.name == "seed_generator_state"]
    key = tf.stack([tf.cast(replica, tf.int64) * 2**31 + network.head.options.seed, step])
    seeds = tf.random.stateless_uniform([len(states), 2], key, 0, 2**30, tf.int64)
    for state, seed in zip(states, tf.unstack(seeds), strict=True):
        state.assign(tf.cast(seed, state.dtype))


def _gradients(network: Network, optimizer: TwoRateAdam, share: Share) -> Gradients:
    with tf.GradientTape() as tape:
        states = network.encoder(share.inputs, training=True)
        losses = network.head.training_losses(states, share.inputs["mask"], share.marks)
        loss = tf.reduce_sum(share.weights * losses)
        scaled_loss = optimizer.loss_scale * loss
    gradients = tape.gradient(scaled_loss, optimizer.weights, unconnected_gradients="zero")
    return loss, [tf.convert_to_tensor(gradient) for gradient in gradients]


def _gradients_in_parts(network: Network, optimizer: TwoRateAdam, share: Share) -> Gradients:
    texts, length = tf.unstack(tf.shape(share.inputs["mask"]))
    cost = network.head.text_cost(tf.cast(length, tf.float32))
    at_once = tf.maximum(1, tf.cast(network.head.options.micro_batch_tokens / cost, tf.int32))
    parts = 1 + (texts - 1) // at_once

    def add_part(part: tf.Tensor, totals: Gradients) -> tuple[tf.Tensor, Gradients]:
        rows = tf.range(part, texts, parts)
        some = tf.nest.map_structure(lambda values: tf.gather(values, rows), share)
        return part + 1, tf.nest.map_structure(tf.add, totals, _gradients(network, optimizer, some))

    zeros = (tf.zeros(()), [tf.zeros(weight.shape) for weight in optimizer.weights])
    return tf.while_loop(lambda part, _: part < parts, add_part, (0, zeros), parallel_iterations=1)[
        1
    ]
