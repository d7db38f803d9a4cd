"""BERT's reading of each label: the mean of the states of its words."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from mltc_tf.encoder.bert import BertEncoder
from mltc_tf.encoder.features import Featurizer
from mltc_tf.options import TrainOptions


def label_vectors(
    labels: Sequence[str],
    descriptions: Mapping[str, str],
    featurize: Featurizer,
    options: TrainOptions,
) -> np.ndarray:
    if not isinstance(featurize.encoder, BertEncoder):  # word vectors replace BERT for texts only
        featurize = Featurizer(BertEncoder(options.encoder, max_length=options.max_length))
    features = featurize(
        [descriptions.get(name) or re.sub(r"[-_]", " ", name) for name in labels], "label"
    )
    vectors = np.empty((len(labels), featurize.encoder.width), np.float32)
    for rows in features.inference_batches():
        for row, states in zip(rows, featurize.encoder(features.batch(rows)).numpy(), strict=True):
            length = features.lengths[row]
            words = states[1 : length - 1] if length > 2 else states[:length]
            vectors[row] = words.astype(np.float32).mean(axis=0)
    return vectors
