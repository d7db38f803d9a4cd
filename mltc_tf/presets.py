"""What the `fast` and `best` presets of every architecture share."""

from typing import Any

PRACTICAL: dict[str, Any] = {
    "encoder": "auto",
    "max_length": 128,
    "encoder_dropout": False,
    "lexical": True,
    "label_examples": 8,
    "batch_size": 32,
    "learning_rate": 2e-3,
    "encoder_learning_rate": 2e-4,
    "decay": True,
    "dropout": 0.1,
    "min_steps": 300,
    "most_epochs": 12,
    "favour_late": True,
    "threshold": 0.0,
    "calibrate": True,
}
THOROUGH: dict[str, Any] = {
    "encoder": "auto-large",
    "max_length": 256,
    "tuned_layers": 8,
    "halve_from_rows": 0,
    "encoder_learning_rate": 1e-4,
    "epochs": 3,
}
