"""Our models, through the Python API, and variants of them that need no more training."""

import dataclasses
import tempfile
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
    variants: bool = False,
    interfaces: bool = False,
    **parameters: Any,
) -> Iterator[Entry]:
    """`head` replaces the architecture's own. `variants` adds bfloat16, and each channel alone."""
    assert splits.validation and splits.test
    found = find_architecture(architecture)

    class Classifier(
        TextClassifier, architecture=dataclasses.replace(found, head=head or found.head)
    ):
        pass

    classifier = Classifier(label_descriptions=splits.descriptions, **parameters)
    validation = list(splits.validation.texts), splits.validation.label_sets
    model = classifier.fit(list(splits.train.texts), splits.train.label_sets, validation).model_
    seconds, timings = time.perf_counter() - started, {}
    if interfaces:
        from experiments.benchmark.interfaces import time_interfaces

        timings["interfaces"] = time_interfaces(classifier, list(splits.test.texts))

    def entry(title: str, loaded: TextClassifier, **more: Any) -> Entry:
        def predict(texts: Sequence[str]) -> np.ndarray:
            return model.rule(loaded.predict_proba(texts))

        details = {"options": model.options.settings(), **more}
        return Entry(
            name=title, predict=predict, decides=True, training_seconds=seconds, details=details
        )

    yield entry(name, classifier, **timings)
    if variants and model.lexicon:
        with tempfile.TemporaryDirectory() as scratch:
            classifier.save(folder := f"{scratch}/model")
            half = Classifier.load(folder, precision="mixed_bfloat16")
        yield entry(f"{name}-bfloat16", half)
        yield Entry(
            name=f"{name}-no-lexical",
            predict=lambda texts: model.network.logits(model.features(texts)),
            training_seconds=None,
        )
        yield Entry(name=f"{name}-no-encoder", predict=model.lexicon.logits, training_seconds=None)
