"""The frozen part of BERT, run once for each window of text as far as the cache has room."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, compress

import numpy as np

from mltc_tf.encoder.batching import inference_batches, pad
from mltc_tf.encoder.bert import BertEncoder
from mltc_tf.encoder.cache import CacheFull, StateCache
from mltc_tf.files.disk_list import chunks
from mltc_tf.files.folders import cache_folder
from mltc_tf.options import TrainOptions
from mltc_tf.overlap import overlapped
from mltc_tf.progress import log, progress_bar
from mltc_tf.runtime import tf

TOKEN_SPEC = {
    "token_ids": tf.TensorSpec([None, None], tf.int32),
    "mask": tf.TensorSpec([None, None], tf.bool),
}
# Small batches keep BERT's activations in a CPU's cache; a GPU needs large ones to stay busy.
ENCODER_TOKENS = 16_384 if tf.config.list_physical_devices("GPU") else 2_048
_WINDOWS_AT_ONCE = 8192
_BATCHES_PER_WRITE = 16
_FILE_OVERHEAD = 1.1


class Embedder:
    def __init__(self, encoder: BertEncoder, options: TrainOptions) -> None:
        self.window, self.width = encoder.max_length, encoder.width
        self.name = f"{encoder.checkpoint}, {encoder.frozen_depth} layers, {encoder.compute_dtype}"
        self.cache = StateCache(cache_folder() / f"{encoder.fingerprint()}.sqlite")
        self.budget = options.cache_gb * 1e9
        self.batch_tokens = min(ENCODER_TOKENS, options.micro_batch_tokens)
        self.embedded = 0  # windows that this run added to the cache
        self._encoder = encoder

    @cached_property
    def _encode(self) -> Callable[[dict[str, tf.Tensor]], tf.Tensor]:
        def encode(batch: dict[str, tf.Tensor]) -> tf.Tensor:
            states = self._encoder.frozen_states(batch["token_ids"], batch["mask"])
            return tf.cast(states, tf.float16)

        return tf.function(encode, autograph=False).get_concrete_function(TOKEN_SPEC)

    def embed(self, token_ids: Sequence[np.ndarray]) -> None:
        """Fills the cache, first texts first. Says beforehand if they will not fit."""
        missing = total = 0
        for windows in chunks(self._windows(token_ids), _WINDOWS_AT_ONCE):
            missing += sum(map(len, self._missing(windows)))
            total += sum(map(len, windows))
        token_bytes = 2 * self.width * _FILE_OVERHEAD
        held = (total - missing) * token_bytes
        short = missing and self.cache.make_room(missing * token_bytes, held, self.budget)
        if short:
            self._warn(
                f"is {short / 1e9:.2f} GB short of the {total * token_bytes / 1e9:.2f} needed"
            )
        try:
            with progress_bar("Embedding", missing, "token", unit_scale=True) as bar:
                for windows in chunks(
                    self._windows(token_ids) if missing else (), _WINDOWS_AT_ONCE
                ):
                    for tokens in self._store(self._missing(windows)):
                        bar.update(tokens)
        except CacheFull:
            if not short:
                self._warn("has run out of room")

    def read(self, token_ids: Sequence[np.ndarray], positions: int) -> np.ndarray:
        """Padded states: from the cache, or encoded now where it lacks them."""
        states = np.zeros((len(token_ids), positions, self.width), np.float16)
        texts = (text[: len(ids)] for text, ids in zip(states, token_ids, strict=True))
        slots, windows = list(self._windows(texts)), list(self._windows(token_ids))
        absent = []
        for index, stored in enumerate(self.cache.read(windows)):
            if stored is None:
                absent.append(index)
            else:
                slots[index][:] = stored
        for index, fresh in chain.from_iterable(self._encoded([windows[i] for i in absent])):
            slots[absent[index]][:] = fresh
        return states

    def _warn(self, shortage: str) -> None:
        log.warning(
            "The embedding cache in %s %s. For the texts that do not fit, BERT runs inside the "
            "input pipeline in every epoch, which is slower. To avoid that, raise cache_gb (now "
            "%g), or set MLTC_CACHE_DIR to a larger disk.",
            *(self.cache.path.parent, shortage, self.budget / 1e9),
        )

    def _missing(self, windows: list[np.ndarray]) -> list[np.ndarray]:
        distinct = list({window.tobytes(): window for window in windows}.values())
        return list(compress(distinct, np.logical_not(self.cache.has(distinct))))

    def _store(self, windows: list[np.ndarray]) -> Iterator[int]:
        """Whole batches are written, so a resumed run forms the same ones and rounds alike."""
        if windows and not self.cache.room(self.budget):
            raise CacheFull
        for batches in chunks(self._encoded(windows), _BATCHES_PER_WRITE):
            indices, states = zip(*chain.from_iterable(batches), strict=True)
            self.cache.write(self.name, [windows[i] for i in indices], list(states), self.budget)
            self.embedded += len(indices)
            yield sum(map(len, states))

    def _encoded(self, windows: list[np.ndarray]) -> Iterator[list[tuple[int, np.ndarray]]]:
        """Batch by batch, each window's index and states."""
        lengths = np.array([len(window) for window in windows], int)

        def encode(rows: np.ndarray) -> list[tuple[int, np.ndarray]]:
            batch = tf.nest.map_structure(tf.constant, pad([windows[row] for row in rows]))
            states = self._encode(batch).numpy()
            return [(row, padded[: lengths[row]]) for row, padded in zip(rows, states, strict=True)]

        return overlapped(encode, inference_batches(lengths, self.batch_tokens))

    def _windows(self, texts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        return (t[at : at + self.window] for t in texts for at in range(0, len(t), self.window))
