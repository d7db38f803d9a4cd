"""What an architecture tells the shared code about itself. Importing it needs no TensorFlow."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from mltc_tf.errors import InputError
from mltc_tf.options import TrainOptions

if TYPE_CHECKING:
    from mltc_tf.network import Head


# An option that the user sets -> the option of the preset that would otherwise overrule it.
_OVERRULED = {
    "epochs": "min_steps",
    "min_steps": "most_epochs",
    "threshold_target": "threshold",
    "tuned_layers": "halve_from_rows",
    "encoder_layers": "halve_from_rows",
}


@dataclass(frozen=True, kw_only=True)
class Architecture:
    name: str
    options_type: type[TrainOptions]
    head: str  # "module:Class", imported when a model is built
    presets: Mapping[str, Mapping[str, Any]]
    benchmarks: Mapping[str, Mapping[str, Any]]  # the paper's settings for each of its datasets

    def head_type(self) -> "type[Head]":
        from mltc_tf import runtime  # noqa: F401  (starts TensorFlow before Keras does, quietly)

        return resolve_name(self.head)

    def default_preset(self, dataset: str) -> str:
        return "paper" if dataset in self.benchmarks else "fast"

    def options(self, preset: str, dataset: str = "", **overrides: Any) -> TrainOptions:
        if preset not in self.presets:
            raise InputError(f"preset must be one of {', '.join(self.presets)}, not {preset!r}.")
        published = self.benchmarks.get(dataset, {}) if preset == "paper" else {}
        lifted = {_OVERRULED[name]: 0 for name in overrides if name in _OVERRULED}
        return self.options_type(**{**self.presets[preset], **published, **lifted, **overrides})


def find_architecture(name: str) -> Architecture:
    """Looks among installed packages only, so a model folder cannot name code to run."""
    installed = entry_points(group="mltc_tf.architectures")
    if name not in installed.names:
        raise InputError(
            f"No installed package provides the architecture {name!r} "
            f"(installed: {', '.join(sorted(installed.names)) or 'none'}). "
            "Install the package that trained this model."
        )
    return installed[name].load()
