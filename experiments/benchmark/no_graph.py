"""The `fast` heads with nothing passed along their graphs. Tokens still meet labels by cosine."""

from typing import Any

from keras import ops

from hgcn_tf.model import HGCNHead
from magnet_tf.model import MagnetHead
from mltc_tf.network import LabelFacts


def _shut(gates: Any) -> None:
    gates.assign(ops.zeros(gates.shape))
    gates.trainable = False


class Magnet(MagnetHead):
    def start_from(self, facts: LabelFacts) -> None:
        super().start_from(facts)
        _shut(self.graph.gates)


class HGCN(HGCNHead):
    def start_from(self, facts: LabelFacts) -> None:
        super().start_from(facts)
        _shut(self.gates)
