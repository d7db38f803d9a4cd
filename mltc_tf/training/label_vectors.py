"""BERT's reading of each label: of its name or description, or else of some texts that have it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.decisions.correlation import centred_units
from mltc_tf.encoder.batching import inference_batches
from mltc_tf.encoder.bert import BertEncoder
from mltc_tf.encoder.choice import Encoder
from mltc_tf.encoder.embedder import ENCODER_TOKENS
from mltc_tf.encoder.features import Features
from mltc_tf.options import TrainOptions

_MOST_EXAMPLES = 500  # over all labels, but each label gets one
_LEAST_AGREEMENT = 0.05  # a mean cosine: numbers for names give 0, and plain words 0.15 or more


def label_vectors(
    labels: Sequence[str],
    descriptions: Mapping[str, str],
    encoder: Encoder,
    options: TrainOptions,
) -> np.ndarray:
    if not isinstance(encoder, BertEncoder):  # word vectors replace BERT for texts only
        encoder = BertEncoder(options.encoder, max_length=options.max_length)
    names = [descriptions.get(name) or re.sub(r"[-_]", " ", name) for name in labels]
    return _mean_states(encoder, Features.of(encoder.tokenizer.tokenize(names).token_ids, names))


def names_or_examples(
    names: np.ndarray, encoder: BertEncoder, features: Features, marks: csr_array, count: int
) -> np.ndarray:
    """Names are the better start, unless they are codes that say nothing about the texts."""
    count = max(1, min(count, _MOST_EXAMPLES // len(names)))
    columns, random = marks.tocsc(), np.random.default_rng(0)
    picks = [random.permutation(columns.indices[a:b])[:count] for a, b in pairwise(columns.indptr)]
    rows = np.unique(np.concatenate(picks))
    texts = centred_units(_mean_states(encoder, features.take(rows)))
    support = marks[rows].sum(axis=0)[:, None]
    examples = centred_units(marks[rows].T @ texts / np.maximum(support, 1))
    agreement = np.mean(np.sum(centred_units(names) * examples, axis=1))
    return names if agreement > _LEAST_AGREEMENT else examples.astype(np.float32)


def _mean_states(encoder: BertEncoder, features: Features) -> np.ndarray:
    vectors = np.empty((len(features), encoder.width), np.float32)
    for rows in inference_batches(features.lengths, ENCODER_TOKENS):
        for row, states in zip(rows, encoder(features.batch(rows)).numpy(), strict=True):
            length = features.lengths[row]
            words = states[1 : length - 1] if length > 2 else states[:length]
            vectors[row] = words.astype(np.float32).mean(axis=0)
    return vectors
