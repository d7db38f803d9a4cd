"""One trainable vector per word, in place of BERT: random at first, or from a file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from mltc_tf.encoder.word_vectors import read_word_vectors
from mltc_tf.files.disk_list import chunks
from mltc_tf.options import TrainOptions
from mltc_tf.progress import log
from mltc_tf.runtime import keras, tf
from mltc_tf.tokens.loading import load_tokenizer
from mltc_tf.tokens.tokenizer import Tokenizer, as_tensor
from mltc_tf.tokens.wordpiece import MARKERS, WordPieceTokenizer, WordSplitter

_RANDOM_WIDTH = 768  # MAGNET's Table 1
_VECTORS = "vectors.safetensors"


class WordEncoder(keras.layers.Layer):
    """Its vocabulary has whole words only, so WordPiece reads any other word as unknown."""

    cacheable = False
    tuned = ()  # the vectors train at the head's rate

    def __init__(self, tokenizer: Tokenizer, vectors: np.ndarray, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tokenizer, self.width = tokenizer, vectors.shape[1]
        self.vectors = self.add_weight(shape=vectors.shape, initializer="zeros", name="vectors")
        self.vectors.assign(vectors)
        self.built = True

    @classmethod
    def for_texts(cls, texts: Sequence[str], options: TrainOptions) -> Self:
        split = WordSplitter({})
        counts: Counter[bytes] = Counter()
        for part in chunks(texts, 1_000_000, len):
            counts.update(split(as_tensor(part)).values.numpy())
        common = (word.decode() for word, _ in counts.most_common(options.vocab_size))
        vocabulary = ["[PAD]", *MARKERS.values(), *common]
        known = {}
        if options.embeddings != "random":
            known = read_word_vectors(Path(options.embeddings), set(vocabulary))
            log.info("%s has %d of %d words.", options.embeddings, len(known), len(vocabulary))
        width = len(next(iter(known.values()))) if known else _RANDOM_WIDTH
        spread = np.std(list(known.values())) if known else 0.05
        vectors = np.random.default_rng(options.seed).normal(0, spread, (len(vocabulary), width))
        for index, word in enumerate(vocabulary):
            vectors[index] = known.get(word, vectors[index])
        tokenizer = WordPieceTokenizer(vocabulary, {}, options.max_length, options.max_windows)
        return cls(tokenizer, vectors)

    @classmethod
    def load(cls, folder: Path, options: TrainOptions) -> Self:
        tokenizer = load_tokenizer(folder, options.max_length, options.max_windows)
        return cls(tokenizer, load_file(folder / _VECTORS)["vectors"])

    def call(self, inputs: Mapping[str, tf.Tensor]) -> tf.Tensor:
        return keras.ops.take(self.vectors, inputs["token_ids"], axis=0)

    def save(self, folder: Path) -> None:
        save_file({"vectors": self.vectors.numpy()}, folder / _VECTORS)
        self.tokenizer.save(folder)
