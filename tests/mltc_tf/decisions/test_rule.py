import numpy as np
import pytest
from scipy.special import expit

from mltc_tf.decisions.correlation import pearson
from mltc_tf.decisions.metrics import score
from mltc_tf.decisions.rule import fit_rule
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf

RANDOM = np.random.default_rng(0)
TRUE_LOGITS = RANDOM.normal([0, -2, -4, -5], [3, 2, 1.2, 1], (6000, 4))
GOLD = np.float32(RANDOM.uniform(size=TRUE_LOGITS.shape) < expit(TRUE_LOGITS))
LOGITS = np.float32(2 * TRUE_LOGITS + [1, 0, 0, -2])  # overconfident, and biased per label


def decided(**options):
    rule = fit_rule(TrainOptions(threshold=0.0, **options), GOLD, LOGITS, tf.sigmoid)
    scores = rule.scores(LOGITS, tf.sigmoid).numpy()
    return scores, score(GOLD, rule(scores), "abcd")


def test_calibration_recovers_the_true_probabilities():
    assert abs(decided()[0] - expit(TRUE_LOGITS)).mean() > 0.04
    assert abs(decided(calibrate=True)[0] - expit(TRUE_LOGITS)).mean() < 0.005


def test_each_target_wins_on_its_own_metric():
    micro, macro = (
        decided(calibrate=True, threshold_target=t)[1] for t in ("micro_f1", "macro_f1")
    )
    assert micro["micro_f1"] > macro["micro_f1"]
    assert macro["macro_f1"] > micro["macro_f1"] + 0.02


def test_a_minimum_precision_holds_for_every_label_that_is_predicted():
    labels = decided(min_precision=0.9)[1]["per_label"]
    assert labels["a"]["precision"] == pytest.approx(0.9, abs=0.002)
    assert all(m["precision"] >= 0.9 or m["recall"] == 0 for m in labels.values())


def test_top_k_takes_the_highest_and_breaks_ties_by_order():
    rule = fit_rule(TrainOptions(top_k=2), GOLD, LOGITS, tf.sigmoid)
    chosen = rule(np.float32([[0.1, 0.3, 0.2, 0], [0.5, 0.5, 0.5, 0.9]]))
    assert chosen.astype(int).tolist() == [[0, 1, 1, 0], [1, 0, 0, 1]]


def test_a_hundred_sparse_labels_with_low_scores_are_still_predicted():
    gold = np.eye(100, dtype=np.float32)
    logits = np.float32(2 * gold - 6)
    rule = fit_rule(TrainOptions(threshold=0.0, calibrate=True), gold, logits, tf.sigmoid)
    np.testing.assert_array_equal(rule(rule.scores(logits, tf.sigmoid)), gold)


def test_pearson_equals_numpys_and_is_zero_for_a_constant_label():
    np.testing.assert_allclose(pearson(GOLD), np.corrcoef(GOLD.T), atol=1e-4)
    assert pearson(np.array([[1, 0], [1, 1]])).tolist() == [[0, 0], [0, pytest.approx(1)]]


@pytest.mark.parametrize("share", [0.15, 0.8])
def test_the_lexical_share_that_cancels_both_channels_errors_is_found(share):
    error = np.random.default_rng(1).normal(0, 4, TRUE_LOGITS.shape)
    network, lexical = (np.float32(TRUE_LOGITS + part * error) for part in (share, share - 1))
    rule = fit_rule(TrainOptions(calibrate=True), GOLD, network, tf.sigmoid, lexical)
    assert rule.lexical_share == pytest.approx(share, abs=0.02)
