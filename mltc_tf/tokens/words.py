"""Which word of the original text each token belongs to."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from mltc_tf.tokens.tokenizer import Tokenizer, as_tensor


@dataclass(frozen=True)
class Words:
    spans: list[tuple[int, int]]  # `text[start:end]` is a word; only words that the model reads
    of_token: np.ndarray  # per position of the framed text, its word, or -1 for a marker


def find_words(tokenizer: Tokenizer, text: str) -> Words:
    byte_starts, byte_ends = (x.numpy() for x in tokenizer.traced_spans(as_tensor([text])))
    boundaries = np.cumsum([0, *(len(c.encode("utf-8", "replace")) for c in text)])
    starts, ends = (
        np.searchsorted(boundaries, x[: tokenizer.capacity]).tolist()
        for x in (byte_starts, byte_ends)
    )
    spans: list[tuple[int, int]] = []
    of_piece = []
    for start, end in zip(starts, ends, strict=True):
        start = end - len(text[start:end].lstrip())
        if start < end and spans and _continues(text, spans[-1][1], start):
            spans[-1] = (spans[-1][0], end)
        elif start < end:
            spans.append((start, end))
        of_piece.append(len(spans) - 1 if start < end else -1)
    return Words(spans, tokenizer.spread(np.array(of_piece, int), marker=-1))


def _continues(text: str, previous_end: int, start: int) -> bool:
    if start != previous_end:
        return start < previous_end
    return all(
        unicodedata.category(c)[0] in "LMN" and not unicodedata.name(c, "").startswith("CJK")
        for c in text[start - 1 : start + 1]
    )
