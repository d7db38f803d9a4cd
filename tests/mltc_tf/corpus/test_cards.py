import tracemalloc
from dataclasses import replace

import pytest

from mltc_tf import InputError
from mltc_tf.corpus.cards import dataset_names, is_present, load_dataset, read_card
from mltc_tf.corpus.corpus import Origin
from mltc_tf.corpus.formats import READERS
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.errors import DataUnavailable
from tests.helpers import python, real_data


def write_rcv1(data_dir, text="bank", **sizes):
    (data_dir / "rcv1").mkdir()
    for part, size in sizes.items():
        lines = (f"{n}\tCCAT\t{part} {text}\n" for n in range(size))
        (data_dir / f"rcv1/rcv1_topics_{part}.txt").write_text("".join(lines))


def sizes(splits):
    return tuple(len(part or ()) for part in (splits.train, splits.validation, splits.test))


@pytest.mark.parametrize("name", dataset_names())
def test_every_card_is_whole(name):
    card = read_card(name)
    assert {"paper", "standard"} <= card.splits.keys()
    assert all(r.test_fraction or (r.name and r.train and r.test) for r in card.splits.values())
    assert {form.format for form in card.forms} <= READERS.keys()
    assert card.bundled or card.downloads or card.obtain
    assert all(download.checksum or download.rows for download in card.downloads)


def test_codes_have_descriptions_and_parents():
    rcv1, aapd = read_card("rcv1"), read_card("aapd")
    assert (len(rcv1.descriptions), len(aapd.descriptions)) == (103, 54)
    assert rcv1.descriptions.keys() - rcv1.parents.keys() == {"CCAT", "ECAT", "GCAT", "MCAT"}
    assert set(rcv1.parents.values()) <= rcv1.descriptions.keys()
    assert aapd.reading["labels"] == list(aapd.descriptions)


@pytest.mark.parametrize(
    ("split", "paper", "expected"),
    [
        ("paper", "", (18599, 0, 4650)),
        ("paper", "magnet", (18599, 0, 4650)),
        ("paper", "hgcn", (20149, 3000, 100)),
        ("standard", "hgcn", (23149, 0, 100)),
    ],
)
def test_an_architecture_may_have_its_own_paper_split(tmp_path, split, paper, expected):
    write_rcv1(tmp_path, train=23149, test=100)
    splits = load_splits(DataOptions(dataset="rcv1", split=split, data_dir=str(tmp_path)), 0, paper)
    assert sizes(splits) == expected
    assert splits.parents["C151"] == "C15"


def test_a_whole_copy_has_no_note(tmp_path):
    write_rcv1(tmp_path, train=20, test=10)
    origin = load_dataset(replace(read_card("rcv1"), rows=30), "standard", tmp_path).origin
    assert origin == Origin(
        title="RCV1-v2", split="LYRL2004", text_form="scrambled stems", rows=30, full_rows=30
    )
    assert not origin.partial


def test_an_absent_part_gives_a_random_split_and_says_so(tmp_path, caplog):
    write_rcv1(tmp_path, test=30)
    splits = load_dataset(read_card("rcv1"), "hgcn", tmp_path)
    assert (sizes(splits), splits.origin.split) == ((24, 0, 6), "random 80/20")
    assert "30 of its 804,414 rows and no train part" in splits.origin.note
    assert splits.origin.note in caplog.text


def test_too_many_or_too_few_rows_are_refused(tmp_path):
    write_rcv1(tmp_path, train=19)
    with pytest.raises(DataUnavailable, match="too few"):
        load_dataset(read_card("rcv1"), "paper", tmp_path)
    with pytest.raises(InputError, match="19 rows, but RCV1-v2 has only 18"):
        load_dataset(replace(read_card("rcv1"), rows=18), "paper", tmp_path)


@pytest.mark.parametrize(("name", "how"), [("toxic", "Kaggle"), ("ren_cecps", "agreement")])
def test_what_cannot_be_downloaded_says_how_to_get_it(tmp_path, name, how):
    assert not is_present(read_card(name), tmp_path)
    with pytest.raises(DataUnavailable, match=f"{how}.* in {tmp_path / name}"):
        load_dataset(read_card(name), "paper", tmp_path)


def test_the_texts_stay_out_of_memory(tmp_path):
    write_rcv1(tmp_path, "x" * 2000, train=10_000)  # 20 MB
    tracemalloc.start()
    load_dataset(read_card("rcv1"), "paper", tmp_path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5_000_000


def test_reading_needs_no_tensorflow():
    script = "import sys, mltc_tf.corpus.sources; print('tensorflow' in sys.modules)"
    assert python("-c", script).stdout.strip() == "False"


@pytest.mark.parametrize(
    ("name", "split", "expected", "test_fingerprint"),
    [
        ("sample", "paper", (480, 0, 120), "829cf784"),
        ("reuters", "paper", (8630, 0, 2158), "69c27d78"),
        ("reuters", "standard", (7769, 0, 3019), "e1dd6de5"),
        ("semeval", "paper", (6838, 886, 3259), "b920ff34"),
    ],
)
def test_the_splits_of_recorded_results_keep_their_rows(
    tmp_path, name, split, expected, test_fingerprint
):
    card = read_card(name)
    splits = load_dataset(card, split, tmp_path if card.bundled else real_data(name))
    assert (sizes(splits), splits.test.fingerprint()[:8]) == (expected, test_fingerprint)


@pytest.mark.parametrize(
    ("name", "label_counts"),
    [
        ("reuters", {90}),
        ("rcv1", {102, 103}),  # a subset may lack a topic
        ("aapd", {54}),
        ("slashdot", {20}),  # two of the 22 have no rows
        ("toxic", {7}),
        ("semeval_es", {11}),
        ("semeval_ar", {11}),
    ],
)
def test_real_corpora_have_their_labels(name, label_counts):
    card = read_card(name)
    splits = load_dataset(card, "paper", real_data(card.folder))
    labels = splits.train.label_counts() + splits.test.label_counts()
    assert len(labels) in label_counts
    assert sum(sizes(splits)) == splits.origin.rows
    assert bool(splits.origin.note) == splits.origin.partial
    assert labels["cs.it"] == labels["math.it"]
    if name.startswith(("reuters", "semeval")):
        assert not splits.origin.partial
        assert splits.descriptions.keys() <= labels.keys()
