"""The keyword MSE of HGCN's section 5.2."""

import re
from collections.abc import Mapping

import numpy as np

from mltc_tf.explain.explanation import Explanation

Keywords = Mapping[str, Mapping[str, float]]  # keyword -> label -> intensity


def keyword_errors(explanation: Explanation, keywords: Keywords) -> tuple[float, float]:
    """The MSE of the token-label map against the marked keywords, and that of a uniform map.

    The second says what a model that knows nothing would get. A keyword marks the words that it
    covers whole.
    """
    starts, ends = np.reshape(explanation.spans, (-1, 2)).T
    golden = np.zeros_like(explanation.heat)
    for keyword, intensities in keywords.items():
        for found in re.finditer(re.escape(keyword), explanation.text, re.IGNORECASE):
            covered = (found.start() <= starts) & (ends <= found.end())
            golden[covered] = [intensities.get(label, 0) for label in explanation.scores]
    ours, uniform = ((heat - golden) ** 2 for heat in (explanation.heat, 1 / golden.size))
    return float(ours.mean()), float(uniform.mean())
