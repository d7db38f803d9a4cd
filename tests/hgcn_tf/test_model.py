import numpy as np
import pytest
from scipy.special import softmax

from hgcn_tf import token_label_edges
from hgcn_tf.presets import HGCN
from mltc_tf import BertEncoder
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.runtime import tf
from mltc_tf.training.trainer import train
from tests.helpers import TINY, real_data

STATES = np.random.default_rng(0).normal(size=(2, 5, 8)).astype(np.float32)
MASK = np.arange(5) < np.array([[5], [3]])


def head_for(preset, **overrides):
    head = HGCN.head_type()(HGCN.options(preset, **overrides), 4, 8)
    head.build((None, None, 8))
    return head


@pytest.mark.parametrize("layers", [1, 2, 3])
def test_the_papers_scores_are_a_softmax_of_summed_edges(layers):
    head = head_for("paper", layers=layers)
    edges = token_label_edges(*head.nodes(STATES, MASK), MASK)
    expected = softmax(np.sum(edges, axis=1), axis=1)
    np.testing.assert_allclose(head.probabilities(head(STATES, MASK)), expected, atol=1e-6)
    assert len(head.stack) == layers


def test_losses_by_hand_with_a_uniform_target_for_no_label():
    marks = np.float32([[1, 1, 0, 0], [0, 0, 0, 0]])
    logits = np.log(np.float32([[0.5, 0.25, 0.125, 0.125]] * 2))
    mse = [(0.25**2 + 2 * 0.125**2) / 4] * 2
    np.testing.assert_allclose(head_for("paper").text_losses(marks, logits), mse, rtol=1e-5)
    entropy = head_for("paper", loss="cross_entropy").text_losses(marks, logits)
    np.testing.assert_allclose(entropy, np.log(2) * np.array([1.5, 2.25]), rtol=1e-5)


def test_fast_scores_do_not_grow_with_length_and_can_say_none_or_many(hgcn_run, sample):
    model = hgcn_run[1].model
    text = "i was charged twice , please refund me . "
    short, long = model.scores(model.features([text, text * 40]))
    assert abs(long.sum() - short.sum()) < 1.5
    counts = model.rule(hgcn_run[1].scored["test"].scores).sum(axis=1)
    assert counts.min() == 0 and counts.max() >= 3
    assert hgcn_run[1].scored["test"].metrics["micro_f1"] > 0.6


def test_the_paper_preset_has_table_4():
    options = HGCN.options(HGCN.default_preset("semeval"), "semeval")
    assert (options.max_length, options.epochs, options.threshold) == (17, 5, 2 / 11)
    assert (options.encoder_learning_rate, options.hidden_size, options.layers) == (4e-6, 64, 2)
    assert "multilingual" in options.encoder


def moved(trained):
    """The parts of BERT whose weights differ from the checkpoint's."""

    def weights(encoder):
        bert = encoder.bert.bert
        return [
            [w.numpy() for w in part.weights] for part in (bert.embeddings, *bert.encoder.layer)
        ]

    pairs = zip(weights(trained), weights(BertEncoder(TINY)), strict=True)
    return [max(abs(a - b).max() for a, b in zip(*pair, strict=True)) for pair in pairs]


def test_only_the_top_layer_moves_and_the_lower_one_is_cached(hgcn_run):
    embeddings, lower, top = moved(hgcn_run[1].model.network.encoder)
    assert embeddings == lower == 0 < top
    assert hgcn_run[1].model.network.encoder.frozen_depth == 1


@pytest.mark.parametrize("precision", ["float32", "mixed_float16"])
def test_all_of_bert_moves_at_its_own_rate(precision, sample):
    rows = [*sample.train.rows[:16], Row(0, "", ())]
    options = HGCN.options(
        "paper",
        encoder=TINY,
        max_length=16,
        epochs=1,
        learning_rate=0.1,
        encoder_learning_rate=1e-4,
        precision=precision,
        top_k=2,
    )
    outcome = train(HGCN, options, Splits(train=Corpus(rows), validation=Corpus(rows)))
    # Adam's first step moves a weight by at most its rate.
    assert all(5e-5 < change < 1.01e-4 for change in moved(outcome.model.network.encoder))
    assert set(outcome.model.rule(outcome.scored["validation"].scores).sum(axis=1)) == {2}


def test_the_encoders_rate_warms_up_and_both_decay():
    from mltc_tf.training.optimizer import TwoRateAdam

    options = HGCN.options("fast", learning_rate=1, encoder_learning_rate=0.1, warmup=0.2)
    optimizer = TwoRateAdam(options, 100, [])
    for step, expected in {0: (1, 0.005), 9: (0.91, 0.0455), 50: (0.5, 0.05)}.items():
        assert tf.stack(optimizer.rates(step)).numpy() == pytest.approx(expected)


def test_real_semeval_has_its_published_sizes():
    splits = load_splits(DataOptions(dataset="semeval", data_dir=str(real_data("semeval"))), 0)
    assert [len(c) for c in (splits.train, splits.validation, splits.test)] == [6838, 886, 3259]
    assert len(splits.train.label_counts()) == 11
