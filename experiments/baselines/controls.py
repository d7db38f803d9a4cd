"""Each paper's model with a plain linear output in place of its graph, and nothing else changed."""

from typing import Any

from keras import layers, ops

from experiments.baselines.pooled import Baseline, without_padding
from hgcn_tf.model import softmax_losses
from hgcn_tf.presets import HGCNOptions
from magnet_tf.model import read_text
from magnet_tf.presets import MagnetOptions
from mltc_tf.network import LabelFacts


class _Control(Baseline):
    def start_from(self, facts: LabelFacts) -> None:
        """Neither paper starts from the labels' frequencies, so its control does not."""


class MagnetControl(_Control):
    options: MagnetOptions

    def make_layers(self) -> None:
        self.reader = layers.Bidirectional(layers.LSTM(self.options.hidden_size))

    def text_vectors(self, states: Any, present: Any) -> Any:
        return read_text(self.reader, states, present)


class HGCNControl(_Control):
    """The mean of the tokens, under HGCN's softmax, loss and decision rule."""

    options: HGCNOptions

    def text_vectors(self, states: Any, present: Any) -> Any:
        total = ops.sum(ops.cast(without_padding(states, present), "float32"), axis=1)
        return total / ops.sum(ops.cast(present, "float32"), axis=1, keepdims=True)

    def probabilities(self, logits: Any) -> Any:
        return ops.softmax(logits)

    def text_losses(self, marks: Any, logits: Any) -> Any:
        return softmax_losses(marks, logits, self.options.loss)
