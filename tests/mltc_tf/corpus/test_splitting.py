import pytest
from hypothesis import given
from hypothesis import strategies as st

from mltc_tf import InputError
from mltc_tf.corpus.corpus import Corpus, Row
from mltc_tf.corpus.splitting import stratified_split


def test_each_label_is_held_out_in_proportion(sample):
    kept, held = stratified_split(sample.train, 0.2, seed=3)
    assert len(held) / len(sample.train) == pytest.approx(0.2, abs=0.02)
    for label, count in sample.train.label_counts().items():
        assert abs(held.label_counts()[label] - 0.2 * count) <= 2
    assert list(kept.rows) == list(stratified_split(sample.train, 0.2, seed=3)[0].rows)
    assert kept.rows != stratified_split(sample.train, 0.2, seed=4)[0].rows


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sets(st.sampled_from("abcdefgh"), max_size=3))),
    st.integers(0, 99),
)
def test_no_row_is_lost_no_label_leaves_training_and_no_text_is_shared(drawn, seed):
    drawn = [*drawn, (31, {"z"}), (32, {"z"}), (33, {"once"})]
    corpus = Corpus([Row(i, str(text), tuple(labels)) for i, (text, labels) in enumerate(drawn)])
    kept, held = stratified_split(corpus, 0.3, seed)
    assert len(held) > 0
    assert sorted([*kept.rows, *held.rows]) == corpus.rows
    assert kept.label_counts().keys() == corpus.label_counts().keys()
    assert not set(kept.texts) & set(held.texts)


def test_a_corpus_that_cannot_spare_a_row_is_refused():
    with pytest.raises(InputError, match="Too little data"):
        stratified_split(Corpus([Row(1, "x", ("a",)), Row(2, "y", ("b",))]), 0.1, 0)


def test_a_label_that_a_row_lists_twice_counts_once():
    corpus = Corpus([Row(1, "a", ("corn", "wheat", "corn"))])
    assert corpus.label_matrix(["corn", "wheat"]).toarray().tolist() == [[1, 1]]
    assert corpus.label_counts() == {"corn": 1, "wheat": 1}
