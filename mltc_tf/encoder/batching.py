"""Which texts share a batch. Texts of like length do, so that little is spent on padding."""

from collections.abc import Sequence

import numpy as np


def training_batches(lengths: np.ndarray, size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """Every row once, in an order that depends on the seed and the epoch alone."""
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(lengths))
    # Random rows form the short batch: else the longest texts would always weigh the most.
    full, rest = np.split(order, [len(order) - len(order) % size])
    jittered = lengths[full] * random.uniform(0.95, 1.05, len(full))  # new companions each epoch
    batches = [*full[np.argsort(jittered)].reshape(-1, size), *([rest] if len(rest) else [])]
    return [batches[index] for index in random.permutation(len(batches))]


def inference_batches(lengths: np.ndarray, token_budget: int) -> list[np.ndarray]:
    """Every row once, longest first, with at most `token_budget` padded tokens in a batch."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        size = max(1, token_budget // lengths[order[start]])
        batches.append(order[start : start + size])
        start += size
    return batches


def pad(token_ids: Sequence[np.ndarray]) -> dict[str, np.ndarray]:
    lengths = np.array([len(ids) for ids in token_ids])
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros(mask.shape, np.int32)
    padded[mask] = np.concatenate(token_ids)
    return {"token_ids": padded, "mask": mask}
