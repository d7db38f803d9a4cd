import shutil

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import BertWordPieceTokenizer, Tokenizer

from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.tokens.loading import load_tokenizer
from tests.helpers import real_data

AWKWARD = [
    "",
    " \t\r\n",
    "Café déjà-vu, naïve İstanbul ÅNGSTRÖM",
    "阴沉的天，加上暗红色的地板。",
    "zero\u200bwidth soft\u00adhyphen nul\x00 bell\x07 \ufeffmark \ufffd",
    "love it 😍😍 👨‍👩‍👧 ❤️!!!",
    "a ≠ b; x\u2028y\u00a0z ﬁne ½ ™",
    "x" * 100 + " " + "y" * 101 + " " + "я" * 100,
    "مرحبا بالعالم 한국어 ไทย हिन्दी",
]


def ids(tokenizer, texts):
    return [row.tolist() for row in tokenizer.tokenize(texts).token_ids]


@pytest.fixture(scope="module")
def uncased(encoder):
    reference = BertWordPieceTokenizer(str(encoder.folder / "vocab.txt"))
    return load_tokenizer(encoder.folder, 100_000, 1), reference


def test_tokens_equal_hugging_faces(uncased, sample):
    ours, theirs = uncased
    texts = [*AWKWARD, *sample.train.texts]
    assert ids(ours, texts) == [encoding.ids for encoding in theirs.encode_batch(texts)]


def test_tokens_equal_hugging_faces_on_reuters(uncased):
    ours, theirs = uncased
    data = DataOptions(dataset="reuters", split="standard", data_dir=str(real_data("reuters")))
    texts = load_splits(data, 0).test.texts
    assert ids(ours, texts) == [encoding.ids for encoding in theirs.encode_batch(texts)]


@given(text=st.text(st.characters(max_codepoint=0x24F) | st.sampled_from("".join(AWKWARD))))
def test_tokens_equal_hugging_faces_on_any_mixture(uncased, text):
    ours, theirs = uncased
    assert ids(ours, [text]) == [theirs.encode(text).ids]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("google-bert/bert-base-multilingual-cased", ["vocab.txt", "tokenizer_config.json"]),
        ("sentence-transformers/all-MiniLM-L6-v2", ["tokenizer.json"]),
        (
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            ["sentencepiece.bpe.model"],
        ),
    ],
)
def test_other_vocabularies_match_and_survive_saving(name, files, tmp_path):
    for file in files:
        shutil.copy(hf_hub_download(name, file), tmp_path)
    theirs = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    theirs.no_padding()
    texts = [AWKWARD[2], AWKWARD[3], AWKWARD[8], "Hello, World 😍"]
    (tmp_path / "saved").mkdir()
    load_tokenizer(tmp_path, 128, 1).save(tmp_path / "saved")
    ours = load_tokenizer(tmp_path / "saved", 128, 1)
    assert ids(ours, texts) == [encoding.ids for encoding in theirs.encode_batch(texts)]


def test_long_texts_become_windows_and_are_counted_when_cut(encoder):
    tokenizer = load_tokenizer(encoder.folder, max_length=4, max_windows=2)
    a, b, c, d, start, end = 1037, 1038, 1039, 1040, 101, 102
    tokenized = tokenizer.tokenize(["a b", "a b c", "a b c d e", ""])
    assert [row.tolist() for row in tokenized.token_ids] == [
        [start, a, b, end],
        [start, a, b, end, start, c, end],
        [start, a, b, end, start, c, d, end],
        [start, end],
    ]
    assert tokenized.truncated == 1


def test_markers_and_half_emoji_in_a_text_stay_text(uncased):
    ours, _ = uncased
    assert ids(ours, ["[SEP]"]) == ids(ours, ["[ sep ]"])
    assert ids(ours, ["cut \ud83d"]) == ids(ours, ["cut ?"])
