"""From raw texts to BERT's hidden states, in float32."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from unittest.mock import patch

import numpy as np
import torch

from mltc_tf.encoder.batching import inference_batches
from mltc_tf.encoder.choice import new_encoder
from mltc_tf.encoder.features import Featurizer
from mltc_tf.options import TrainOptions

_PEER_BATCH_TOKENS = (512, 2048, 8192)


def time_embedding(texts: Sequence[str], options: TrainOptions) -> dict[str, float]:
    """Ours includes writing an empty cache. PyTorch gets length-sorted batches of several sizes."""
    from transformers import BertModel, BertTokenizerFast

    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, MLTC_CACHE_DIR=empty):
        featurize = Featurizer(new_encoder(options, texts))
        seconds = {"ours": _warm_seconds(partial(featurize, name="timed"), texts)}

    tokenizer = BertTokenizerFast.from_pretrained(featurize.encoder.folder)
    bert = BertModel.from_pretrained(featurize.encoder.folder, add_pooling_layer=False).eval()

    @torch.inference_mode()
    def embed(some: Sequence[str], budget: int) -> None:
        ids = tokenizer(list(some), truncation=True, max_length=options.max_length).input_ids
        for rows in inference_batches(np.array([len(row) for row in ids]), budget):
            batch = [torch.tensor(ids[row]) for row in rows]
            padded = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True)
            bert(padded, attention_mask=padded != tokenizer.pad_token_id)

    for budget in _PEER_BATCH_TOKENS:
        name = f"PyTorch, {budget} tokens a batch"
        seconds[name] = _warm_seconds(partial(embed, budget=budget), texts)
    return seconds


def _warm_seconds(embed: Callable[[Sequence[str]], object], texts: Sequence[str]) -> float:
    embed(["A first text, which is not timed."])
    started = time.perf_counter()
    embed(texts)
    return time.perf_counter() - started
