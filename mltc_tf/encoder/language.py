"""Chooses an encoder for the language and number of the training texts. Needs no TensorFlow."""

import dataclasses
from collections.abc import Sequence

from mltc_tf.options import TrainOptions
from mltc_tf.progress import log

_SMALL = "sentence-transformers/all-MiniLM-L6-v2"
_LARGE = "sentence-transformers/all-MiniLM-L12-v2"
_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_LAYERS = {_SMALL: 6, _LARGE: 12, _MULTILINGUAL: 12}
# The value of the option `encoder` -> the checkpoints for English and for anything else.
AUTOMATIC = {"auto": (_SMALL, _MULTILINGUAL), "auto-large": (_LARGE, _MULTILINGUAL)}
_SAMPLED_TEXTS, _SAMPLED_CHARACTERS = 500, 500
_CLEAR_LEAD = 8  # in log-probability; names, codes and very short texts give a language less
_MOST_FOREIGN_SHARE = 0.1


def with_chosen_encoder(options: TrainOptions, texts: Sequence[str]) -> TrainOptions:
    if options.encoder not in AUTOMATIC:
        return options
    share = foreign_share(texts)
    encoder = AUTOMATIC[options.encoder][share > _MOST_FOREIGN_SHARE]
    log.info("%.0f%% of the texts are clearly not English. Encoder: %s", 100 * share, encoder)
    # With enough examples, fine-tuning makes up for the upper layers.
    halve = 0 < options.halve_from_rows <= len(texts)
    layers = options.encoder_layers or _LAYERS[encoder] // 2 * halve
    return dataclasses.replace(options, encoder=encoder, encoder_layers=layers)


def foreign_share(texts: Sequence[str]) -> float:
    from py3langid import rank

    def is_foreign(text: str) -> bool:
        scores = dict(rank(text[:_SAMPLED_CHARACTERS].encode("utf-8", "replace")))
        scores.pop("zxx", None)  # no language at all
        return max(scores.values()) > scores["en"] + _CLEAR_LEAD

    sample = texts[:: 1 + len(texts) // _SAMPLED_TEXTS]
    return sum(map(is_foreign, sample)) / len(sample)
