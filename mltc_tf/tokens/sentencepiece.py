"""XLM-R's SentencePiece vocabulary, which the multilingual MiniLM checkpoints use."""

from pathlib import Path
from typing import Any

from mltc_tf.runtime import tf, tf_text
from mltc_tf.tokens.tokenizer import Tokenizer

MODEL_FILE = "sentencepiece.bpe.model"
_UNKNOWN_ID = 3


class SentencePieceTokenizer(Tokenizer):
    start_id, end_id = 0, 2

    def __init__(self, model: bytes, max_length: int, max_windows: int) -> None:
        super().__init__(max_length, max_windows)
        self.model = model
        self.sentencepiece = tf_text.SentencepieceTokenizer(model)

    def pieces(self, texts: tf.Tensor) -> tf.RaggedTensor:
        pieces = self.sentencepiece.tokenize(texts)
        # XLM-R numbers its markers differently, which moves every piece up by one.
        return pieces.with_values(tf.where(pieces.values == 0, _UNKNOWN_ID, pieces.values + 1))

    def piece_spans(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        _, starts, ends = self.sentencepiece.tokenize_with_offsets(text)
        return starts.values, ends.values

    def resources(self) -> list[Any]:
        return [self.sentencepiece]

    def save(self, folder: Path) -> None:
        (folder / MODEL_FILE).write_bytes(self.model)
