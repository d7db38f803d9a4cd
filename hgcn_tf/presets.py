"""HGCN's options and presets."""

from dataclasses import dataclass

from mltc_tf.architecture import Architecture
from mltc_tf.errors import InputError
from mltc_tf.options import ALL_LAYERS, TrainOptions, option
from mltc_tf.presets import PRACTICAL, THOROUGH


@dataclass(frozen=True, kw_only=True)
class HGCNOptions(TrainOptions):
    hidden_size: int = option(64, "Width of the token and label nodes.", low=1)
    layers: int = option(2, "Graph layers.", low=1, high=3)
    loss: str = option(
        "mse",
        "mse and cross_entropy fit a softmax over summed edges. binary scores each label on its "
        "own from its strongest edges, so that a text can have no label or many.",
        choices=("mse", "cross_entropy", "binary"),
    )
    residual: bool = option(False, "Let each node keep its own features beside its neighbours'.")
    label_start: str = option(
        "random", "Label nodes start at random, or from their names.", choices=("random", "names")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.label_start == "names" and self.embeddings != "bert":
            raise InputError("label_start=names needs BERT embeddings. Set label_start=random.")


_FAST = PRACTICAL | {
    "tuned_layers": 2,
    "halve_from_rows": 5000,
    "hidden_size": 256,
    "loss": "binary",
    "residual": True,
    "label_start": "names",
    "epochs": 2,
}

HGCN = Architecture(
    name="hgcn",
    options_type=HGCNOptions,
    head="hgcn_tf.model:HGCNHead",
    presets={
        "paper": {
            "encoder": "google-bert/bert-base-multilingual-cased",
            "tuned_layers": ALL_LAYERS,
            "encoder_learning_rate": 4e-6,  # the graph layers, which start from nothing, keep 1e-3
            "warmup": 0.0,
            "batch_size": 32,
            "epochs": 5,
            "dropout": 0.0,
            "threshold": 0.0,  # the paper has one for each of its datasets, and none for others
        },
        "fast": _FAST,
        "best": _FAST | THOROUGH,
    },
    benchmarks={  # Table 4. Its top-k values are 2, 1 and 3.
        "semeval": {"max_length": 17, "epochs": 5, "threshold": 2 / 11},
        "ren_cecps": {"max_length": 32, "epochs": 3, "threshold": 3 / 8},
        "rcv1": {"max_length": 256, "epochs": 5, "threshold": 5 / 103},
    },
)
