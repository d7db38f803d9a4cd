"""MAGNET's options and presets. The defaults are the paper's."""

from dataclasses import dataclass

from mltc_tf.architecture import Architecture
from mltc_tf.options import TrainOptions, option
from mltc_tf.presets import PRACTICAL, THOROUGH


@dataclass(frozen=True, kw_only=True)
class MagnetOptions(TrainOptions):
    hidden_size: int = option(250, "LSTM units in each direction.", low=1)
    heads: int = option(4, "Attention heads in each graph layer.", low=1)
    graph: str = option("gat", "Graph attention, or graph convolution.", choices=("gat", "gcn"))
    adjacency: str = option(
        "xavier", "The learnable adjacency's start.", choices=("xavier", "identity", "cooccurrence")
    )
    neighbours: int = option(
        0, "With over 200 labels, each attends to this many frequent companions; 0: to all.", low=0
    )
    normalize_attention: bool = option(False, "Make each label's attention sum to 1.")
    residual: bool = option(False, "Add each graph layer's input to its output.")
    label_bias: bool = option(False, "Give each label a bias, which starts at its frequency.")
    pooling: str = option(
        "final",
        "A text's vector: the LSTM's final states, or one for each label by attention. matching "
        "scores a label by the tokens most like it, which needs far fewer examples.",
        choices=("final", "attention", "matching"),
    )


_FAST = PRACTICAL | {
    "hidden_size": 64,
    "adjacency": "cooccurrence",
    "neighbours": 16,
    "normalize_attention": True,
    "residual": True,
    "label_bias": True,
    "pooling": "matching",
    "epochs": 3,
}

MAGNET = Architecture(
    name="magnet",
    options_type=MagnetOptions,
    head="magnet_tf.model:MagnetHead",
    presets={"paper": {}, "fast": _FAST, "best": _FAST | THOROUGH},
    benchmarks={  # Table 1
        "reuters": {"vocab_size": 20_000, "hidden_size": 250, "heads": 4},
        "rcv1": {"vocab_size": 50_000, "hidden_size": 250, "heads": 8},
        "aapd": {"vocab_size": 30_000, "hidden_size": 250, "heads": 8},
        "slashdot": {"vocab_size": 30_000, "hidden_size": 300, "heads": 4},
        "toxic": {"vocab_size": 50_000, "hidden_size": 200, "heads": 8},
    },
)
