"""Saving and loading. A folder holds JSON, a vocabulary and safetensors: nothing that runs."""

import dataclasses
import shutil
from pathlib import Path

from safetensors.numpy import load_file, save_file

from mltc_tf.architecture import find_architecture
from mltc_tf.decisions.rule import DecisionRule
from mltc_tf.encoder.choice import load_encoder
from mltc_tf.files.atomic import staged
from mltc_tf.files.checksum import checksum
from mltc_tf.files.json_files import write_json
from mltc_tf.lexical.lexicon import Lexicon
from mltc_tf.network import Network
from mltc_tf.runtime import precision_policy
from mltc_tf.saved.manifest import (
    ENCODER,
    HEAD,
    LEXICON,
    MANIFEST,
    Manifest,
    ModelFolder,
    damaged,
    require_replaceable,
)
from mltc_tf.saved.model import TrainedModel


def save_model(model: TrainedModel, folder: Path) -> None:
    """Replaces an earlier model at `folder`, and nothing else."""
    require_replaceable(folder)
    with staged(folder) as draft:
        (draft / ENCODER).mkdir(parents=True)
        model.network.encoder.save(draft / ENCODER)
        save_file({w.path: w.numpy() for w in model.network.head.weights}, draft / HEAD)
        if model.lexicon:
            model.lexicon.save(draft / LEXICON)
        files = sorted(path for path in draft.rglob("*") if path.is_file())
        manifest = Manifest(
            architecture=model.architecture,
            labels=model.labels,
            label_width=model.network.head.label_width,
            decision=dataclasses.asdict(model.rule),
            source=dataclasses.asdict(model.source),
            options=dataclasses.asdict(model.options),
            files={path.relative_to(draft).as_posix(): checksum(path) for path in files},
        )
        write_json(draft / MANIFEST, dataclasses.asdict(manifest))
        for path in files:  # safetensors makes its files private, whatever the umask says
            shutil.copymode(draft / MANIFEST, path)


def load_model(opened: ModelFolder, precision: str = "float32") -> TrainedModel:
    """The encoder computes in `precision` and the rest in float32, whatever they trained in."""
    folder, manifest = opened.path, opened.manifest
    architecture = find_architecture(manifest.architecture)
    try:
        options = architecture.options_type(**manifest.options)
        rule = DecisionRule(**manifest.decision)
        with precision_policy(precision):
            encoder = load_encoder(folder / ENCODER, options)
        with precision_policy("float32"):
            head = architecture.head_type()(options, len(manifest.labels), manifest.label_width)
            network = Network(encoder, head)
        stored = load_file(folder / HEAD)
        for weight in head.weights:
            weight.assign(stored[weight.path])
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(folder / MANIFEST, f"or from a newer release: {error}") from None
    return TrainedModel(
        architecture=architecture.name,
        options=options,
        labels=manifest.labels,
        network=network,
        lexicon=Lexicon.load(folder / LEXICON) if options.lexical else None,
        rule=rule,
        source=opened.source,
    )
