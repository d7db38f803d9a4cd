"""The validation rows on which epochs, calibration and thresholds are chosen."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.decisions.metrics import HEADLINE, score
from mltc_tf.decisions.rule import DecisionRule, fit_rule
from mltc_tf.encoder.features import Features
from mltc_tf.lexical.lexicon import Lexicon
from mltc_tf.network import Network
from mltc_tf.training.standing import require_finite

_MOST_ROWS = 20_000
_MOST_SCORES = 10_000_000


def deciding_rows(rows: int, labels: int) -> np.ndarray:
    """All of them, or a fixed sample where their scores would fill the memory."""
    most = min(_MOST_ROWS, _MOST_SCORES // labels)
    return np.sort(np.random.RandomState(0).permutation(rows)[:most])


class Validation:
    def __init__(
        self,
        network: Network,
        features: Features,
        marks: csr_array,
        labels: Sequence[str],
        lexicon: Lexicon | None = None,
    ) -> None:
        rows = deciding_rows(*marks.shape)
        self.network, self.head, self.labels = network, network.head, labels
        self.features, self.gold = features.take(rows), marks[rows].toarray()
        self.lexical = lexicon.logits(self.features.texts) if lexicon else None

    def figures(self) -> dict[str, float]:
        """The network's own loss, and the metrics of the whole model as it is now."""
        logits = self.network.logits(self.features)
        loss = float(np.mean(self.head.text_losses(self.gold, logits)))
        require_finite(loss)
        rule = self.rule(logits)
        scores = rule.scores(rule.blend(logits, self.lexical), self.head.probabilities)
        metrics = score(self.gold, rule(scores), self.labels)
        return {"val_loss": loss} | {f"val_{name}": metrics[name] for name in HEADLINE}

    def rule(self, logits: np.ndarray | None = None) -> DecisionRule:
        logits = self.network.logits(self.features) if logits is None else logits
        return fit_rule(self.head.options, self.gold, logits, self.head.probabilities, self.lexical)
