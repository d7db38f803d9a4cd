"""Trains any architecture on any splits."""

import dataclasses
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mltc_tf.architecture import Architecture
from mltc_tf.corpus.corpus import Corpus, Splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.devices import Devices, find_devices, lost_worker_advice
from mltc_tf.encoder.choice import new_encoder
from mltc_tf.encoder.features import Features, Featurizer
from mltc_tf.encoder.language import with_chosen_encoder
from mltc_tf.errors import InputError
from mltc_tf.lexical.fitting import fit_lexicon
from mltc_tf.network import LabelFacts, Network
from mltc_tf.options import TrainOptions
from mltc_tf.progress import log
from mltc_tf.runtime import keras, memory_advice, precision_policy
from mltc_tf.saved.model import Scored, TrainedModel
from mltc_tf.training.board import Board
from mltc_tf.training.checkpoint import Checkpoint
from mltc_tf.training.label_vectors import label_vectors, names_or_examples
from mltc_tf.training.loop import Loop
from mltc_tf.training.pipeline import steps_per_epoch
from mltc_tf.training.validation import Validation

_OBSERVED_TEXTS = 256


@dataclass(frozen=True, kw_only=True)
class Outcome:
    model: TrainedModel
    scored: dict[str, Scored]  # validation, and test where there is one
    record: dict[str, Any]  # how the training went
    folder: Path | None = None  # where it was saved


@memory_advice()
@lost_worker_advice()
def train(
    architecture: Architecture,
    options: TrainOptions,
    splits: Splits,
    run_folder: Path | None = None,
    checkpoint: Checkpoint | None = None,
) -> Outcome:
    devices = find_devices(options.distribute)
    options = with_chosen_encoder(options, splits.train.texts)
    corpora = _with_validation(splits, options)
    _require_alike(devices, options, corpora)
    labels = list(splits.labels) or sorted(corpora["train"].label_counts())
    log.info(
        "%d labels; %s.", len(labels), ", ".join(f"{len(c):,} {n}" for n, c in corpora.items())
    )
    shared = _shared_texts(corpora)
    marks = corpora["train"].label_matrix(labels)

    started = time.perf_counter()
    keras.utils.set_random_seed(options.seed)
    with precision_policy(options.precision):
        with devices.strategy.scope():
            encoder = new_encoder(options, corpora["train"].texts)
        vectors = label_vectors(labels, splits.descriptions, encoder, options)
        featurize = Featurizer(encoder, options, devices)
        features = featurize.splits({name: corpus.texts for name, corpus in corpora.items()})
        if count := options.label_examples * (options.embeddings == "bert"):
            vectors = names_or_examples(vectors, encoder, features["train"], marks, count)
        with devices.strategy.scope():
            network = new_network(architecture, options, encoder, LabelFacts(marks, vectors))
    embedded, prepared = featurize.embedder and featurize.embedder.embedded, time.perf_counter()
    if embedded is not None:
        log.info("Embedded %d new windows of text in %.0f s.", embedded, prepared - started)

    lexicon = fit_lexicon(corpora["train"].texts, marks, options.seed) if options.lexical else None
    needed = math.ceil(options.min_steps / steps_per_epoch(features["train"], options))
    needed = min(needed, options.most_epochs or needed)
    options = dataclasses.replace(options, epochs=max(options.epochs, needed))
    gold = corpora["validation"].label_matrix(labels)
    validation = Validation(network, features["validation"], gold, labels, lexicon)
    loop = Loop(network, features["train"], marks, options, validation, checkpoint)
    board = None
    if run_folder and devices.is_chief:
        board = Board(run_folder, options, labels, marks.sum(axis=0))
        board.write_start(network.head)
    standing = loop.run(board.write_epoch) if board else loop.run()
    log.info("Keeping epoch %d.", loop.kept_epoch())

    _observe(network, features["validation"])
    model = TrainedModel(
        architecture=architecture.name,
        options=options,
        labels=labels,
        network=network,
        lexicon=lexicon,
        rule=validation.rule(),
        source=splits.source,
    )
    scored = {name: model.evaluate(corpora[name], features[name]) for name in list(corpora)[1:]}
    if board:
        board.write_best(model, scored, loop.kept_epoch())
    record = {
        "origin": splits.origin and splits.origin.record(),
        "training_rows": len(corpora["train"]),
        "rows_also_in_training": shared,
        "truncated_share": featurize.truncated,
        "precision": network.dtype_policy.name,
        "replicas": devices.replicas,
        "embedded_windows": embedded or 0,
        "embedding_seconds": prepared - started,
        "training_seconds": time.perf_counter() - prepared,
        "resumed_at_step": loop.first_step,
        "best_epoch": loop.kept_epoch(),
        "history": standing.curves(),
    }
    return Outcome(model=model, scored=scored, record=record)


def new_network(
    architecture: Architecture, options: TrainOptions, encoder: Any, facts: LabelFacts
) -> Network:
    network = Network(encoder, architecture.head_type()(options, *facts.vectors.shape))
    network.head.start_from(facts)
    return network


def _with_validation(splits: Splits, options: TrainOptions) -> dict[str, Corpus]:
    training, validation = splits.train, splits.validation
    if validation is None:
        training, validation = stratified_split(training, options.validation_fraction, options.seed)
    return {"train": training, "validation": validation} | (
        {"test": splits.test} if splits.test else {}
    )


def _require_alike(devices: Devices, options: TrainOptions, corpora: dict[str, Corpus]) -> None:
    if devices.workers == 1:
        return
    # Paths may differ between machines.
    own = options.settings() | {"encoder": "", "embeddings": ""}
    own |= {f"the {name} rows": corpus.fingerprint() for name, corpus in corpora.items()}
    chiefs = devices.chiefs_json(own)
    differs = devices.total(np.array([own.get(name) != value for name, value in chiefs.items()]))
    if names := [name for name, count in zip(chiefs, differs, strict=True) if count]:
        raise InputError(f"The workers differ in {', '.join(names)}. Give each the same command.")


def _shared_texts(corpora: dict[str, Corpus]) -> dict[str, int]:
    trained_on, others = corpora["train"].text_keys, list(corpora.items())[1:]
    shared = {name: int(np.isin(corpus.text_keys, trained_on).sum()) for name, corpus in others}
    for name, count in shared.items():
        if count:
            log.info("%d %s texts are also in training, which flatters their scores.", count, name)
    return shared


def _observe(network: Network, features: Features) -> None:
    some = features.take(np.arange(len(features))[:: 1 + len(features) // _OBSERVED_TEXTS])
    batches = network.batches(dataclasses.replace(some, owned=np.ones(len(some), bool)))
    network.head.observe((network.encoder(batch), batch["mask"]) for _, batch in batches)
