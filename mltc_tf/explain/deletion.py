"""Attribution by deletion: a word's weight is how far a label's logit falls without it.

It needs nothing from a model but its answers. All the occurrences of a word go together and share
the fall, since one of several can seldom be missed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

import numpy as np

Span = tuple[int, int]
_MOST_VARIANTS = 128


def without(text: str, spans: Iterable[Span]) -> str:
    edges = [0, *chain.from_iterable(sorted(spans)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def deletion_weights(
    logits: Callable[[Sequence[str]], np.ndarray], text: str, spans: Sequence[Span]
) -> np.ndarray:
    """Words x labels. A long text's words go in groups first, and then the strongest one by one."""
    text = text[: spans[-1][1]] if spans else ""  # a deletion must not bring unread words in
    occurrences = defaultdict(list)
    for index, (start, end) in enumerate(spans):
        occurrences[text[start:end].casefold()].append(index)
    words = list(occurrences.values())
    [whole] = logits([text])
    weights = np.zeros((len(spans), len(whole)), np.float32)

    def delete(groups: list[list[int]]) -> np.ndarray:
        falls = whole - logits([without(text, (spans[i] for i in group)) for group in groups])
        for group, fall in zip(groups, falls, strict=True):
            weights[group] = fall / len(group)
        return falls

    if len(words) > _MOST_VARIANTS:
        size = -(-len(words) // (_MOST_VARIANTS // 2))
        groups = [words[at : at + size] for at in range(0, len(words), size)]
        falls = delete([list(chain.from_iterable(group)) for group in groups])
        leading = whole >= min(0, whole.max())
        strongest = np.argsort(-np.abs(falls[:, leading]).max(axis=1))
        words = [word for g in strongest[: _MOST_VARIANTS // 2 // size] for word in groups[g]]
    delete(words)
    return weights
