"""Options, each declared once. Flags, estimator parameters and saved settings derive from them."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

from mltc_tf.errors import InputError

PRECISIONS = ("float32", "mixed_float16", "mixed_bfloat16")
ALL_LAYERS = -1


def option(
    default: Any,
    help: str,
    *,
    choices: tuple[str, ...] = (),
    low: float = -math.inf,
    high: float = math.inf,
    machine: bool = False,
) -> Any:
    """A dataclass field with its help text and the values that it accepts.

    A `machine` option says how the work is done and not what is computed, so a run may be resumed
    with another value.
    """
    rules = {"help": help, "choices": choices, "low": low, "high": high, "machine": machine}
    return dataclasses.field(default=default, metadata=rules)


@dataclass(frozen=True, kw_only=True)
class Options:
    """Refuses a wrong value by name as soon as it is given."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value, kind, rules = getattr(self, field.name), type(field.default), field.metadata
            if not isinstance(value, (int, float) if kind is float else kind):
                wanted = f"of type {kind.__name__}"
            elif rules["choices"] and value not in rules["choices"]:
                wanted = "one of " + ", ".join(filter(None, rules["choices"]))
            elif isinstance(value, int | float) and not rules["low"] <= value <= rules["high"]:
                wanted = f"at least {rules['low']}"
                wanted += f" and at most {rules['high']}" if rules["high"] < math.inf else ""
            else:
                continue
            raise InputError(f"{field.name} must be {wanted}, not {value!r}.")

    def settings(self) -> dict[str, Any]:
        """All but the machine options."""
        fields = (field for field in dataclasses.fields(self) if not field.metadata["machine"])
        return {field.name: getattr(self, field.name) for field in fields}


@dataclass(frozen=True, kw_only=True)
class TrainOptions(Options):
    """What every architecture takes.

    A saved model that predates an option gets its default, so a default must mean "as without
    this option". Improvements belong in the presets.
    """

    encoder: str = option(
        "google-bert/bert-base-uncased",
        "A BERT checkpoint: hub name or folder. auto and auto-large follow the texts' language.",
    )
    embeddings: str = option("bert", "Token vectors: bert, random, or a word2vec or GloVe file.")
    vocab_size: int = option(20_000, "Words kept for random or file embeddings.", low=1)
    max_length: int = option(256, "Word pieces in a window, with [CLS] and [SEP].", low=3)
    max_windows: int = option(1, "Windows read from a long text; the rest is cut.", low=1)
    tuned_layers: int = option(
        0, "Top BERT layers to fine-tune: 0 freezes BERT, -1 tunes all of it.", low=ALL_LAYERS
    )
    encoder_layers: int = option(0, "If set, only this many of BERT's lowest layers run.", low=0)
    halve_from_rows: int = option(
        0, "If set, this many rows drop the upper half of an automatic encoder.", low=0
    )
    encoder_dropout: bool = option(True, "Use BERT's own dropout in its fine-tuned layers.")
    label_examples: int = option(
        0, "Where names mean nothing, a label starts from this many of its texts.", low=0
    )
    lexical: bool = option(False, "Blend in a linear model of words and character n-grams.")
    epochs: int = option(40, "The most passes over the training data.", low=1)
    min_steps: int = option(0, "A small corpus gets more epochs, to reach this many steps.", low=0)
    most_epochs: int = option(0, "If set, the most epochs that min_steps may ask for.", low=0)
    favour_late: bool = option(False, "Keep the last epoch unless another is clearly better.")
    patience: int = option(5, "Stop after this many epochs without validation progress.", low=1)
    batch_size: int = option(250, "Texts in a training step.", low=1)
    micro_batch_tokens: int = option(
        16_384, "Tokens run at once. A larger batch goes in parts, with the same gradient.",
        low=1, machine=True,
    )  # fmt: skip
    learning_rate: float = option(1e-3, "Adam's rate for everything but BERT.", low=0)
    encoder_learning_rate: float = option(2e-5, "Adam's rate for fine-tuned BERT layers.", low=0)
    warmup: float = option(0.1, "Share of the steps over which BERT's rate rises.", low=0, high=1)
    decay: bool = option(False, "Lower both rates linearly to zero at the last epoch.")
    clip_norm: float = option(10.0, "Limit on the global norm of the gradient.", low=1e-6)
    dropout: float = option(0.5, "Dropout rate outside BERT.", low=0, high=0.99)
    threshold: float = option(
        0.5, "Score at which a label is predicted; 0 tunes it on validation data.", low=0, high=1
    )
    threshold_target: str = option(
        "balanced", "What tuned thresholds aim at.", choices=("balanced", "micro_f1", "macro_f1")
    )
    min_precision: float = option(
        0.0, "If set, thresholds give the most recall at this precision.", low=0, high=1
    )
    top_k: int = option(0, "If set, each text gets its k best labels, whatever they score.", low=0)
    calibrate: bool = option(False, "Fit the scores to validation data, as probabilities.")
    validation_fraction: float = option(
        0.1, "Share of the training rows held out when no validation set is given.",
        low=0.001, high=0.5,
    )  # fmt: skip
    precision: str = option(
        "auto",
        "Arithmetic; auto is mixed_float16 on a GPU and float32 on a CPU.",
        choices=("auto", *PRECISIONS),
    )
    distribute: str = option(
        "auto",
        "auto uses the workers in TF_CONFIG, or else every GPU; mirrored uses every local device.",
        choices=("auto", "mirrored", "off"),
        machine=True,
    )
    cache_gb: float = option(20.0, "Disk for all cached embeddings together.", low=0, machine=True)
    checkpoint_seconds: float = option(
        60.0, "The least time between checkpoints within an epoch.", low=0, machine=True
    )
    seed: int = option(0, "Fixes weights, validation split and data order.", low=0, high=2**31 - 1)
