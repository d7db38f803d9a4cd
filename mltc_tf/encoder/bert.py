"""Hugging Face's `TFBertModel` as a Keras 3 layer. No other module imports transformers."""

import hashlib
import logging
import math
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from mltc_tf.encoder.checkpoint import CONFIG, WEIGHTS, find_checkpoint
from mltc_tf.encoder.rewiring import flatten_dense_layers, seed_dropout
from mltc_tf.errors import InputError
from mltc_tf.files.checksum import checksum
from mltc_tf.files.json_files import read_json, write_json
from mltc_tf.options import ALL_LAYERS
from mltc_tf.runtime import collector_paused, keras, precision_policy, tf
from mltc_tf.tokens.loading import load_tokenizer

# isort: split
from mltc_tf.keras3 import Keras3Layer  # imports Keras, so it follows the runtime


@contextmanager
def _transformers_contained() -> Iterator[None]:
    """Hides its deprecation notices, and undoes its switch of `tf.keras` to Keras 2."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with patch.dict(os.environ):
            yield
    finally:
        logging.disable(disabled)


with _transformers_contained(), collector_paused():
    from transformers import BertConfig, TFBertModel


@keras.saving.register_keras_serializable("mltc_tf")
class BertEncoder(Keras3Layer):
    """Maps the output of `self.tokenizer` to hidden states, texts x positions x `width`.

    The top `tuned_layers` layers train with the model around them; -1 also trains the embeddings.
    What lies below is frozen and runs without dropout, so its output can be cached: inputs that
    carry it as `states` skip that part. Each window of a long text is encoded on its own.
    `layers` drops all but that many of the lowest layers, and `dropout=False` trains without any.
    """

    def __init__(
        self,
        checkpoint: str,
        *,
        max_length: int = 128,
        max_windows: int = 1,
        tuned_layers: int = 0,
        layers: int = 0,
        dropout: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.checkpoint, self.tuned_layers = str(checkpoint), tuned_layers
        self.max_length, self.max_windows = max_length, max_windows
        self.layers, self.dropout = layers, dropout
        self.folder = find_checkpoint(self.checkpoint, max_length)
        self.tokenizer = load_tokenizer(self.folder, max_length, max_windows)
        with _transformers_contained(), precision_policy(self.dtype_policy.name):
            config = BertConfig(**read_json(self.folder / CONFIG))
            config.num_hidden_layers = min(config.num_hidden_layers, layers or math.inf)
            self.bert = TFBertModel(config, add_pooling_layer=False)
            self.bert.build_in_name_scope()
        _load_weights(self.bert, self.folder / WEIGHTS)
        self.width, self.depth = config.hidden_size, config.num_hidden_layers
        self.cacheable = tuned_layers != ALL_LAYERS
        self.frozen_depth = max(self.depth - tuned_layers, 0) if self.cacheable else 0
        tuned = self.bert.bert.encoder.layer[self.frozen_depth :] if self.cacheable else [self.bert]
        # These share storage with BERT's variables; without them Keras 3 would train none.
        self.tuned = [keras.Variable(w, autocast=False) for part in tuned for w in part.weights]
        self.seeds = keras.random.SeedGenerator()
        seed_dropout(self.bert, self.seeds, dropout)
        flatten_dense_layers(self.bert)
        self.built = True

    def call(self, inputs: Mapping[str, tf.Tensor], training: bool = False) -> tf.Tensor:
        training = bool(training) and self.trainable
        cached = "states" in inputs
        if cached and self.frozen_depth == self.depth:
            return inputs["states"]

        def encode(window: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
            states = window if cached else self.frozen_states(window, mask, training)
            return self._run_layers(states, mask, slice(self.frozen_depth, None), training)

        return self._by_window(encode, inputs["states" if cached else "token_ids"], inputs["mask"])

    def compute_output_spec(self, inputs: Mapping[str, Any], training: bool = False) -> Any:
        return keras.KerasTensor((*inputs["mask"].shape, self.width), self.compute_dtype)

    def frozen_states(self, ids: tf.Tensor, mask: tf.Tensor, training: bool = False) -> tf.Tensor:
        """What the tuned layers receive, for a batch of single windows."""
        states = self.bert.bert.embeddings(input_ids=ids, training=training and not self.cacheable)
        states = self._run_layers(states, mask, slice(self.frozen_depth), training=False)
        return tf.stop_gradient(states) if self.cacheable else states

    def _run_layers(
        self, states: tf.Tensor, mask: tf.Tensor, layers: slice, training: bool
    ) -> tf.Tensor:
        bias = -1e4 * tf.cast(~mask, states.dtype)[:, None, None, :]  # finite in float16
        for layer in self.bert.bert.encoder.layer[layers]:
            states = layer(states, bias, None, None, None, None, False, training=training)[0]
        return states

    def _by_window(self, encode: Callable, values: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        if self.max_windows == 1:
            return encode(values, mask)

        def add_window(start: tf.Tensor, done: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
            end = start + self.max_length
            return end, tf.concat([done, encode(values[:, start:end], mask[:, start:end])], axis=1)

        return tf.while_loop(
            lambda start, _: start < tf.shape(mask)[1],
            add_window,
            (0, tf.zeros((tf.shape(mask)[0], 0, self.width), self.compute_dtype)),
            shape_invariants=(tf.TensorShape([]), tf.TensorShape([None, None, self.width])),
        )[1]

    def fingerprint(self) -> str:
        """Changes whenever `frozen_states` could give another answer for the same ids."""
        digest = hashlib.sha256(f"{self.frozen_depth} {self.compute_dtype}".encode())
        for name in (CONFIG, WEIGHTS):
            digest.update(bytes.fromhex(checksum(self.folder / name)))
        return digest.hexdigest()[:32]

    def save(self, folder: Path) -> None:
        """Writes a checkpoint in Hugging Face's layout, with the weights as they are now."""
        write_json(folder / CONFIG, self.bert.config.to_diff_dict())
        tensors = {_hub_name(w): _hub_layout(w, w.numpy()) for w in self.bert.weights}
        save_file(tensors, folder / WEIGHTS, metadata={"format": "pt"})
        self.tokenizer.save(folder)

    def get_config(self) -> dict[str, Any]:
        names = ("checkpoint", "max_length", "max_windows", "tuned_layers", "layers", "dropout")
        return super().get_config() | {name: getattr(self, name) for name in names}


def _hub_name(weight: tf.Variable) -> str:
    path = weight.name.split("/bert/")[-1].removesuffix(":0").replace("_._", ".").replace("/", ".")
    return _modern_name(re.sub(r"\.(kernel|embeddings)$", ".weight", path))


def _modern_name(name: str) -> str:
    return name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias")


def _hub_layout(weight: tf.Variable, value: np.ndarray) -> np.ndarray:
    """Checkpoints keep dense kernels transposed. The change is its own inverse."""
    return np.ascontiguousarray(value.T if weight.name.endswith("kernel:0") else value, np.float32)


def _load_weights(bert: TFBertModel, path: Path) -> None:
    """`from_pretrained` cannot read safetensors files with current safetensors releases."""
    try:
        with safe_open(path, "numpy") as file:
            stored = {_modern_name(name): name for name in file.keys()}  # noqa: SIM118
            for weight in bert.weights:
                weight.assign(_hub_layout(weight, file.get_tensor(stored[_hub_name(weight)])))
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(
            f"{path} is damaged or does not match {CONFIG} ({error}). Get a fresh copy."
        ) from None
