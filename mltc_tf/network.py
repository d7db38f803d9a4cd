"""An encoder with an architecture's head on top, and what the head must provide."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.encoder.choice import Encoder
from mltc_tf.encoder.features import Features
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import keras, tf


@dataclass(frozen=True)
class LabelFacts:
    """What the training split says about the labels."""

    marks: csr_array  # texts x labels
    vectors: np.ndarray  # labels x label width: BERT's reading of each name or description

    def log_odds(self) -> np.ndarray:
        positives = self.marks.sum(axis=0) + 0.5
        return np.log(positives / (self.marks.shape[0] + 1 - positives))


class TokenEvidence(NamedTuple):
    """Each is texts x tokens x labels."""

    edges: Any  # from 0 to 1
    contributions: Any  # each token's part of each logit


class Head(keras.layers.Layer):
    """Maps hidden states and their mask to float32 logits, texts x labels.

    Weights are saved under their paths, so a head names each of its layers and builds them in
    `build`, which receives the shape of the states.
    """

    def __init__(self, options: TrainOptions, label_count: int, label_width: int) -> None:
        super().__init__(name="head")
        self.options, self.label_count, self.label_width = options, label_count, label_width

    def start_from(self, facts: LabelFacts) -> None:
        """Sets the weights that start from the data. Loading a model does not call it."""
        raise NotImplementedError

    def label_vectors(self) -> np.ndarray:
        """Labels x features: what the graph has made of each label."""
        raise NotImplementedError

    def label_matrices(self) -> dict[str, np.ndarray]:
        """Labels x labels matrices worth looking at, by title. The label graph comes first."""
        raise NotImplementedError

    def observe(self, batches: Iterable[tuple[tf.Tensor, np.ndarray]]) -> None:
        """After training, offers some validation states and masks, to keep a summary of."""

    def token_evidence(self, states: tf.Tensor, present: tf.Tensor) -> TokenEvidence | None:
        """A head without such evidence is explained by deleting words."""
        return None

    def probabilities(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(logits)

    def text_losses(self, marks: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        """One loss per text: by default, binary cross-entropy summed over the labels."""
        return tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(marks, logits), axis=1)


class Network(keras.Model):
    def __init__(self, encoder: Encoder, head: Head) -> None:
        super().__init__(name="network")
        head.build((None, None, encoder.width))
        self.encoder, self.head = encoder, head
        self.gradient_norm = keras.metrics.Mean(name="gradient_norm")
        self.built = True
        self._infer = tf.function(lambda batch: self(batch, training=False), autograph=False)
        self._evidence = tf.function(
            lambda batch: head.token_evidence(encoder(batch), batch["mask"]), autograph=False
        )

    def call(self, inputs: Mapping[str, tf.Tensor], training: bool = False) -> tf.Tensor:
        states = self.encoder(inputs, training=training)
        return self.head(states, inputs["mask"], training=training)

    def make_train_function(self, force: bool = False) -> None:
        """Traces once, on the dataset's open shapes. Keras's own would trace for several."""
        self.train_function = tf.function(
            lambda batches: self.train_step(next(batches)), autograph=False
        )

    def train_step(self, data: tuple[Any, tf.Tensor]) -> dict[str, tf.Tensor]:
        """Keras's step, which also reports the norm of the gradient before clipping."""
        inputs, marks = data
        options = self.head.options
        largest = options.batch_size * options.max_length * options.max_windows
        fits = largest <= options.micro_batch_tokens
        loss, gradients = (self._gradients if fits else self._gradients_in_parts)(inputs, marks)
        norm = tf.linalg.global_norm(gradients) / self.optimizer.scale_loss(tf.ones(()))
        finite = tf.math.is_finite(norm)  # the loss scaler skips a step that overflowed
        self.gradient_norm.update_state(tf.where(finite, norm, 0), tf.cast(finite, tf.float32))
        self._loss_tracker.update_state(loss, sample_weight=tf.shape(marks)[0])
        self.optimizer.apply(gradients, self.trainable_weights)
        return self.get_metrics_result()

    def _gradients(
        self, inputs: Any, marks: tf.Tensor, share: Any = 1.0
    ) -> tuple[tf.Tensor, list[tf.Tensor]]:
        with tf.GradientTape() as tape:
            loss = share * self.compute_loss(y=marks, y_pred=self(inputs, training=True))
            scaled_loss = self.optimizer.scale_loss(loss)
        gradients = tape.gradient(scaled_loss, self.trainable_weights)
        return loss, [tf.convert_to_tensor(gradient) for gradient in gradients]

    def _gradients_in_parts(self, inputs: Any, marks: tf.Tensor) -> tuple[tf.Tensor, list]:
        texts, tokens = tf.shape(marks)[0], tf.size(inputs["mask"])
        parts = tf.minimum(texts, 1 + (tokens - 1) // self.head.options.micro_batch_tokens)

        def add_part(part: tf.Tensor, totals: Any) -> tuple[tf.Tensor, Any]:
            rows = tf.range(part, texts, parts)
            some_inputs, some_marks = tf.nest.map_structure(
                lambda values: tf.gather(values, rows), (inputs, marks)
            )
            share = tf.cast(tf.size(rows) / texts, tf.float32)
            result = self._gradients(some_inputs, some_marks, share)
            return part + 1, tf.nest.map_structure(tf.add, totals, result)

        zeros = (tf.zeros(()), [tf.zeros(weight.shape) for weight in self.trainable_weights])
        return tf.while_loop(
            lambda part, _: part < parts, add_part, (0, zeros), parallel_iterations=1
        )[1]

    def logits(self, features: Features) -> np.ndarray:
        """Texts x labels, in the order of `features`."""
        logits = np.empty((len(features), self.head.label_count), np.float32)
        for rows, batch_logits in _in_batches(self._infer, features):
            logits[rows] = batch_logits
        return logits

    def token_evidence(self, features: Features) -> list[TokenEvidence | None]:
        """Per text, without its padding."""
        found: list[TokenEvidence | None] = [None] * len(features)
        if type(self.head).token_evidence is not Head.token_evidence:
            for rows, batch in _in_batches(self._evidence, features):
                for row, *parts in zip(rows, *map(np.asarray, batch), strict=True):
                    found[row] = TokenEvidence(*(part[: features.lengths[row]] for part in parts))
        return found


def _in_batches(function: Any, features: Features) -> Iterator[tuple[np.ndarray, Any]]:
    traced = function.get_concrete_function(features.spec)
    for rows in features.inference_batches():
        yield rows, traced(tf.nest.map_structure(tf.constant, features.batch(rows)))
