"""Trains a method on the rows of a job, and scores it."""

import dataclasses
import gc
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack, load_npz, save_npz, vstack

from experiments.baselines.linear import Recipe, fit_linear
from experiments.papers.hgcn_settings import EXAMPLES, FIGURE_LABELS, TOP_K
from experiments.papers.jobs import Result
from experiments.papers.scoring import scores
from mltc_tf.architecture import Architecture
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.decisions.correlation import label_analysis
from mltc_tf.decisions.metrics import HEADLINE
from mltc_tf.decisions.rule import DecisionRule
from mltc_tf.explain.explainer import explain
from mltc_tf.files.atomic import staged
from mltc_tf.files.disk_list import View, chunks
from mltc_tf.limits import ROWS_AT_ONCE
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import keras, tf
from mltc_tf.training import run_folder
from mltc_tf.training.trainer import Outcome, train

_SCORED = ("validation", "test")
_CURVES = ("loss", "val_loss", "val_micro_f1", "val_macro_f1")
_LABELS_DRAWN = 12


def linear_result(recipe: Recipe, splits: Splits, folder: Path) -> Result:
    predicted, chosen = fit_linear(recipe, splits, splits.labels)
    return _logged(_scored(splits, predicted), folder) | {"chosen": chosen}


def neural_result(
    architecture: Architecture, options: TrainOptions, splits: Splits, folder: Path, dataset: str
) -> Result:
    outcome = _trained(architecture, options, splits, folder)
    result = _scored(splits, {name: outcome.scored[name].predicted for name in _SCORED})
    result["best_epoch"] = outcome.record["best_epoch"]
    result["curves"] = {name: _rounded(outcome.record["history"][name]) for name in _CURVES}
    if architecture.name in TOP_K:
        result |= _graph_analysis(outcome, dataset, TOP_K[architecture.name].get(dataset))
    return result


def per_label_result(
    architecture: Architecture, options: TrainOptions, splits: Splits, folder: Path, identity: str
) -> Result:
    """Each label's answers are kept until all are in, so a stopped job goes on with the next."""
    columns = []
    for number, label in enumerate(splits.labels):
        kept = folder / identity / f"{number}.npz"
        if not kept.exists():
            outcome = _trained(
                architecture, options, _only(label, splits), folder / f"label-{number}"
            )
            with staged(kept) as draft:
                save_npz(draft, vstack([outcome.scored[name].predicted for name in _SCORED]))
        columns.append(load_npz(kept))
    both, held = csr_array(hstack(columns)), len(splits.validation or ())
    return _logged(_scored(splits, {"validation": both[:held], "test": both[held:]}), folder)


def _only(label: str, splits: Splits) -> Splits:
    def cut(corpus: Any) -> Corpus:
        own = View(lambda row: row._replace(labels=(label,) * (label in row.labels)), corpus.rows)
        return Corpus(own)

    parts: dict[str, Any] = {name: cut(getattr(splits, name)) for name in ("train", *_SCORED)}
    return dataclasses.replace(splits, labels=[label], **parts)


def _trained(
    architecture: Architecture, options: TrainOptions, splits: Splits, folder: Path
) -> Outcome:
    keras.backend.clear_session()  # or each run's graphs would stay in memory
    gc.collect()
    identity = run_folder.run_identity(architecture, options, splits)
    with run_folder.claimed(folder, identity, options, overwrite=True) as checkpoint:
        return train(architecture, options, splits, folder, checkpoint)


def _scored(splits: Splits, predicted: dict[str, csr_array]) -> Result:
    return {name: scores(getattr(splits, name), predicted[name], splits.labels) for name in _SCORED}


def _logged(result: Result, folder: Path) -> Result:
    """Under the trainer's tags, so that TensorBoard shows all methods together."""
    writer = tf.summary.create_file_writer(str(folder / run_folder.BOARD))
    with writer.as_default(step=0):
        for name in _SCORED:
            for metric in HEADLINE:
                tf.summary.scalar(f"with best epoch/{name}_{metric}", result[name][metric])
    writer.close()
    return result


def _graph_analysis(outcome: Outcome, dataset: str, top_k: int | None) -> Result:
    """What HGCN's paper shows beyond a score: the top-k rule, correlations and token weights."""
    model, test = outcome.model, outcome.scored["test"]
    gold = test.corpus.label_matrix(model.labels)
    rule = DecisionRule(thresholds=[], top_k=top_k or max(1, round(gold.sum() / gold.shape[0])))
    best = vstack([csr_array(rule(np.array(part))) for part in chunks(test.scores, ROWS_AT_ONCE)])
    named = [model.labels.index(x) for x in FIGURE_LABELS.get(dataset, ()) if x in model.labels]
    shown = named or np.sort(np.argsort(-gold.sum(axis=0))[:_LABELS_DRAWN]).tolist()
    vectors = model.network.head.label_vectors()[shown]
    matrices = label_analysis(gold[:, shown], test.predicted[:, shown], vectors)
    found: Result = {
        "test_top_k": scores(test.corpus, csr_array(best), model.labels),
        "shown_labels": [model.labels[index] for index in shown],
        "matrices": {title: _rounded(matrix) for title, matrix in matrices.items()},
    }
    if dataset in EXAMPLES and model.network.token_evidence(model.features([""]))[0]:
        [example] = explain(model, [Row(1, EXAMPLES[dataset])])
        words = [example.text[start:end] for start, end in example.spans]
        found["example"] = {"words": words, "heat": _rounded(example.heat[:, shown].T, 6)}
    return found


def _rounded(values: Sequence[float] | np.ndarray, digits: int = 4) -> list:
    return np.round(np.asarray(values, float), digits).tolist()
