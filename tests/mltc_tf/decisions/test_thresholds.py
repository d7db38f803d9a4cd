import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mltc_tf.decisions.thresholds import best_threshold, expected_thresholds, tune_thresholds


@given(arrays(bool, 12), arrays(float, 12, elements=st.sampled_from([0.01, 0.2, 0.21, 0.7, 1.0])))
def test_no_other_threshold_has_a_higher_f1(gold, scores):
    assume(gold.any())

    def f1(threshold):
        chosen = scores >= threshold
        return 2 * (chosen & gold).sum() / (chosen.sum() + gold.sum())

    assert f1(best_threshold(gold, scores)) == pytest.approx(max(map(f1, scores)))


def test_only_a_label_with_support_gets_its_own_threshold():
    gold = np.zeros((400, 3), bool)
    gold[:200, 0] = gold[:60, 1] = gold[:2, 2] = True
    scores = np.where(gold, [0.9, 0.3, 0.3], [0.5, 0.1, 0.1])
    # The shared cut is 0.7. The second label's own is 0.2, trusted 60 / (60 + 20).
    np.testing.assert_allclose(tune_thresholds(gold, scores), [0.7, 0.325, 0.7])


def test_expected_thresholds_by_hand():
    scores = np.array([[1.0, 0.2], [0.0, 0.2]])
    # Together the best cut takes one score: F1 = 2 / 2.4. Alone the labels expect 1 and 0.8 / 2.4.
    np.testing.assert_allclose(expected_thresholds(scores, "micro_f1"), [5 / 12, 5 / 12])
    np.testing.assert_allclose(expected_thresholds(scores), [11 / 24, 7 / 24])
