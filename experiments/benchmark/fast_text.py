"""fastText, one label against all."""

import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from scipy.special import logit

from experiments.benchmark.entry import Entry, most_accurate
from mltc_tf.corpus.corpus import Splits

_SETTINGS = [
    {"epoch": epochs, "wordNgrams": words, "lr": 0.5} for epochs in (5, 25, 75) for words in (1, 2)
]
_LOWEST_RATE = 0.05
_FIXED = {"loss": "ova", "bucket": 200_000, "thread": os.cpu_count(), "verbose": 0}
_LABEL = "__label__"


def entries(splits: Splits, started: float) -> Iterator[Entry]:
    column = {name: number for number, name in enumerate(splits.labels)}
    with tempfile.TemporaryDirectory() as scratch:
        lines = (
            " ".join([*(f"{_LABEL}{column[name]}" for name in row.labels), _spaced(row.text)])
            for row in splits.train.rows
        )
        (file := Path(scratch, "train.txt")).write_text("\n".join(lines), "utf-8")
        prepared = time.perf_counter() - started

        def trial(setting: dict[str, Any]) -> Entry:
            start = time.perf_counter()
            try:
                model = fasttext.train_supervised(str(file), **_FIXED, **setting)
            except RuntimeError:  # it diverged
                if setting["lr"] < _LOWEST_RATE:
                    raise
                return trial(setting | {"lr": setting["lr"] / 2})
            return Entry(
                name="fasttext",
                predict=partial(_logits, model, len(column)),
                training_seconds=prepared + time.perf_counter() - start,
                details=setting,
            )

        yield most_accurate(map(trial, _SETTINGS), splits)


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def _logits(model: Any, labels: int, texts: Sequence[str]) -> np.ndarray:
    scores = np.zeros((len(texts), labels))
    for row, names, values in zip(
        scores, *model.predict([*map(_spaced, texts)], k=-1), strict=True
    ):
        row[[int(name.removeprefix(_LABEL)) for name in names]] = values
    return logit(scores.clip(1e-5, 1 - 1e-5))
