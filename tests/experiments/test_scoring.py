import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import ttest_ind, ttest_rel
from sklearn.metrics import f1_score, jaccard_score

from experiments.papers.claims import FAILS, HOLDS, OPEN, Interval, difference, verdict
from experiments.papers.scoring import scores
from mltc_tf.corpus.corpus import Corpus, Row


def scored(gold, predicted):
    names = [str(n) for n in range(gold.shape[1])]
    rows = [Row(n, "", tuple(np.array(names)[marks])) for n, marks in enumerate(gold)]
    return scores(Corpus(rows), csr_array(predicted), names)


def test_flattened_scores_and_blocks_equal_scikit_learns():
    gold, predicted = np.random.default_rng(0).random((2, 90, 5)) < 0.3
    found, cells = scored(gold, predicted), (gold.ravel(), predicted.ravel())
    assert found["flattened"] == pytest.approx(
        {
            "micro_f1": f1_score(*cells, average="micro"),
            "macro_f1": f1_score(*cells, average="macro"),
            "jaccard": jaccard_score(*cells, average="micro"),
        }
    )
    hits, sizes = map(sum, found["blocks"])
    assert hits / sizes == pytest.approx(f1_score(gold, predicted, average="micro"))


@pytest.mark.parametrize("paired", [False, True])
def test_where_only_seeds_vary_the_interval_is_a_t_tests(paired):
    first, second = np.array([0.80, 0.83, 0.81]), np.array([0.70, 0.78, 0.71])
    sides = ([[[100 * f1] * 20, [100] * 20] for f1 in side] for side in (first, second))
    test = ttest_rel(first, second) if paired else ttest_ind(first, second, equal_var=False)
    assert difference(*sides, paired)[1:] == pytest.approx(test.confidence_interval())


def test_where_only_test_rows_vary_the_interval_covers_the_truth_19_times_in_20():
    random, covered = np.random.default_rng(0), 0
    for _ in range(400):
        sides = ([[random.binomial(100, f1, 20), [100] * 20]] for f1 in (0.8, 0.7))
        gap = difference(*sides)
        covered += gap.low < 0.1 < gap.high
    assert 370 <= covered <= 390


def test_verdicts():
    above, across, below = Interval(0.02, 0.01, 0.03), Interval(0, -1, 1), Interval(-2, -3, -1)
    assert [verdict([above, gap]) for gap in (above, across, below)] == [HOLDS, OPEN, FAILS]
    assert verdict([above], margin=0.04) == FAILS
