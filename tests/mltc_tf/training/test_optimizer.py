import numpy as np
import pytest

from magnet_tf.presets import MAGNET
from mltc_tf.runtime import keras, tf
from mltc_tf.training.optimizer import TwoRateAdam

PAPER = MAGNET.options("paper")


def test_the_global_norm_is_clipped_to_10():
    optimizer = TwoRateAdam(PAPER, 10, [keras.Variable([0.0]), keras.Variable([0.0])])
    assert optimizer.apply([tf.constant([30.0]), tf.constant([40.0])], 0) == 50
    # After one step, Adam's momentum is a tenth of the gradient that it was given.
    assert [10 * m.numpy().item() for m in optimizer.moments[0]] == pytest.approx([6, 8])


def test_the_steps_equal_keras_adams():
    ours, theirs = keras.Variable([1.0, 2.0]), keras.Variable([1.0, 2.0])
    fused, adam = TwoRateAdam(PAPER, 10, [ours]), keras.optimizers.Adam(1e-3, global_clipnorm=10)
    for step, gradient in enumerate(([1.0, -2.0], [0.5, 30.0], [-4.0, 0.0])):
        fused.apply([tf.constant(gradient)], step)
        adam.apply([tf.constant(gradient)], [theirs])
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_an_overflow_skips_the_step_and_halves_the_loss_scale():
    weight = keras.Variable([1.0])
    optimizer = TwoRateAdam(PAPER, 10, [weight], scale_loss=True)
    optimizer.apply([tf.constant([np.inf])], 0)
    assert (weight.numpy().item(), optimizer.loss_scale.numpy()) == (1, 2**14)
    assert optimizer.apply([tf.constant([3.0 * 2**14])], 1) == 3
    assert weight.numpy().item() == pytest.approx(0.999)
