"""What every tokenizer shares: windows, padding, and tokenizing a whole corpus."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from mltc_tf.files.disk_list import chunks
from mltc_tf.progress import log
from mltc_tf.runtime import tf

TEXT_SPEC = tf.TensorSpec([None], tf.string, name="text")
_CHARACTERS_AT_ONCE = 1_000_000
_TEXT_OVERHEAD = 1000  # a short text is padded to its longest companion


@dataclass(frozen=True)
class Tokenized:
    token_ids: list[np.ndarray]  # per text, its windows end to end
    truncated: int  # texts that did not fit


class Tokenizer(ABC):
    """Strings to padded token ids, in TensorFlow ops, so it also runs in `tf.data` and exports.

    A text becomes up to `max_windows` windows, `[CLS] pieces [SEP]`, laid end to end. Every
    window but the last is exactly `max_length` long. An empty text is `[CLS] [SEP]`.
    """

    start_id: int
    end_id: int

    def __init__(self, max_length: int, max_windows: int) -> None:
        self.max_length = max_length
        self.capacity = (max_length - 2) * max_windows

    @abstractmethod
    def pieces(self, texts: tf.Tensor) -> tf.RaggedTensor:
        """All of each text's int32 ids, without markers."""

    @abstractmethod
    def piece_spans(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """For a batch of one text: the bytes where each piece, or its word, starts and ends."""

    @abstractmethod
    def resources(self) -> list[Any]:
        """What a SavedModel must track in order to tokenize."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Writes the files that `load_tokenizer` reads."""

    def __call__(self, texts: tf.Tensor) -> dict[str, tf.Tensor]:
        return self.frame(self.pieces(tf.convert_to_tensor(texts, tf.string)))

    def frame(self, pieces: tf.RaggedTensor) -> dict[str, tf.Tensor]:
        """Returns `token_ids` and `mask`, each texts x positions and padded on the right."""
        per_window = self.max_length - 2
        kept = pieces[:, : self.capacity]
        counts = tf.cast(kept.row_lengths(), tf.int32)[:, None]
        lengths = counts + 2 * tf.maximum(1, (counts + per_window - 1) // per_window)
        position = tf.range(tf.maximum(tf.reduce_max(lengths), 2))
        window, slot = position // self.max_length, position % self.max_length
        # The padding gives the markers' positions something to point at.
        padded = tf.pad(kept.to_tensor(), [[0, 0], [1, 2]])
        ids = tf.gather(padded, window * per_window + slot, axis=1)
        ids = tf.where(slot == 0, self.start_id, ids)
        ids = tf.where((slot == self.max_length - 1) | (position == lengths - 1), self.end_id, ids)
        mask = position < lengths
        return {"token_ids": tf.where(mask, ids, 0), "mask": mask}

    def spread(self, per_piece: np.ndarray, marker: int) -> np.ndarray:
        """Lays one value per kept piece out as `frame` lays out the pieces."""
        starts = range(self.max_length - 2, len(per_piece), self.max_length - 2)
        windows = np.split(per_piece, starts)
        return np.concatenate([np.pad(w, 1, constant_values=marker) for w in windows])

    def tokenize(self, texts: Sequence[str]) -> Tokenized:
        parts = list(self.tokenize_in_parts(texts))
        token_ids = chain.from_iterable(part.token_ids for part in parts)
        return Tokenized(list(token_ids), sum(part.truncated for part in parts))

    def tokenize_in_parts(self, texts: Iterable[str]) -> Iterator[Tokenized]:
        for part in chunks(texts, _CHARACTERS_AT_ONCE, lambda text: len(text) + _TEXT_OVERHEAD):
            ids, ends, truncated = (tensor.numpy() for tensor in self._traced(as_tensor(part)))
            yield Tokenized([ids[a:b] for a, b in pairwise([0, *ends.tolist()])], int(truncated))

    def report_cuts(self, truncated: int, texts: int, name: str) -> None:
        if truncated:
            message = (
                "%.1f%% of the %s texts are cut at %d word pieces for the encoder (max_windows)."
            )
            log.info(message, 100 * truncated / texts, name, self.capacity)

    @cached_property
    def _traced(self) -> Any:
        def unpadded(texts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
            pieces = self.pieces(texts)
            framed = self.frame(pieces)
            return (
                tf.boolean_mask(framed["token_ids"], framed["mask"]),
                tf.cumsum(tf.math.count_nonzero(framed["mask"], axis=1)),
                tf.math.count_nonzero(pieces.row_lengths() > self.capacity),
            )

        return tf.function(unpadded, autograph=False).get_concrete_function(TEXT_SPEC)

    @cached_property
    def traced_spans(self) -> Any:
        return tf.function(self.piece_spans, autograph=False).get_concrete_function(TEXT_SPEC)


def as_tensor(texts: Sequence[str]) -> tf.Tensor:
    return tf.constant([text.encode("utf-8", "replace") for text in texts], tf.string)
