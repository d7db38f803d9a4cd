"""Adam with one global clip, a rate and a warm-up of its own for BERT, and loss scaling.

Keras's optimizers clip and look for overflow on each replica, before the gradients are added up.
This one is given the sum, so every replica takes the step that a single device would.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-7
_FIRST_SCALE = 2.0**15
_STEPS_TO_DOUBLE_SCALE = 2000


class TwoRateAdam:
    def __init__(
        self,
        options: TrainOptions,
        steps: int,
        weights: Sequence[Any],
        encoder_weights: Iterable[Any] = (),
        scale_loss: bool = False,
    ) -> None:
        self.options, self.steps, self.weights, self.scales_loss = (
            options,
            steps,
            weights,
            scale_loss,
        )
        self.in_encoder = frozenset(map(id, encoder_weights))
        self.moments = [[tf.Variable(tf.zeros(w.shape)) for w in weights] for _ in range(2)]
        self.updates = tf.Variable(0.0)
        self.loss_scale = tf.Variable(_FIRST_SCALE if scale_loss else 1.0)
        self.variables = [*self.moments[0], *self.moments[1], self.updates, self.loss_scale]

    def rates(self, step: Any) -> tuple[tf.Tensor, tf.Tensor]:
        """The head's and the encoder's, after `step` steps."""
        step = tf.cast(step, tf.float32)
        left = 1 - step / self.steps if self.options.decay else tf.ones(())
        warmed = tf.minimum(1.0, (step + 1) / max(self.options.warmup * self.steps, 1))
        return left * self.options.learning_rate, left * warmed * self.options.encoder_learning_rate

    def apply(self, gradients: Sequence[tf.Tensor], step: Any) -> tf.Tensor:
        """Takes the gradients of `loss_scale` times the loss. Returns their norm, unscaled."""
        if self.scales_loss:
            gradients = [gradient / self.loss_scale for gradient in gradients]
        norm = tf.linalg.global_norm(gradients)
        if not self.scales_loss:
            self._update(gradients, norm, step)
            return norm

        def update() -> tf.Tensor:
            self._update(gradients, norm, step)
            return tf.where(self.updates % _STEPS_TO_DOUBLE_SCALE == 0, 2.0, 1.0)

        # A step that overflowed is skipped, and the next one tries half the scale.
        change = tf.cond(tf.math.is_finite(norm), update, lambda: tf.constant(0.5))
        self.loss_scale.assign(change * self.loss_scale)
        return norm

    def _update(self, gradients: Sequence[tf.Tensor], norm: tf.Tensor, step: Any) -> None:
        head_rate, encoder_rate = self.rates(step)
        clip = self.options.clip_norm / tf.maximum(norm, self.options.clip_norm)
        updates = self.updates.assign_add(1)
        for weight, gradient, first, second in zip(
            self.weights, gradients, *self.moments, strict=True
        ):
            # Keras's arithmetic in one op, which passes over a large weight once and not ten times.
            tf.raw_ops.ResourceApplyAdam(
                var=weight.handle,
                m=first.handle,
                v=second.handle,
                beta1_power=_BETA_1**updates,
                beta2_power=_BETA_2**updates,
                lr=encoder_rate if id(weight) in self.in_encoder else head_rate,
                beta1=_BETA_1,
                beta2=_BETA_2,
                epsilon=_EPSILON,
                grad=clip * gradient,
            )
