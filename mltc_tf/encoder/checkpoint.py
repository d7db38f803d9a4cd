"""Finds a BERT checkpoint's files and checks them, before TensorFlow starts."""

from pathlib import Path

from mltc_tf.errors import InputError
from mltc_tf.files.json_files import read_json

CONFIG, WEIGHTS = "config.json", "model.safetensors"
_VOCABULARIES = ("vocab.txt", "sentencepiece.bpe.model", "tokenizer.json")


def find_checkpoint(name: str, max_length: int) -> Path:
    """The folder that holds `name`. A hub name is downloaded the first time."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _from_hub(name)
    if missing := _missing_file(folder):
        raise InputError(
            f"The encoder {name} has no {missing}. It needs {CONFIG}, {WEIGHTS} (other weight "
            "formats can run code when loaded) and a vocabulary."
        )
    config = read_json(folder / CONFIG)
    _require_bert(name, config)
    positions = config.get("max_position_embeddings", 512)
    if max_length > positions:
        raise InputError(
            f"max_length is {max_length}, but {name} reads at most {positions} word pieces at "
            "once. Lower it, and raise max_windows to read more of a long text."
        )
    return folder


def _require_bert(name: str, config: dict) -> None:
    if config.get("model_type", "bert") != "bert":
        raise InputError(
            f"The encoder {name} is a {config['model_type']} model. Choose one whose model_type "
            "is bert, such as sentence-transformers/all-MiniLM-L6-v2."
        )
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise InputError(f"{name} has relative positions, which TFBertModel lacks. Choose another.")


def _missing_file(folder: Path) -> str | None:
    wanted = [(CONFIG,), (WEIGHTS,), _VOCABULARIES]
    return next((n[0] for n in wanted if not any((folder / x).exists() for x in n)), None)


def _from_hub(name: str) -> Path:
    from huggingface_hub import errors, hf_hub_download

    def fetch(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file))
        except errors.EntryNotFoundError:  # also raised when the hub is out of reach
            return None

    try:
        if (cached := _cached_snapshot(name)) is not None:
            return cached
        config = fetch(CONFIG)
        if config is not None:
            _require_bert(name, read_json(config))
            fetch("tokenizer_config.json")
            any(map(fetch, _VOCABULARIES))
            fetch(WEIGHTS)  # last, so that a snapshot with weights is complete
            return config.parent
    except (OSError, errors.HFValidationError):
        pass
    raise InputError(
        f"The encoder {name!r} is not a folder and could not be downloaded from the Hugging Face "
        f"hub. Check the name and the network, or give a folder with {CONFIG}, {WEIGHTS} and "
        "vocab.txt."
    )


def _cached_snapshot(name: str) -> Path | None:
    """A checkpoint that is already here costs no request, and does not change between runs."""
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(name, WEIGHTS)
    if isinstance(weights, str) and not _missing_file(Path(weights).parent):
        return Path(weights).parent
    return None
