"""Our models, through the Python API, and each of their two channels alone."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from experiments.benchmark.entry import Entry
from mltc_tf.architecture import find_architecture
from mltc_tf.corpus.corpus import Splits
from mltc_tf.estimator import TextClassifier


def entries(
    splits: Splits,
    started: float,
    name: str,
    architecture: str,
    head: str = "",
    channels: bool = False,
    interfaces: bool = False,
    **parameters: Any,
) -> Iterator[Entry]:
    """`head` replaces the architecture's own."""
    assert splits.validation and splits.test
    found = find_architecture(architecture)

    class Classifier(
        TextClassifier, architecture=dataclasses.replace(found, head=head or found.head)
    ):
        pass

    classifier = Classifier(label_descriptions=splits.descriptions, **parameters)
    validation = list(splits.validation.texts), splits.validation.label_sets
    model = classifier.fit(list(splits.train.texts), splits.train.label_sets, validation).model_
    seconds, details = time.perf_counter() - started, {"options": model.options.settings()}
    if interfaces:
        from experiments.benchmark.interfaces import time_interfaces

        details["interfaces"] = time_interfaces(classifier, list(splits.test.texts))

    def predict(texts: Sequence[str]) -> np.ndarray:
        return model.rule(classifier.predict_proba(texts))

    yield Entry(name=name, predict=predict, decides=True, training_seconds=seconds, details=details)
    if channels and model.lexicon:
        yield Entry(
            name=f"{name}-no-lexical",
            predict=lambda texts: model.network.logits(model.features(texts)),
            training_seconds=None,
        )
        yield Entry(name=f"{name}-no-encoder", predict=model.lexicon.logits, training_seconds=None)
