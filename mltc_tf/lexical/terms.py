"""A text's words, word pairs and character n-grams, in TensorFlow ops.

Saved models hold these hashes, so a change here needs a new format version.
"""

from typing import NamedTuple

from mltc_tf.runtime import tf, tf_text

REACH = 30_000  # characters read from a text
WORD, PAIR, GRAM = range(KINDS := 3)

_SPACE = r"[\s\p{Z}\p{Cc}]+"
# Signs and emoji, and the scripts in which one character is a syllable or more.
_STANDALONE = r"[\p{P}\p{S}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]"
_GRAM_WIDTHS = (3, 4)
# Later on in an English text n-grams add much work and little evidence. They still come from
# words that are long or not ASCII, which covers rich morphology and text without spaces.
_LEADING_WORDS = 60
_PLAIN_WORD = r"[!-~]{0,15}"


class Terms(NamedTuple):
    """One entry for each occurrence. Words are numbered through the whole batch."""

    keys: tf.Tensor  # a hash, whose remainder by KINDS is the kind
    rows: tf.Tensor
    first_words: tf.Tensor
    last_words: tf.Tensor


def split_words(texts: tf.Tensor) -> tuple[tf.RaggedTensor, tf.RaggedTensor]:
    """Each text's words as they are written, and the bytes where they end."""
    texts = tf.strings.substr(texts, 0, REACH, unit="UTF8_CHAR")
    words, _, ends = tf_text.regex_split_with_offsets(texts, f"{_SPACE}|{_STANDALONE}", _STANDALONE)
    return words, ends


def find_terms(split: tf.RaggedTensor) -> Terms:
    words, rows = tf_text.case_fold_utf8(split.values), split.value_rowids()
    numbers = tf.range(tf.size(rows, tf.int64))
    paired = tf.where(rows[1:] == rows[:-1])[:, 0]
    pairs = tf.strings.join([tf.gather(words, paired), tf.gather(words, paired + 1)], " ")

    is_leading = numbers - tf.gather(split.row_splits, rows) < _LEADING_WORDS
    is_spelled = is_leading | ~tf.strings.regex_full_match(words, _PLAIN_WORD)
    spelled = tf.where(is_spelled & (tf.strings.length(words, unit="UTF8_CHAR") > 1))[:, 0]
    characters = tf.strings.unicode_split(tf.gather(words, spelled), "UTF-8")
    grams = tf.strings.ngrams(characters, _GRAM_WIDTHS, "", pad_values=" ", padding_width=1)
    owners = tf.gather(spelled, grams.value_rowids())

    keys = [
        tf.strings.to_hash_bucket_fast(terms, 2**60) * KINDS + kind
        for kind, terms in ((WORD, words), (PAIR, pairs), (GRAM, grams.values))
    ]
    first_words = tf.concat([numbers, paired, owners], 0)
    last_words = tf.concat([numbers, paired + 1, owners], 0)
    return Terms(tf.concat(keys, 0), tf.gather(rows, first_words), first_words, last_words)
