"""An encoder with an architecture's head on top, and what the head must provide."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.encoder.batching import inference_batches
from mltc_tf.encoder.choice import Encoder
from mltc_tf.encoder.features import Features
from mltc_tf.options import TrainOptions
from mltc_tf.overlap import overlapped
from mltc_tf.runtime import keras, memory_advice, tf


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

    def label_matrices(self, shown: np.ndarray) -> dict[str, np.ndarray]:
        """Matrices among these labels that are worth a look, by title. The graph comes first."""
        raise NotImplementedError

    def label_side(self) -> dict[str, tf.Tensor]:
        """What depends on no text. Inference works it out once, and gives `call` it as `side`."""
        return {}

    def text_cost(self, length: Any) -> Any:
        """The memory that a text needs, in tokens of a model with few labels. Arithmetic only."""
        return length

    def observe(self, batches: Iterable[tuple[tf.Tensor, np.ndarray]]) -> None:
        """After training, offers some validation states and masks, to keep a summary of."""

    def token_evidence(self, states: tf.Tensor, present: tf.Tensor) -> TokenEvidence | None:
        """A head without such evidence is explained by deleting words."""
        return None

    def probabilities(self, logits: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(logits)

    def training_losses(self, states: tf.Tensor, present: tf.Tensor, marks: tf.Tensor) -> tf.Tensor:
        """A head that must see the gold labels while it trains replaces this."""
        return self.text_losses(marks, self(states, present, training=True))

    def text_losses(self, marks: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        """One loss per text: by default, binary cross-entropy summed over the labels."""
        return tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(marks, logits), axis=1)


class Network(keras.Model):
    def __init__(self, encoder: Encoder, head: Head) -> None:
        super().__init__(name="network")
        head.build((None, None, encoder.width))
        self.encoder, self.head = encoder, head
        self.built = True
        self.label_side = tf.function(head.label_side, autograph=False)
        self._infer = tf.function(self.infer, autograph=False)
        self._evidence = tf.function(
            lambda batch: head.token_evidence(encoder(batch), batch["mask"]), autograph=False
        )

    def call(self, inputs: Mapping[str, tf.Tensor], training: bool = False) -> tf.Tensor:
        states = self.encoder(inputs, training=training)
        return self.head(states, inputs["mask"], training=training)

    def infer(self, inputs: Mapping[str, tf.Tensor], label_side: dict) -> tf.Tensor:
        side = {"side": label_side} if label_side else {}
        return self.head(self.encoder(inputs), inputs["mask"], **side)

    @memory_advice()
    def logits(self, features: Features, label_side: dict | None = None) -> np.ndarray:
        """Texts x labels, in the order of `features`. Each worker computes its own texts'."""
        label_side = self.label_side() if label_side is None else label_side
        infer = self._infer.get_concrete_function(features.spec, label_side)
        logits = np.zeros((len(features), self.head.label_count), np.float32)
        batches = self.batches(features)
        for rows, found in overlapped(lambda b: (b[0], infer(b[1], label_side)), batches):
            logits[rows] = found
        return features.devices.total(logits)

    @memory_advice()
    def token_evidence(self, features: Features) -> list[TokenEvidence | None]:
        """Per text, without its padding."""
        found: list[TokenEvidence | None] = [None] * len(features)
        evidence = self._evidence.get_concrete_function(features.spec)
        if evidence.structured_outputs is not None:
            for rows, batch in self.batches(features):
                for row, *parts in zip(rows, *map(np.asarray, evidence(batch)), strict=True):
                    found[row] = TokenEvidence(*(part[: features.lengths[row]] for part in parts))
        return found

    def batches(self, features: Features) -> Iterator[tuple[np.ndarray, dict[str, tf.Tensor]]]:
        """This worker's texts and their rows, in batches that suit both speed and memory."""
        owned = np.flatnonzero(features.owned)
        lengths = features.lengths[owned]
        memory = self.head.text_cost(lengths) / self.head.options.micro_batch_tokens
        loads = np.maximum(lengths, np.ceil(memory * features.batch_tokens).astype(int))
        for rows in inference_batches(loads, features.batch_tokens):
            yield owned[rows], tf.nest.map_structure(tf.constant, features.batch(owned[rows]))
