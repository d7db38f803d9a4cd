"""An unfinished run's state: one safetensors file, replaced whole. It needs no TensorFlow."""

import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from mltc_tf.errors import InputError
from mltc_tf.files.atomic import staged

CHECKPOINT = "checkpoint.safetensors"
_FORMAT_VERSION = 1
_WORK_PER_SAVE = 20  # saving takes at most a twentieth of the time


class Checkpoint:
    """`identity` names all that must be the same for a run to go on: settings, data, encoder."""

    def __init__(self, run: Path, identity: Mapping[str, Any]) -> None:
        self.path, self.identity = run / CHECKPOINT, identity
        self._saved_at, self._save_seconds = time.monotonic(), 0.0

    def exists(self) -> bool:
        return self.path.exists()

    def changes(self, defaults: Mapping[str, Any]) -> list[str]:
        """What differs from the stored run, in words. Options newer than it had `defaults`."""
        stored = {**defaults, **self._header()["identity"]}
        return [
            f"{name} was {stored.get(name)} and is now {value}"
            for name, value in self.identity.items()
            if stored.get(name) != value
        ]

    def standing(self) -> dict[str, Any]:
        return self._header()["standing"]

    def array(self, name: str) -> np.ndarray:
        with safe_open(self.path, "numpy") as file:
            return file.get_tensor(name)

    def is_due(self, least_seconds: float) -> bool:
        waited = time.monotonic() - self._saved_at
        return waited >= max(least_seconds, _WORK_PER_SAVE * self._save_seconds)

    def save(self, standing: Mapping[str, Any], arrays: dict[str, np.ndarray]) -> None:
        started = time.monotonic()
        header = {"version": _FORMAT_VERSION, "identity": self.identity, "standing": standing}
        try:
            with staged(self.path) as draft:
                save_file(arrays, draft, {"run": json.dumps(header)})
        except (SafetensorError, OSError) as error:
            raise InputError(
                f"{self.path} could not be written ({error}). Any earlier checkpoint is intact: "
                "free some disk space, and give the same command to go on from it."
            ) from None
        self._saved_at = time.monotonic()
        self._save_seconds = self._saved_at - started

    def remove(self) -> None:
        self.path.unlink(missing_ok=True)

    def _header(self) -> dict[str, Any]:
        try:
            with safe_open(self.path, "numpy") as file:
                header = json.loads(file.metadata()["run"])
            if header["version"] > _FORMAT_VERSION:
                raise ValueError("it is from a newer release")
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self.path} cannot be read ({error}). Delete it to start the run again."
            ) from None
        return header
