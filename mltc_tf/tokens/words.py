"""Which word of the original text each token belongs to."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from mltc_tf.tokens.tokenizer import Tokenizer, as_tensor


@dataclass(frozen=True)
class Words:
    spans: list[tuple[int, int]]  # `text[start:end]` is a word; only words that the model reads
    of_token: np.ndarray  # per position of the framed text, its word, or -1 for a marker


def find_words(tokenizer: Tokenizer, text: str, reach: int = 0) -> Words:
    """Those that the encoder reads, and any others within the first `reach` characters."""
    byte_starts, byte_ends = (x.numpy() for x in tokenizer.traced_spans(as_tensor([text])))
    starts, ends = (as_characters(text, places) for places in (byte_starts, byte_ends))
    read = max(tokenizer.capacity, np.count_nonzero(starts < reach))
    spans: list[tuple[int, int]] = []
    of_piece = []
    for start, end in zip(starts[:read].tolist(), ends[:read].tolist(), strict=True):
        start = end - len(text[start:end].lstrip())
        if start < end and spans and _continues(text, spans[-1][1], start):
            spans[-1] = (spans[-1][0], end)
        elif start < end:
            spans.append((start, end))
        of_piece.append(len(spans) - 1 if start < end else -1)
    return Words(spans, tokenizer.spread(np.array(of_piece[: tokenizer.capacity], int), marker=-1))


def as_characters(text: str, byte_places: np.ndarray) -> np.ndarray:
    boundaries = np.cumsum([0, *(len(c.encode("utf-8", "replace")) for c in text)])
    return np.searchsorted(boundaries, byte_places)


def _continues(text: str, previous_end: int, start: int) -> bool:
    if start != previous_end:
        return start < previous_end
    return all(
        unicodedata.category(c)[0] in "LMN" and not unicodedata.name(c, "").startswith("CJK")
        for c in text[start - 1 : start + 1]
    )
