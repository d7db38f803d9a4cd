"""A corpus of any size. Each label has a pair of cue words, so there is something to learn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mltc_tf.encoder.checkpoint import find_checkpoint
from mltc_tf.files.json_files import write_json_lines

TINY = "google/bert_uncased_L-2_H-128_A-2"
_WORDS, _LONG_WORDS, _ONE_LONG_IN = 20, 600, 200


def write_corpus(path: Path, rows: int, labels: int) -> None:
    """Every label occurs. A row has up to three, of which one is drawn by Zipf's law."""
    vocabulary = (find_checkpoint(TINY, 3) / "vocab.txt").read_text("utf-8").split()
    words = np.array([word for word in vocabulary if word.isascii() and word.isalpha()], object)
    random = np.random.default_rng(0)
    cues = random.choice(words, (labels, 2), replace=False)

    def generate() -> Iterator[dict[str, Any]]:
        for row in range(rows):
            drawn = int(random.integers(labels)), int(random.zipf(1.3)) % labels
            chosen = sorted({row % labels, *drawn})
            length = _WORDS if row % _ONE_LONG_IN else _LONG_WORDS
            text = [*cues[chosen].ravel(), *random.choice(words, length - 2 * len(chosen))]
            random.shuffle(text)
            yield {"text": " ".join(text), "labels": [" ".join(cues[label]) for label in chosen]}

    write_json_lines(path, generate())
