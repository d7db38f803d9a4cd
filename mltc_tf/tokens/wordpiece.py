"""BERT's WordPiece, with the normalisation of Hugging Face's `BertTokenizer`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mltc_tf.errors import InputError
from mltc_tf.files.json_files import write_json
from mltc_tf.runtime import tf, tf_text
from mltc_tf.tokens.tokenizer import Tokenizer

MARKERS = {"unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}
_LONGEST_WORD = 100  # characters; BERT reads a longer word as unknown
_INVISIBLE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\p{Cf}\p{Co}\x{fffd}]"
_SPACE = r"[\t\n\r\p{Z}]+"
_PUNCTUATION = r"!-/:-@\[-`{-~\p{P}"
_CHINESE = (
    r"\x{3400}-\x{4dbf}\x{4e00}-\x{9fff}\x{f900}-\x{faff}\x{20000}-\x{2a6df}"
    r"\x{2a700}-\x{2b81f}\x{2b920}-\x{2ceaf}\x{2f800}-\x{2fa1f}"
)


class WordSplitter:
    """Normalises texts and splits them at spaces, punctuation and Chinese characters.

    Built from plain ops: `FastBertTokenizer` turns invisible characters into spaces where BERT
    drops them, and needs an op that TF Serving builds have lacked.
    """

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.lower_case = settings.get("do_lower_case", True)
        strip_accents = settings.get("strip_accents")
        self.strip_accents = self.lower_case if strip_accents is None else strip_accents
        chinese = _CHINESE if settings.get("tokenize_chinese_chars", True) else ""
        self.standalone = f"[{_PUNCTUATION}{chinese}]"

    def __call__(self, texts: tf.Tensor) -> tf.RaggedTensor:
        texts = tf.strings.regex_replace(texts, _INVISIBLE, "")
        if self.strip_accents:
            texts = tf.strings.regex_replace(tf_text.normalize_utf8(texts, "NFD"), r"\p{Mn}", "")
        if self.lower_case:
            texts = tf.strings.lower(texts, encoding="utf-8")
        return self.with_offsets(texts)[0]

    def with_offsets(self, texts: tf.Tensor) -> tuple[tf.RaggedTensor, ...]:
        """The words as they are written, with the bytes where they start and end."""
        return tf_text.regex_split_with_offsets(
            texts, f"{_SPACE}|{self.standalone}", self.standalone
        )


class WordPieceTokenizer(Tokenizer):
    """`settings` has the keys of Hugging Face's `tokenizer_config.json`."""

    def __init__(
        self,
        vocabulary: Sequence[str],
        settings: Mapping[str, Any],
        max_length: int,
        max_windows: int,
    ) -> None:
        super().__init__(max_length, max_windows)
        self.vocabulary, self.settings = vocabulary, settings
        ids = {piece: index for index, piece in enumerate(vocabulary)}
        self.unknown, start, end = (_marker(settings, key) for key in MARKERS)
        if missing := {self.unknown, start, end} - ids.keys():
            raise InputError(f"The encoder's vocabulary lacks {sorted(missing)}. Use a BERT's.")
        self.start_id, self.end_id = ids[start], ids[end]
        self.split = WordSplitter(settings)
        entries = tf.lookup.KeyValueTensorInitializer(
            list(ids), list(ids.values()), value_dtype=tf.int64
        )
        self.table = tf.lookup.StaticVocabularyTable(entries, num_oov_buckets=1)
        self.wordpiece = tf_text.WordpieceTokenizer(
            self.table,
            token_out_type=tf.int32,
            unknown_token=self.unknown,
            max_bytes_per_word=4 * _LONGEST_WORD,
        )

    def pieces(self, texts: tf.Tensor) -> tf.RaggedTensor:
        words = self.split(texts)
        too_long = tf.strings.length(words.values, unit="UTF8_CHAR") > _LONGEST_WORD
        pieces = self.wordpiece.tokenize(tf.where(too_long, self.unknown, words.values))
        starts = tf.gather(pieces.row_splits, words.row_splits)
        return tf.RaggedTensor.from_row_splits(pieces.values, starts, validate=False)

    def piece_spans(self, text: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        words, starts, ends = self.split.with_offsets(text)
        counts = self.pieces(words.values).row_lengths()
        return tf.repeat(starts.values, counts), tf.repeat(ends.values, counts)

    def resources(self) -> list[Any]:
        return [self.table]

    def save(self, folder: Path) -> None:
        (folder / "vocab.txt").write_bytes("".join(f"{p}\n" for p in self.vocabulary).encode())
        write_json(folder / "tokenizer_config.json", self.settings)


def _marker(settings: Mapping[str, Any], key: str) -> str:
    marker = settings.get(key) or MARKERS[key]
    return marker["content"] if isinstance(marker, dict) else marker
