"""Explains a model's answers: by its own token-label edges, or else by deleting words."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mltc_tf.corpus.corpus import Row
from mltc_tf.explain.deletion import deletion_weights
from mltc_tf.explain.explanation import Explanation
from mltc_tf.files.disk_list import chunks
from mltc_tf.saved.model import TrainedModel
from mltc_tf.tokens.words import Words, find_words

_ROWS_AT_ONCE = 64
_LABELS_AT_ONCE = 64_000  # over all the rows; each has a weight for every word


def explain(model: TrainedModel, rows: Iterable[Row]) -> Iterator[Explanation]:
    def logits(texts: Sequence[str]) -> np.ndarray:
        return model.logits(model.features(texts))

    for chunk in chunks(rows, max(1, min(_ROWS_AT_ONCE, _LABELS_AT_ONCE // len(model.labels)))):
        features = model.features([row.text for row in chunk])
        predictions = model.predictions(chunk, model.scores(features))
        evidence = model.network.token_evidence(features)
        for row, prediction, own in zip(chunk, predictions, evidence, strict=True):
            words = find_words(model.network.encoder.tokenizer, row.text)
            if own is None:
                weights = deletion_weights(logits, row.text, words.spans)
                heat = np.maximum(weights, 0)
            else:
                weights = _per_word(own.contributions, words)
                heat = _per_word(own.edges, words) / _per_word(np.ones_like(own.edges), words)
            heat = heat / (heat.sum() or 1)
            yield Explanation(
                **prediction, text=row.text, spans=words.spans, weights=weights, heat=heat
            )


def _per_word(per_token: np.ndarray, words: Words) -> np.ndarray:
    totals = np.zeros((len(words.spans) + 1, per_token.shape[1]), np.float32)
    np.add.at(totals, words.of_token, per_token)
    return totals[:-1]  # the markers went to the last row
