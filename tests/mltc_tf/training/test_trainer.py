import dataclasses

import numpy as np
import pytest

from hgcn_tf.presets import HGCN
from magnet_tf.model import MagnetHead
from magnet_tf.presets import MAGNET
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.corpus.sources import DataOptions
from mltc_tf.errors import InputError, TrainingDiverged
from mltc_tf.explain.explainer import explain
from mltc_tf.runtime import tf
from mltc_tf.training.run import run_training
from mltc_tf.training.standing import Standing
from mltc_tf.training.trainer import train
from tests.helpers import TINY


def small(preset="paper", **overrides):
    settings = {"encoder": TINY, "hidden_size": 8, "epochs": 1, "max_length": 32}
    return MAGNET.options(preset, **settings | overrides)


def test_the_model_learns_the_sample_and_its_adjacency_moves(magnet_run, sample):
    _, outcome = magnet_run
    assert outcome.scored["test"].metrics["micro_f1"] > 0.55  # guessing scores about 0.25
    adjacency = outcome.model.network.head.label_matrices(np.arange(12))["adjacency"]
    assert abs(adjacency.diagonal() - 1).max() > 0.01


def test_the_kept_model_is_that_of_the_recorded_epoch(magnet_run):
    _, outcome = magnet_run
    history = outcome.record["history"]["val_micro_f1"]
    kept = outcome.scored["validation"].metrics["micro_f1"]
    assert kept == history[outcome.record["best_epoch"] - 1] > history[0]


def test_a_later_epoch_is_kept_unless_an_earlier_is_clearly_better():
    standing = Standing()
    standing.history += [{"val_micro_f1": f1, "val_loss": 1} for f1 in (0.5, 0.7, 0.69, 0.6)]
    assert [standing.best_epoch(noise) for noise in (0, 0.02, 0.2)] == [2, 3, 4]


def test_early_stopping_waits_for_a_falling_loss():
    standing = Standing()
    for f1, loss in [(0, 9), (0, 8), (0, 7), (0.6, 6), (0.5, 7), (0.4, 7)]:
        assert not standing.has_stalled(patience=2)
        standing.history.append({"val_micro_f1": f1, "val_loss": loss})
    assert standing.has_stalled(patience=2)
    assert standing.best_epoch() == 4


def test_a_batch_in_parts_gives_the_same_steps(sample):
    def history(tokens):
        options = small(dropout=0, batch_size=25, epochs=2, micro_batch_tokens=tokens)
        return train(MAGNET, options, Splits(train=sample.train.take(range(60)))).record["history"]

    whole, parts = history(100_000), history(300)
    assert parts["loss"] == pytest.approx(whole["loss"], rel=1e-4)
    assert parts["gradient_norm"] == pytest.approx(whole["gradient_norm"], rel=1e-3)


def test_running_out_of_memory_names_the_flag_to_lower(sample, monkeypatch):
    def greedy(head, marks, logits):
        return tf.reduce_sum(tf.fill([2**23, 2**22, tf.shape(marks)[0]], logits[0, 0]), [0, 1])

    monkeypatch.setattr(MagnetHead, "text_losses", greedy)
    with pytest.raises(InputError, match="Halve --micro_batch_tokens"):
        train(MAGNET, small(), Splits(train=sample.train.take(range(60))))


def test_a_seed_repeats_a_run_and_a_second_run_embeds_nothing(sample):
    splits = Splits(train=sample.train.take(range(60)))
    first, again = (train(MAGNET, small(seed=5, batch_size=16), splits) for _ in range(2))
    np.testing.assert_array_equal(
        first.scored["validation"].scores, again.scored["validation"].scores
    )
    other_head = train(MAGNET, small(graph="gcn", hidden_size=4, seed=6), splits)
    assert other_head.record["embedded_windows"] == 0


def test_meaningless_label_names_are_learned(sample):
    codes = {name: f"C{150 + i}" for i, name in enumerate(sample.train.label_counts())}

    def renamed(corpus):
        return Corpus([r._replace(labels=tuple(map(codes.get, r.labels))) for r in corpus.rows])

    splits = dataclasses.replace(sample, train=renamed(sample.train), test=renamed(sample.test))
    outcome = train(MAGNET, MAGNET.options("fast", encoder=TINY, lexical=False, epochs=10), splits)
    assert outcome.scored["test"].metrics["micro_f1"] > 0.55


@pytest.mark.parametrize("architecture", [MAGNET, HGCN], ids=lambda found: found.name)
@pytest.mark.parametrize("reader", [{}, {"lexical": False, "max_windows": 8}], ids=str)
def test_evidence_beyond_the_first_window_is_learned_and_explained(architecture, reader, sample):
    rows = [
        Row(row.id, " ".join(row.text.split()[:12]) + " . " * 14 + label, (label,))
        for row in sample.train.rows[:60]
        for label in ("wheat", "oil")
    ]
    options = architecture.options("fast", encoder=TINY, max_length=16, epochs=15, **reader)
    outcome = train(architecture, options, Splits(train=Corpus(rows[20:]), test=Corpus(rows[:20])))
    assert outcome.scored["test"].metrics["micro_f1"] == 1
    [found] = explain(outcome.model, rows[:1])
    assert found.words("wheat")[0]["word"] == "wheat"


def test_a_loss_that_turns_nan_stops_the_run_and_saves_no_model(tmp_path):
    options = small("fast", learning_rate=1e30)
    with pytest.raises(TrainingDiverged, match="no model was saved"):
        run_training(MAGNET, options, DataOptions(dataset="sample"), tmp_path)
    assert not (tmp_path / "model").exists()
    assert not (tmp_path / "checkpoint.safetensors").exists()
