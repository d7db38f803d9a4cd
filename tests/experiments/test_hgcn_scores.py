import numpy as np
import pytest

from experiments.hgcn_scores import flattened


def test_flattened_micro_f1_is_one_minus_the_hamming_loss():
    gold = np.array([[1, 0, 0, 0], [0, 1, 1, 0]])
    predicted = np.array([[1, 1, 0, 0], [0, 0, 1, 0]])
    # F1 is 2/3 for the class 1 and 4/5 for the class 0; Jaccard is F1 / (2 - F1).
    expected = {"micro_f1": 0.75, "macro_f1": (2 / 3 + 4 / 5) / 2, "jaccard": 0.75 / 1.25}
    assert flattened(gold, predicted) == pytest.approx(expected)
