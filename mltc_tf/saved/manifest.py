"""`model.json`: what a model folder holds. Checking it needs no TensorFlow."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mltc_tf.corpus.corpus import SourceForm
from mltc_tf.errors import InputError
from mltc_tf.files.checksum import checksum
from mltc_tf.files.json_files import read_json

FORMAT_VERSION = 2  # 1 had no lexical channel, and opens as it is
MANIFEST, HEAD, ENCODER = "model.json", "head.safetensors", "encoder"
LEXICON = "lexicon.safetensors"
MODEL_IN_RUN = "model"


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format_version: int = FORMAT_VERSION
    architecture: str
    labels: list[str]
    label_width: int
    decision: dict[str, Any]
    options: dict[str, Any]
    source: dict[str, Any]
    files: dict[str, str]  # path in the folder -> SHA-256


@dataclass(frozen=True)
class ModelFolder:
    """A folder whose files are all there and unchanged."""

    path: Path
    manifest: Manifest
    source: SourceForm


def open_model_folder(path: Path) -> ModelFolder:
    """`path` may be a model folder or the run that holds one."""
    for folder in (path, path / MODEL_IN_RUN):
        if (folder / MANIFEST).is_file():
            return _checked(folder)
    raise InputError(
        f"{path} holds no {MANIFEST} and no {MODEL_IN_RUN}/{MANIFEST}. "
        "Give the folder of a finished run or of a saved model."
    )


def _checked(folder: Path) -> ModelFolder:
    fields = read_json(folder / MANIFEST)
    try:
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder / MANIFEST} has format version {fields['format_version']}, and this "
                f"release reads up to {FORMAT_VERSION}. Upgrade mltc-tf."
            )
        manifest = Manifest(**fields)
        files, source = dict(manifest.files), SourceForm(**manifest.source)
    except (KeyError, TypeError) as error:
        raise damaged(folder / MANIFEST, error) from None
    for name, expected in files.items():
        if not (folder / name).is_file():
            raise damaged(folder / name, "it is missing")
        if checksum(folder / name) != expected:
            raise damaged(folder / name, "its checksum has changed")
    return ModelFolder(folder, manifest, source)


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged ({cause}). Copy the model folder again, or retrain.")


def require_replaceable(folder: Path) -> None:
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names and (MANIFEST not in names or names - {MANIFEST, HEAD, LEXICON, ENCODER, ".DS_Store"}):
        raise InputError(f"{folder} holds files that are not a model's. Save to a new folder.")
