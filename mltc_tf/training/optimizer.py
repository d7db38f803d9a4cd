"""Adam with one global clip, and with a rate and a warm-up of its own for BERT."""

from collections.abc import Iterable
from typing import Any

from mltc_tf.options import TrainOptions
from mltc_tf.runtime import keras, tf


class TwoRateAdam(keras.optimizers.Adam):
    def __init__(self, options: TrainOptions, steps: int, encoder_weights: Iterable[Any]) -> None:
        super().__init__(float(options.learning_rate), global_clipnorm=options.clip_norm)
        self.options, self.steps = options, steps
        self.encoder_weights = frozenset(map(self._var_key, encoder_weights))

    def rates(self) -> tuple[tf.Tensor, tf.Tensor]:
        """The head's and the encoder's, for the next step."""
        step = tf.cast(self.iterations, tf.float32)
        left = 1 - step / self.steps if self.options.decay else tf.ones(())
        warmed = tf.minimum(1.0, (step + 1) / max(self.options.warmup * self.steps, 1))
        return left * self.options.learning_rate, left * warmed * self.options.encoder_learning_rate

    def update_step(self, gradient: tf.Tensor, variable: Any, learning_rate: Any) -> None:
        head_rate, encoder_rate = self.rates()
        in_encoder = self._var_key(variable) in self.encoder_weights
        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, tf.float32)
        # Keras's arithmetic in one op, which passes over a large weight once and not ten times.
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].handle,
            v=self._velocities[index].handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=encoder_rate if in_encoder else head_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=gradient,
        )
