import gzip

import numpy as np
import pytest

from mltc_tf import InputError
from mltc_tf.encoder.word_vectors import read_word_vectors
from mltc_tf.encoder.words import WordEncoder
from mltc_tf.options import TrainOptions

GLOVE = b"Oil 9 9\noil 1 2\nJapan 3 4\n. . . 5 6\n"
BINARY = b"2 2\n" + b"".join(
    word + b" " + np.float32(values).tobytes() + b"\n"
    for word, values in [(b"oil", [1, 2]), (b"Japan", [3, 4])]
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", GLOVE),
        ("windows.txt", b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b" \r\n") + b"\r\n"),
        ("word2vec.vec", b"4 2\n" + GLOVE),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY, mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_the_same_vectors(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    found = read_word_vectors(tmp_path / name, {"oil", "japan", "gold"})
    assert {word: list(vector) for word, vector in found.items()} == {
        "oil": [1, 2],
        "japan": [3, 4],
    }


@pytest.mark.parametrize(
    ("name", "content"), [("v.txt", b"a 1 2\noil 1\n"), ("v.bin", BINARY[:-4])]
)
def test_a_cut_off_file_is_refused(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_word_vectors(tmp_path / name, {"oil"})


def test_the_vocabulary_keeps_the_commonest_words_and_the_rest_are_unknown(tmp_path):
    (tmp_path / "glove.txt").write_bytes(GLOVE)
    options = TrainOptions(embeddings=str(tmp_path / "glove.txt"), vocab_size=2)
    encoder = WordEncoder.for_texts(["Oil oil Japan", "japan gold"], options)
    [[_, oil, japan, gold, unseen, _]] = encoder(encoder.tokenizer(["OIL japan gold oils"])).numpy()
    assert (list(oil), list(japan)) == ([1, 2], [3, 4])
    assert list(gold) == list(unseen)
