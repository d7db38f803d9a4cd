"""Explains a model's answers: by each word's part of each logit, or else by deleting words."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from mltc_tf.corpus.corpus import Row
from mltc_tf.explain.deletion import deletion_weights
from mltc_tf.explain.explanation import Explanation
from mltc_tf.files.disk_list import chunks
from mltc_tf.lexical.lexicon import Lexicon
from mltc_tf.lexical.terms import REACH
from mltc_tf.saved.model import TrainedModel
from mltc_tf.tokens.words import Words, as_characters, find_words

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
            words = find_words(
                model.network.encoder.tokenizer, row.text, REACH if model.lexicon else 0
            )
            if own is None:
                weights = deletion_weights(logits, row.text, words.spans)
                heat = np.maximum(weights, 0)
            else:
                lexical = (
                    _lexical_weights(model.lexicon, row.text, words) if model.lexicon else None
                )
                weights = model.rule.blend(_per_word(own.contributions, words), lexical)
                tokens = _per_word(np.ones_like(own.edges), words)
                heat = _per_word(own.edges, words) / np.maximum(tokens, 1)
            heat = heat / (heat.sum() or 1)
            yield Explanation(
                **prediction, text=row.text, spans=words.spans, weights=weights, heat=heat
            )


def _lexical_weights(lexicon: Lexicon, text: str, words: Words) -> np.ndarray:
    """The lexicon splits words in its own way. Each goes to the shown word in which it ends."""
    byte_ends, contributions = lexicon.word_evidence(text)
    starts = [start for start, _ in words.spans]
    owners = np.searchsorted(starts, as_characters(text, byte_ends)) - 1
    return _per_word(contributions, Words(words.spans, owners))


def _per_word(per_token: np.ndarray, words: Words) -> np.ndarray:
    totals = np.zeros((len(words.spans) + 1, per_token.shape[1]), np.float32)
    np.add.at(totals, words.of_token, per_token)
    return totals[:-1]  # the markers went to the last row
