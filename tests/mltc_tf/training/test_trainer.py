import dataclasses

import numpy as np
import pytest

from hgcn_tf.presets import HGCN
from magnet_tf.presets import MAGNET
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.corpus.sources import DataOptions
from mltc_tf.encoder.features import Featurizer
from mltc_tf.errors import TrainingDiverged
from mltc_tf.network import LabelFacts
from mltc_tf.runtime import keras, tf
from mltc_tf.training.callbacks import KeepBestEpoch
from mltc_tf.training.optimizer import TwoRateAdam
from mltc_tf.training.run import run_training
from mltc_tf.training.trainer import fit, new_network, train
from tests.helpers import TINY


def small(preset="paper", **overrides):
    settings = {"encoder": TINY, "hidden_size": 8, "epochs": 1, "max_length": 32}
    return MAGNET.options(preset, **settings | overrides)


def test_the_model_learns_the_sample_and_its_adjacency_moves(magnet_run, sample):
    _, outcome = magnet_run
    assert outcome.scored["test"].metrics["micro_f1"] > 0.55  # guessing scores about 0.25
    adjacency = outcome.model.network.head.label_matrices()["adjacency"]
    assert abs(adjacency.diagonal() - 1).max() > 0.01


def test_the_kept_model_is_the_best_epochs(magnet_run):
    _, outcome = magnet_run
    history = outcome.record["history"]["val_micro_f1"]
    kept = outcome.scored["validation"].metrics["micro_f1"]
    assert kept == max(history) == history[outcome.record["best_epoch"] - 1]


def test_early_stopping_waits_for_a_falling_loss_and_restores_the_best_weights():
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, use_bias=False)])
    model.stop_training = False
    callback = KeepBestEpoch(patience=2)
    callback.set_model(model)
    for epoch, (f1, loss) in enumerate([(0, 9), (0, 8), (0, 7), (0.6, 6), (0.5, 7), (0.4, 7)]):
        assert not model.stop_training
        model.set_weights([np.full((1, 1), epoch)])
        callback.on_epoch_end(epoch, {"val_micro_f1": f1, "val_loss": loss})
    callback.on_train_end()
    assert model.stop_training
    assert model.get_weights()[0].item() == 3


def test_the_global_norm_is_clipped_to_10():
    weights = [keras.Variable([0.0]), keras.Variable([0.0])]
    optimizer = TwoRateAdam(MAGNET.options("paper"), 10, [])
    optimizer.apply([tf.constant([30.0]), tf.constant([40.0])], weights)
    # After one step, Adam's momentum is a tenth of the gradient that it was given.
    seen = [10 * v.numpy().item() for v in optimizer.variables if "momentum" in v.name]
    assert seen == pytest.approx([6, 8])


def test_the_fused_steps_equal_keras_adams():
    ours, theirs = keras.Variable([1.0, 2.0]), keras.Variable([1.0, 2.0])
    fused, adam = TwoRateAdam(MAGNET.options("paper"), 10, []), keras.optimizers.Adam(1e-3)
    for gradient in ([1.0, -2.0], [0.5, 3.0], [-4.0, 0.0]):
        fused.apply([tf.constant(gradient)], [ours])
        adam.apply([tf.constant(gradient)], [theirs])
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


def test_a_batch_in_parts_gives_the_same_steps(encoder, sample):
    corpus = sample.train.take(range(50))
    features = Featurizer(encoder)(corpus.texts, "train")
    marks = corpus.label_matrix(["billing", "refund", "login"])
    facts = LabelFacts(marks, np.random.default_rng(0).normal(size=(3, 4)))

    def history(tokens):
        keras.utils.set_random_seed(0)
        options = small(dropout=0, batch_size=25, epochs=2, micro_batch_tokens=tokens)
        return fit(new_network(MAGNET, options, encoder, facts), features, marks, options, [])

    whole, parts = history(100_000), history(300)
    assert parts["loss"] == pytest.approx(whole["loss"], rel=1e-4)
    assert parts["gradient_norm"] == pytest.approx(whole["gradient_norm"], rel=1e-3)


@pytest.mark.parametrize("preset", ["paper", "fast"])
def test_float16_steps_are_finite_with_padding_empty_text_and_a_lone_label(preset, sample):
    rows = [*sample.train.rows[:30], Row(0, "", ("alone",))]
    options = small(preset, precision="mixed_float16", batch_size=8, epochs=2)
    outcome = train(MAGNET, options, Splits(train=Corpus(rows)))
    network = outcome.model.network
    assert network.head.compute_dtype == network.encoder.bert.compute_dtype == "float16"
    assert isinstance(network.optimizer, keras.optimizers.LossScaleOptimizer)
    assert np.isfinite(outcome.record["history"]["loss"]).all()
    assert 0 < outcome.record["history"]["gradient_norm"][-1] < 1000
    assert keras.mixed_precision.global_policy().name == "float32"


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
    outcome = train(MAGNET, MAGNET.options("fast", encoder=TINY, hidden_size=48, epochs=10), splits)
    assert outcome.scored["test"].metrics["micro_f1"] > 0.55


@pytest.mark.parametrize("architecture", [MAGNET, HGCN], ids=lambda found: found.name)
def test_evidence_beyond_the_first_window_is_learned(architecture, sample):
    rows = [
        Row(row.id, " ".join(row.text.split()[:12]) + " . " * 14 + label, (label,))
        for row in sample.train.rows[:60]
        for label in ("wheat", "oil")
    ]
    options = architecture.options("fast", encoder=TINY, max_length=16, hidden_size=32, epochs=15)
    outcome = train(architecture, options, Splits(train=Corpus(rows[20:]), test=Corpus(rows[:20])))
    assert outcome.scored["test"].metrics["micro_f1"] == 1


def test_a_loss_that_turns_nan_stops_the_run_and_saves_no_model(tmp_path):
    options = small("fast", learning_rate=1e30)
    with pytest.raises(TrainingDiverged, match="no model was saved"):
        run_training(MAGNET, options, DataOptions(dataset="sample"), tmp_path)
    assert not (tmp_path / "model").exists()
