"""Does a label's score fall more without its top words than without random ones?"""

import math
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mltc_tf.cli import command, parse_options
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.decisions.tables import table
from mltc_tf.explain.deletion import without
from mltc_tf.explain.explainer import explain
from mltc_tf.explain.explanation import Explanation
from mltc_tf.files.json_files import write_json
from mltc_tf.options import option
from mltc_tf.saved.folder import load_model
from mltc_tf.saved.manifest import open_model_folder
from mltc_tf.saved.model import TrainedModel
from mltc_tf.training.provenance import provenance

_SHARE = 0.1
_RANDOM_DRAWS = 5


@dataclass(frozen=True, kw_only=True)
class FaithfulnessOptions(DataOptions):
    model: str = option("", "A run that was trained on this dataset and split.")
    texts: int = option(100, "Test texts to draw.", low=1)
    output: str = option("", "Where to write the figures.")


def score_falls(
    model: TrainedModel, found: Explanation, label: str, random: np.random.Generator
) -> tuple[float, float]:
    """Without the label's top tenth of the words, and without as many at random."""
    column, words = model.labels.index(label), len(found.spans)
    orders = [np.argsort(-found.weights[:, column])]
    orders += [random.permutation(words) for _ in range(_RANDOM_DRAWS)]
    read = found.text[: found.spans[-1][1]]
    count = math.ceil(_SHARE * words)
    texts = [without(read, [found.spans[index] for index in order[:count]]) for order in orders]
    top, *chance = found.scores[label] - model.scores(model.features(texts))[:, column]
    return float(top), float(np.mean(chance))


@command
def main() -> None:
    options = parse_options(__doc__, FaithfulnessOptions, "model", "dataset", "output")
    model, test = load_model(open_model_folder(Path(options.model))), load_splits(options, 0).test
    assert test is not None
    random = np.random.default_rng(0)
    rows = test.take(random.permutation(len(test))[: options.texts]).rows
    started = time.perf_counter()
    explanations = list(explain(model, rows))
    seconds = time.perf_counter() - started
    falls = [score_falls(model, e, label, random) for e in explanations for label in e.labels]
    top, chance = np.mean(falls, axis=0)
    figures = {"fall_without_top_words": top, "fall_without_random_words": chance}
    figures |= {"ratio": top / chance, "texts": len(rows), "predicted_labels": len(falls)}
    print(table(["", "value"], list(figures.items())))
    run = {**provenance(), "seed": 0, "seconds": seconds}
    write_json(Path(options.output), figures | {"run": run})


if __name__ == "__main__":
    main()
