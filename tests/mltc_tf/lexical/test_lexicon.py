import numpy as np
import pytest
from numpy.linalg import norm
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer

from mltc_tf.lexical import fitting
from mltc_tf.lexical.fitting import fit_lexicon
from mltc_tf.lexical.terms import KINDS, REACH, WORD, find_terms, split_words
from mltc_tf.lexical.vocabulary import text_batches
from mltc_tf.runtime import tf


def fitted(texts, marks):
    return fit_lexicon(texts, csr_array(np.float32(marks)), seed=0)


@pytest.fixture(scope="module")
def lexicon(sample):
    labels = sorted(sample.train.label_counts())
    return fit_lexicon(sample.train.texts, sample.train.label_matrix(labels), seed=0)


def test_signs_and_chinese_characters_are_words_of_their_own():
    words, _ = split_words(tf.constant(["Don't\u00a0pay $5😍 阴沉 déjà", ""]))
    found = [[word.decode() for word in text] for text in words.to_list()]
    assert found == [["Don", "'", "t", "pay", "$", "5", "😍", "阴", "沉", "déjà"], []]


def test_the_words_part_of_a_vector_is_scikit_learns_tf_idf():
    texts = ["oil oil oil price", "wheat price", "oil and wheat and corn"]
    vocabulary = fitted(texts, [[1], [0], [1]]).vocabulary
    rows, columns, values = map(
        np.asarray, vocabulary.vectors(find_terms(split_words(tf.constant(texts))[0]))
    )
    is_word = vocabulary.keys.numpy()[columns] % KINDS == WORD
    for row, expected in enumerate(TfidfVectorizer(sublinear_tf=True).fit_transform(texts)):
        own = values[is_word & (rows == row)]
        np.testing.assert_allclose(np.sort(own) / norm(own), np.sort(expected.data), rtol=1e-5)
        assert norm(values[rows == row]) == pytest.approx(1)


def test_case_width_and_composed_accents_make_no_difference():
    model = fitted(["café refund", "tea later"], [[1], [0]])
    clean, *others = model.logits(["café refund", "CAFE\u0301  Refund\r\n", "café ｒｅｆｕｎｄ"])
    assert clean > 0
    np.testing.assert_allclose(others, [clean, clean])


@pytest.mark.parametrize(
    ("fillers", "cue"),
    [("abcdefgh", "refund"), ("กขคงจฉชซ", "คืนเงิน"), ("天地玄黄宇宙洪荒", "退款")],
)
def test_a_cue_is_found_in_text_without_spaces(fillers, cue):
    random = np.random.default_rng(0)
    noise = ["".join(random.choice(list(fillers), 8)) for _ in range(160)]
    marks = np.arange(80)[:, None] % 2
    texts = [noise[n] + cue * (n % 2) + noise[-n - 1] for n in range(80)]
    np.testing.assert_array_equal(fitted(texts[:60], marks[:60]).logits(texts[60:]) > 0, marks[60:])


def test_the_words_parts_add_up_to_the_logits(lexicon):
    text = "Refund, please refund 😍 my late parcel"
    ends, parts = lexicon.word_evidence(text)
    [logits, nothing] = lexicon.logits([text, ""])
    assert (len(ends), ends[-1]) == (8, len(text.encode()))
    assert abs(logits - nothing).max() > 1
    np.testing.assert_allclose(nothing + parts.sum(axis=0), logits, atol=1e-5)


def test_a_text_is_read_as_far_as_the_reach(lexicon):
    near, far, nothing = lexicon.logits([" " * (REACH - 6) + "refund", " " * REACH + "refund", ""])
    assert abs(near - nothing).max() > 1
    np.testing.assert_array_equal(far, nothing)


def test_labels_that_always_or_never_apply_and_texts_without_words():
    logits = fitted(["", " ", ""], [[1, 0, 1], [1, 0, 0], [1, 0, 1]]).logits(["new"])
    assert (logits > 0).tolist() == [[True, False, True]]


def test_a_corpus_past_the_bounds_is_sampled_and_still_learned(monkeypatch):
    monkeypatch.setattr(fitting, "_MOST_ENTRIES", 10_000)
    monkeypatch.setattr(fitting, "_MOST_WORK", 1_000)
    cues = [f"cue{letter * 3}" for letter in "abcdefghij"]
    texts = [f"{cues[n // 400]} number {n}" for n in range(4000)]  # sorted by label
    model = fitted(texts, np.repeat(np.eye(10), 400, axis=0))
    assert np.count_nonzero(model.arrays["keys"].numpy() % KINDS == WORD) < 2000
    np.testing.assert_array_equal(model.logits([f"{cue} number" for cue in cues]) > 0, np.eye(10))


def test_many_labels_make_smaller_batches_of_the_same_texts():
    texts = ["a" * 70] * 100 + ["b" * 5000]
    assert [len(batch) for batch in text_batches(texts, labels=100)] == [101]
    sizes = [len(batch) for batch in text_batches(texts, labels=5000)]
    assert sum(sizes) == 101 and max(sizes) <= 13
