"""Skip-gram vectors from the training split, for when no pretrained file is given."""

import random
from collections.abc import Iterator
from pathlib import Path

from gensim.models import Word2Vec

from mltc_tf.corpus.corpus import Corpus
from mltc_tf.files.atomic import staged
from mltc_tf.files.disk_list import chunks, on_disk
from mltc_tf.tokens.tokenizer import as_tensor
from mltc_tf.tokens.wordpiece import WordSplitter

WIDTH = 300
_WORDS_SEEN = 3_000_000  # a small corpus gets more passes, up to 20


def train_word2vec(corpus: Corpus, path: Path, ordered: bool) -> None:
    """Words that are not `ordered` may be sorted, so they are shuffled to be fair contexts."""
    split, draws = WordSplitter({}), random.Random(0)

    def texts() -> Iterator[list[str]]:
        for part in chunks(corpus.texts, 1_000_000, len):
            for words in split(as_tensor(part)).to_list():
                decoded = [word.decode() for word in words]
                yield decoded if ordered else draws.sample(decoded, len(decoded))

    sentences = on_disk(texts())
    passes = min(max(5, _WORDS_SEEN // sum(map(len, sentences))), 20)
    # Several workers would not repeat their result.
    model = Word2Vec(sentences, vector_size=WIDTH, sg=1, min_count=2, epochs=passes, workers=1)
    with staged(path) as draft:
        model.wv.save_word2vec_format(str(draft), binary=True)
