import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from sklearn import metrics

from mltc_tf.corpus.corpus import Corpus, Row
from mltc_tf.decisions.metrics import score, score_corpus


@given(arrays(bool, (7, 3)), arrays(bool, (7, 3)))
def test_metrics_equal_scikit_learns(gold, predicted):
    ours = score(gold, predicted, "abc")
    for average in ("micro", "macro", None):
        *theirs, _ = metrics.precision_recall_fscore_support(
            gold, predicted, average=average, zero_division=0
        )
        for name, value in zip(("precision", "recall", "f1"), theirs, strict=True):
            per_label = [label[name] for label in ours["per_label"].values()]
            assert (ours[f"{average}_{name}"] if average else per_label) == pytest.approx(value)
    jaccard = metrics.jaccard_score(gold, predicted, average="samples", zero_division=1)
    assert ours["jaccard"] == pytest.approx(jaccard)
    assert ours["hamming_loss"] == pytest.approx(metrics.hamming_loss(gold, predicted))
    assert ours["per_label"]["b"]["jaccard"] == pytest.approx(
        metrics.jaccard_score(gold[:, 1], predicted[:, 1], zero_division=0)
    )


def test_a_label_seen_only_in_the_test_file_is_missed_and_reported():
    result = score_corpus(Corpus([Row(1, "", ("a", "new"))]), np.array([[True]]), ["a"])
    assert (result["micro_recall"], result["unseen_labels"]) == (0.5, ["new"])
