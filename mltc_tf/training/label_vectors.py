"""BERT's reading of each label: the mean of the states of its words."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from mltc_tf.encoder.batching import inference_batches
from mltc_tf.encoder.bert import BertEncoder
from mltc_tf.encoder.choice import Encoder
from mltc_tf.encoder.features import Features
from mltc_tf.options import TrainOptions


def label_vectors(
    labels: Sequence[str],
    descriptions: Mapping[str, str],
    encoder: Encoder,
    options: TrainOptions,
) -> np.ndarray:
    if not isinstance(encoder, BertEncoder):  # word vectors replace BERT for texts only
        encoder = BertEncoder(options.encoder, max_length=options.max_length)
    names = [descriptions.get(name) or re.sub(r"[-_]", " ", name) for name in labels]
    features = Features.of(encoder.tokenizer.tokenize(names).token_ids)
    vectors = np.empty((len(labels), encoder.width), np.float32)
    for rows in inference_batches(features.lengths, features.batch_tokens):
        for row, states in zip(rows, encoder(features.batch(rows)).numpy(), strict=True):
            length = features.lengths[row]
            words = states[1 : length - 1] if length > 2 else states[:length]
            vectors[row] = words.astype(np.float32).mean(axis=0)
    return vectors
