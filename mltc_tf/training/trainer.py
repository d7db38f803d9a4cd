"""Trains any architecture on any splits."""

import dataclasses
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from mltc_tf.architecture import Architecture
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.decisions.rule import fit_rule
from mltc_tf.encoder.batching import inference_batches
from mltc_tf.encoder.choice import new_encoder
from mltc_tf.encoder.features import Features, Featurizer
from mltc_tf.network import LabelFacts, Network
from mltc_tf.options import TrainOptions
from mltc_tf.progress import log
from mltc_tf.runtime import keras, precision_policy
from mltc_tf.saved.model import Scored, TrainedModel
from mltc_tf.training import callbacks
from mltc_tf.training.board import Board
from mltc_tf.training.label_vectors import label_vectors
from mltc_tf.training.optimizer import TwoRateAdam
from mltc_tf.training.pipeline import steps_per_epoch, training_dataset

_OBSERVED_TEXTS = 256


@dataclass(frozen=True, kw_only=True)
class Outcome:
    model: TrainedModel
    scored: dict[str, Scored]  # validation, and test where there is one
    record: dict[str, Any]  # how the training went


def train(
    architecture: Architecture,
    options: TrainOptions,
    splits: Splits,
    run_folder: Path | None = None,
) -> Outcome:
    corpora = _with_validation(splits, options)
    labels = list(splits.labels) or sorted(corpora["train"].label_counts())
    log.info(
        "%d labels; %s.", len(labels), ", ".join(f"{len(c):,} {n}" for n, c in corpora.items())
    )
    shared = _shared_texts(corpora)
    marks = corpora["train"].label_matrix(labels)
    gold = corpora["validation"].label_matrix(labels).toarray()

    started = time.perf_counter()
    keras.utils.set_random_seed(options.seed)
    with precision_policy(options.precision):
        featurize = Featurizer(new_encoder(options, corpora["train"].texts))
        features = {name: featurize(corpus.texts, name) for name, corpus in corpora.items()}
        facts = LabelFacts(marks, label_vectors(labels, splits.descriptions, featurize, options))
        network = new_network(architecture, options, featurize.encoder, facts)
    embedded, prepared = featurize.embedder and featurize.embedder.embedded, time.perf_counter()
    if embedded is not None:
        log.info("Embedded %d new windows of text in %.0f s.", embedded, prepared - started)

    needed = math.ceil(options.min_steps / steps_per_epoch(features["train"], options))
    options = dataclasses.replace(options, epochs=max(options.epochs, needed))
    best = callbacks.KeepBestEpoch(options.patience)
    board = Board(run_folder, options, labels, marks.sum(axis=0)) if run_folder else None
    watchers = [callbacks.Validation(features["validation"], gold, labels, options), best, board]
    history = fit(network, features["train"], marks, options, [w for w in watchers if w])
    best_epoch = best.best_epoch + 1
    log.info("Keeping epoch %d.", best_epoch)

    seen = features["validation"]
    some = np.arange(len(seen))[:: 1 + len(seen) // _OBSERVED_TEXTS]
    batches = (seen.batch(some[rows]) for rows in inference_batches(seen.lengths[some], 4096))
    network.head.observe((network.encoder(batch), batch["mask"]) for batch in batches)
    model = TrainedModel(
        architecture=architecture.name,
        options=options,
        labels=labels,
        network=network,
        rule=fit_rule(options, gold, network.logits(seen), network.head.probabilities),
        source=splits.source,
    )
    scored = {name: model.evaluate(corpora[name], features[name]) for name in list(corpora)[1:]}
    if board:
        board.write_best(model, scored, best_epoch)
    record = {
        "training_rows": len(corpora["train"]),
        "rows_also_in_training": shared,
        "truncated_share": {name: featurize.truncated[name] for name in corpora},
        "precision": network.dtype_policy.name,
        "embedded_windows": embedded or 0,
        "embedding_seconds": prepared - started,
        "training_seconds": time.perf_counter() - prepared,
        "best_epoch": best_epoch,
        "history": history,
    }
    return Outcome(model=model, scored=scored, record=record)


def new_network(
    architecture: Architecture, options: TrainOptions, encoder: Any, facts: LabelFacts
) -> Network:
    network = Network(encoder, architecture.head_type()(options, *facts.vectors.shape))
    network.head.start_from(facts)
    return network


def fit(
    network: Network,
    features: Features,
    marks: csr_array,
    options: TrainOptions,
    watchers: list[keras.callbacks.Callback],
) -> dict[str, list[float]]:
    """Runs Keras's `fit` and returns its history. Under float16, `compile` adds loss scaling."""
    steps = steps_per_epoch(features, options)
    optimizer = TwoRateAdam(options, steps * options.epochs, network.encoder.tuned)
    network.compile(optimizer, loss=network.head.text_losses, jit_compile=False)
    always = [callbacks.StopWhenDiverged(), callbacks.Throughput(features)]
    with training_dataset(features, marks, options) as dataset:
        return network.fit(
            dataset,
            epochs=options.epochs,
            steps_per_epoch=steps,
            callbacks=[*always, *watchers, callbacks.Progress()],
            shuffle=False,
            verbose=0,
        ).history


def _with_validation(splits: Splits, options: TrainOptions) -> dict[str, Corpus]:
    training, validation = splits.train, splits.validation
    if validation is None:
        training, validation = stratified_split(training, options.validation_fraction, options.seed)
    return {"train": training, "validation": validation} | (
        {"test": splits.test} if splits.test else {}
    )


def _shared_texts(corpora: dict[str, Corpus]) -> dict[str, int]:
    trained_on = set(corpora["train"].texts)
    shared = {n: sum(t in trained_on for t in c.texts) for n, c in corpora.items() if n != "train"}
    for name, count in shared.items():
        if count:
            log.info("%d %s texts are also in training, which flatters their scores.", count, name)
    return shared
