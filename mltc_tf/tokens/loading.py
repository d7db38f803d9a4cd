"""Builds the tokenizer that a checkpoint's files describe."""

from pathlib import Path

from mltc_tf.errors import InputError
from mltc_tf.files.json_files import read_json
from mltc_tf.tokens.sentencepiece import MODEL_FILE, SentencePieceTokenizer
from mltc_tf.tokens.tokenizer import Tokenizer
from mltc_tf.tokens.wordpiece import WordPieceTokenizer


def load_tokenizer(folder: Path, max_length: int, max_windows: int) -> Tokenizer:
    if (folder / "vocab.txt").exists():
        # Not splitlines(): some vocabularies hold U+2028 as a piece.
        vocabulary = (folder / "vocab.txt").read_text("utf-8").removesuffix("\n").split("\n")
    elif (folder / MODEL_FILE).exists():
        return SentencePieceTokenizer((folder / MODEL_FILE).read_bytes(), max_length, max_windows)
    else:
        model = read_json(folder / "tokenizer.json")["model"]
        if model.get("type", "WordPiece") != "WordPiece":
            raise InputError(
                f"{folder / 'tokenizer.json'} is a {model['type']} tokenizer. "
                f"Use a checkpoint with a WordPiece vocabulary or with {MODEL_FILE}."
            )
        vocabulary = sorted(model["vocab"], key=model["vocab"].get)
    settings_file = folder / "tokenizer_config.json"
    settings = read_json(settings_file) if settings_file.exists() else {}
    return WordPieceTokenizer(vocabulary, settings, max_length, max_windows)
