"""Texts, ready to be served as batches: token ids, with cached states where BERT is frozen."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from mltc_tf.encoder.batching import inference_batches, pad
from mltc_tf.encoder.bert import BertEncoder
from mltc_tf.encoder.cache import StateCache
from mltc_tf.files.folders import cache_folder
from mltc_tf.progress import progress_bar
from mltc_tf.runtime import tf

TOKEN_SPEC = {
    "token_ids": tf.TensorSpec([None, None], tf.int32),
    "mask": tf.TensorSpec([None, None], tf.bool),
}
# Small batches keep BERT's activations in a CPU's cache; a GPU needs large ones to stay busy.
ENCODER_TOKENS = 16_384 if tf.config.list_physical_devices("GPU") else 1_024
_CACHED_TOKENS = 16_384
_BATCHES_PER_WRITE = 8


class Embedder:
    """Runs an encoder's frozen part once for each window, into the cache."""

    def __init__(self, encoder: BertEncoder) -> None:
        self.window, self.width = encoder.max_length, encoder.width
        self.cache = StateCache(cache_folder(), encoder.fingerprint())
        self.embedded = 0  # windows that were not in the cache
        self._encode = tf.function(
            lambda batch: tf.cast(
                encoder.frozen_states(batch["token_ids"], batch["mask"]), tf.float16
            ),
            input_signature=[TOKEN_SPEC],
            autograph=False,
        )

    def embed(self, token_ids: Sequence[np.ndarray], description: str) -> None:
        todo = self.cache.missing(self._windows(token_ids))
        lengths = np.array([len(window) for window in todo], int)
        batches = inference_batches(lengths, ENCODER_TOKENS)
        with progress_bar(description, int(lengths.sum()), "token", unit_scale=True) as bar:
            for start in range(0, len(batches), _BATCHES_PER_WRITE):
                done: list[tuple[np.ndarray, np.ndarray]] = []
                for rows in batches[start : start + _BATCHES_PER_WRITE]:
                    windows = [todo[row] for row in rows]
                    states = self._encode(pad(windows)).numpy()
                    done += [(w, s[: len(w)]) for w, s in zip(windows, states, strict=True)]
                    bar.update(int(lengths[rows].sum()))
                self.cache.write(done)
        self.embedded += len(todo)

    def read(self, token_ids: Sequence[np.ndarray], positions: int) -> np.ndarray:
        states = np.zeros((len(token_ids), positions, self.width), np.float16)
        slots = self._windows(text[: len(ids)] for text, ids in zip(states, token_ids, strict=True))
        for slot, stored in zip(slots, self.cache.read(self._windows(token_ids)), strict=True):
            slot[:] = stored
        return states

    def _windows(self, texts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return (t[at : at + self.window] for t in texts for at in range(0, len(t), self.window))


class Features:
    def __init__(self, token_ids: Sequence[np.ndarray], embedder: Embedder | None = None) -> None:
        self.token_ids, self.embedder = token_ids, embedder
        self.lengths = np.array([len(ids) for ids in token_ids], int)
        self.spec = dict(TOKEN_SPEC)
        if embedder:
            self.spec["states"] = tf.TensorSpec([None, None, embedder.width], tf.float16)

    def __len__(self) -> int:
        return len(self.token_ids)

    def batch(self, rows: Iterable[int]) -> dict[str, np.ndarray]:
        token_ids = [self.token_ids[row] for row in rows]
        batch = pad(token_ids)
        if self.embedder:
            batch["states"] = self.embedder.read(token_ids, batch["mask"].shape[1])
        return batch

    def inference_batches(self) -> list[np.ndarray]:
        return inference_batches(self.lengths, _CACHED_TOKENS if self.embedder else ENCODER_TOKENS)


class Featurizer:
    """Turns the splits of one training run into `Features`."""

    def __init__(self, encoder: Any) -> None:
        self.encoder = encoder
        self.embedder = Embedder(encoder) if encoder.cacheable else None
        self.truncated: dict[str, float] = {}  # per split, the share of texts that were cut

    def __call__(self, texts: Sequence[str], name: str) -> Features:
        tokenized = self.encoder.tokenizer.tokenize(texts)
        self.truncated[name] = tokenized.truncated / len(texts)
        self.encoder.tokenizer.report_cuts(tokenized.truncated, len(texts), name)
        if self.embedder:
            self.embedder.embed(tokenized.token_ids, f"Embedding {name} texts")
        return Features(tokenized.token_ids, self.embedder)
