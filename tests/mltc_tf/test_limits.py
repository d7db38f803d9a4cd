import json
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import eye_array

from magnet_tf import MagnetClassifier
from mltc_tf import InputError
from mltc_tf.corpus.sources import DataOptions, load_splits
from mltc_tf.label_forms import as_label_sets
from mltc_tf.limits import DEEPEST_NESTING, LONGEST_TEXT, MOST_LABELS
from mltc_tf.reading.options import LabelOptions
from mltc_tf.reading.rows import read_labelled
from mltc_tf.training.validation import deciding_rows
from tests.helpers import write_lines


def read(path):
    return read_labelled(path, LabelOptions()).corpus


def test_a_text_is_read_up_to_the_limit_and_refused_past_it(tmp_path):
    rows = [{"text": "a" * length, "labels": ["x"]} for length in (LONGEST_TEXT, LONGEST_TEXT + 1)]
    assert len(read(write_lines(tmp_path / "a.jsonl", rows[:1])).texts[0]) == LONGEST_TEXT
    with pytest.raises(InputError, match="line 2: the text has 10,000,001 characters"):
        read(write_lines(tmp_path / "a.jsonl", rows))
    with pytest.raises(InputError, match="Text 1: the text has 10,000,001"):
        MagnetClassifier().fit([row["text"] for row in rows], [["x"], ["y"]])


def test_labels_are_read_up_to_the_limit_and_refused_past_it(tmp_path):
    rows = [{"text": "a", "labels": [f"x{n}"]} for n in range(MOST_LABELS + 1)]
    assert len(read(write_lines(tmp_path / "a.jsonl", rows[1:])).label_counts()) == MOST_LABELS
    with pytest.raises(InputError, match="by line 20001: there are over 20,000 different labels"):
        read(write_lines(tmp_path / "a.jsonl", rows))
    with pytest.raises(InputError, match="over 20,000"):
        MagnetClassifier().fit(["a"] * len(rows), eye_array(len(rows)))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("depth", [DEEPEST_NESTING - 1, DEEPEST_NESTING, 20_000])
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(name, depth, tmp_path):
    record = '{"text": "a", "labels": ["x"], "meta": ' + "[" * depth + "]" * depth + "}"
    path = tmp_path / name
    path.write_text(f"[{record}, {record}]" if name == "a.json" else f"{record}\n{record}\n")
    if depth < DEEPEST_NESTING:  # the record itself is one level
        assert list(read(path).texts) == ["a", "a"]
    else:
        with pytest.raises(InputError, match=" 1: lists and objects are nested over 100 deep"):
            read(path)


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_reading_and_splitting_do_not_hold_the_texts(tmp_path):
    def peak(rows):
        with (tmp_path / "a.jsonl").open("w") as file:
            for n in range(rows):
                print(
                    json.dumps({"text": f"{n} " + "word" * 600, "labels": [f"x{n % 5}"]}), file=file
                )
        options = DataOptions(train_file=str(tmp_path / "a.jsonl"), encoding="utf-8")
        return peak_megabytes(lambda: load_splits(options, 0))

    assert peak(32_000) - peak(8000) < 15  # the further texts take 58 MB


def test_a_sparse_label_matrix_stays_sparse():
    assert peak_megabytes(lambda: as_label_sets(eye_array(10_000))) < 10  # 800 MB if dense
    assert as_label_sets(eye_array(3, k=1))[0] == [("1",), ("2",), ()]


def test_decisions_rest_on_all_validation_rows_or_on_a_bounded_sample():
    np.testing.assert_array_equal(deciding_rows(900, 103), np.arange(900))
    assert len(set(deciding_rows(80_000, 103))) == 20_000
    assert len(set(deciding_rows(80_000, 5000))) == 2000
