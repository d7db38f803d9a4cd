"""Texts, ready to be served as batches: token ids, with cached states where BERT is frozen."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from mltc_tf.devices import ALONE, Devices
from mltc_tf.encoder.batching import pad
from mltc_tf.encoder.embedder import ENCODER_TOKENS, TOKEN_SPEC, Embedder
from mltc_tf.files.disk_list import View, on_disk
from mltc_tf.options import TrainOptions
from mltc_tf.runtime import tf

_CACHED_TOKENS = 16_384
_DEFAULTS = TrainOptions()


@dataclass(frozen=True)
class Features:
    token_ids: Sequence[np.ndarray]
    lengths: np.ndarray
    owned: np.ndarray  # per text, whether this worker serves it
    embedder: Embedder | None = None
    devices: Devices = ALONE
    texts: Sequence[str] = ()  # for the lexical channel

    @classmethod
    def of(cls, token_ids: Sequence[np.ndarray], texts: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, token_ids), int)
        return cls(token_ids, lengths, np.ones(len(lengths), bool), texts=texts)

    def __len__(self) -> int:
        return len(self.token_ids)

    @property
    def spec(self) -> dict[str, tf.TensorSpec]:
        if not self.embedder:
            return TOKEN_SPEC
        return TOKEN_SPEC | {"states": tf.TensorSpec([None, None, self.embedder.width], tf.float16)}

    @property
    def batch_tokens(self) -> int:
        """The size of batch at which inference is fastest."""
        return _CACHED_TOKENS if self.embedder else ENCODER_TOKENS

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self,
            token_ids=View(self.token_ids.__getitem__, rows),
            lengths=self.lengths[rows],
            owned=self.owned[rows],
            texts=View(self.texts.__getitem__, rows),
        )

    def batch(self, rows: Iterable[int]) -> dict[str, np.ndarray]:
        token_ids = [self.token_ids[row] for row in rows]
        batch = pad(token_ids)
        if self.embedder:
            batch["states"] = self.embedder.read(token_ids, batch["mask"].shape[1])
        return batch


class Featurizer:
    """Turns the texts of one training run into `Features`."""

    def __init__(
        self, encoder: Any, options: TrainOptions = _DEFAULTS, devices: Devices = ALONE
    ) -> None:
        self.encoder, self.devices = encoder, devices
        self.embedder = Embedder(encoder, options) if encoder.cacheable else None
        self.truncated: dict[str, float] = {}  # per split, the share of texts that were cut

    def __call__(self, texts: Sequence[str], name: str) -> Features:
        return self.splits({name: texts})[name]

    def splits(self, texts: Mapping[str, Sequence[str]]) -> dict[str, Features]:
        """All at once, so that a shortage of cache is known before anything is embedded."""
        counts = np.cumsum([0, *map(len, texts.values())])
        token_ids = on_disk(ids for name in texts for ids in self._tokenize(texts[name], name))
        owned = np.concatenate([self.devices.owns(np.arange(len(t))) for t in texts.values()])
        whole = replace(
            Features.of(token_ids, ()), owned=owned, embedder=self.embedder, devices=self.devices
        )
        if self.embedder:
            self.embedder.embed(whole.take(np.flatnonzero(owned)).token_ids)
        return {
            name: replace(whole.take(np.arange(*counts[n : n + 2])), texts=texts[name])
            for n, name in enumerate(texts)
        }

    def _tokenize(self, texts: Sequence[str], name: str) -> Iterator[np.ndarray]:
        truncated = 0
        for part in self.encoder.tokenizer.tokenize_in_parts(texts):
            truncated += part.truncated
            yield from part.token_ids
        self.truncated[name] = truncated / len(texts)
        self.encoder.tokenizer.report_cuts(truncated, len(texts), name)
