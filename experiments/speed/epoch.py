"""One training epoch of MAGNET over cached BERT states."""

import dataclasses

import numpy as np
import torch

from experiments.speed.torch_magnet import TorchMagnet, epoch_seconds
from magnet_tf.presets import MAGNET
from mltc_tf.corpus.corpus import Corpus
from mltc_tf.encoder.batching import training_batches
from mltc_tf.encoder.choice import new_encoder
from mltc_tf.encoder.features import Featurizer
from mltc_tf.network import LabelFacts
from mltc_tf.options import TrainOptions
from mltc_tf.training.label_vectors import label_vectors
from mltc_tf.training.loop import Loop
from mltc_tf.training.trainer import new_network
from mltc_tf.training.validation import Validation


def time_epochs(corpus: Corpus, options: TrainOptions) -> dict[str, float]:
    labels = sorted(corpus.label_counts())
    featurize = Featurizer(new_encoder(options, corpus.texts))
    features = featurize(corpus.texts, "train")
    vectors = label_vectors(labels, {}, featurize.encoder, options)
    facts = LabelFacts(corpus.label_matrix(labels), vectors)
    network = new_network(MAGNET, options, featurize.encoder, facts)

    one_text = features.batch([0])
    peer_logits = TorchMagnet(network.head).eval()(torch.tensor(one_text["states"]).float())
    np.testing.assert_allclose(peer_logits.detach(), network(one_text), atol=1e-3)

    states = [torch.tensor(features.batch([row])["states"][0]) for row in range(len(features))]
    order = np.random.default_rng(options.seed).permutation(len(features))
    plans = {
        "PyTorch, padded": np.split(
            order, range(options.batch_size, len(order), options.batch_size)
        ),
        "PyTorch, bucketed": training_batches(
            features.lengths, options.batch_size, options.seed, 0
        ),
    }
    peers = {
        name: epoch_seconds(network.head, states, facts.marks.toarray(), batches)
        for name, batches in plans.items()
    }
    untimed = Validation(network, features.take(order[:10]), facts.marks[order[:10]], labels)
    loop = Loop(network, features, facts.marks, dataclasses.replace(options, epochs=2), untimed)
    first, second = loop.run().curves()["seconds"]
    return {"ours": second, "ours, first epoch (with tracing)": first, **peers}
