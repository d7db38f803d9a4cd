"""The encoder that a set of options asks for."""

from collections.abc import Sequence
from pathlib import Path

from mltc_tf.encoder.bert import BertEncoder
from mltc_tf.encoder.words import WordEncoder
from mltc_tf.options import TrainOptions

Encoder = BertEncoder | WordEncoder


def new_encoder(options: TrainOptions, training_texts: Sequence[str]) -> Encoder:
    if options.embeddings == "bert":
        return _bert(options.encoder, options)
    return WordEncoder.for_texts(training_texts, options)


def load_encoder(folder: Path, options: TrainOptions) -> Encoder:
    if options.embeddings == "bert":
        return _bert(str(folder), options)
    return WordEncoder.load(folder, options)


def _bert(checkpoint: str, options: TrainOptions) -> BertEncoder:
    return BertEncoder(
        checkpoint,
        max_length=options.max_length,
        max_windows=options.max_windows,
        tuned_layers=options.tuned_layers,
        layers=options.encoder_layers,
        dropout=options.encoder_dropout,
    )
