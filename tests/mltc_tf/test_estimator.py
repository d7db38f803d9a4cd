import joblib
import numpy as np
import pandas
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import datasets
from hgcn_tf import HGCNClassifier
from magnet_tf import MagnetClassifier
from mltc_tf import InputError
from mltc_tf.label_forms import as_label_sets, as_texts, in_form
from tests.helpers import TINY

NAMES = ["shipping", "billing", "login"]  # not in alphabetical order
QUICK = {"encoder": TINY, "hidden_size": 64, "epochs": 10, "batch_size": 16, "max_windows": 1}


@pytest.fixture(scope="module")
def table(sample):
    rows = [[r.text, [x for x in r.labels if x in NAMES]] for r in sample.train.rows]
    table = pandas.DataFrame(rows, columns=["text", "labels"], index=range(1000, 1480))
    return table.assign(**{name: [int(name in row) for row in table.labels] for name in NAMES})


@pytest.mark.parametrize("kind", [MagnetClassifier, HGCNClassifier])
def test_parameters_are_the_options_and_survive_cloning(kind):
    model = clone(kind(epochs=2).set_params(hidden_size=8))
    assert repr(model) == f"{kind.__name__}(epochs=2, hidden_size=8)"
    with pytest.raises(TypeError, match="epocs"):
        kind(epocs=2)
    with pytest.raises(NotFittedError):
        model.predict(["text"])


def test_a_pipeline_on_pandas_answers_in_pandas_and_survives_joblib(table, tmp_path):
    pipeline = make_pipeline(FunctionTransformer(pandas.Series.copy), MagnetClassifier(**QUICK))
    pipeline.fit(table.text[:400], table[NAMES][:400])
    predicted = pipeline.predict(table.text[400:])
    assert (list(predicted.columns), list(predicted.index)) == (NAMES, list(table.index[400:]))
    assert pipeline.score(table.text[400:], table[NAMES][400:]) > 0.6
    assert pipeline[-1].explain(["my password fails"])[0].words("login")[0]["word"] == "password"
    joblib.dump(pipeline, tmp_path / "pipeline.joblib")
    restored = joblib.load(tmp_path / "pipeline.joblib")
    pandas.testing.assert_frame_equal(restored.predict(table.text[400:]), predicted)
    restored[-1].save(tmp_path / "again")
    np.testing.assert_allclose(
        MagnetClassifier.load(tmp_path / "again").predict_proba(table.text[:5]),
        pipeline.predict_proba(table.text[:5]),
        atol=1e-6,
    )
    with pytest.raises(InputError, match="holds a magnet model"):
        HGCNClassifier.load(tmp_path / "again")


def test_cross_validation_on_hugging_face_columns_of_names(table):
    data = datasets.Dataset.from_pandas(table)
    model = HGCNClassifier(**QUICK, tuned_layers=0)
    assert cross_val_score(model, data["text"], data["labels"], cv=2).min() > 0.5


def test_a_grid_search_on_a_matrix_prefers_the_rate_that_learns(table):
    model = HGCNClassifier(**QUICK, tuned_layers=0, lexical=False)
    grid = {"learning_rate": np.array([0, 5e-3])}
    halves = [(np.arange(300), np.arange(300, 480))]
    search = GridSearchCV(model, grid, scoring="average_precision", cv=halves, error_score="raise")
    search.fit(list(table.text), table[NAMES].to_numpy())
    assert search.best_params_["learning_rate"] == 5e-3
    assert search.predict(["the parcel was never delivered"]).tolist() == [[1, 0, 0]]


@pytest.mark.parametrize(
    "labels",
    [
        [["b", "c"], [], ["a"]],
        [[2, 10], [], [7]],
        np.array([[0, 1, 0], [0, 0, 0], [1, 1, 0]]),
        sparse.csr_matrix([[0, 1], [0, 0], [1, 1]]),
        pandas.Series([["b"], [], ["a"]]),
        pandas.DataFrame({"z": [1, 0, 1], "a": [0, 0, 1]}),
    ],
)
def test_labels_come_back_in_the_form_they_were_given(labels):
    sets, names, form = as_label_sets(labels)
    answer = in_form(sparse.csr_array([[n in row for n in names] for row in sets]), names, form, [])
    assert type(answer) is type(labels)
    assert str(answer) == str(labels)


def test_missing_texts_are_empty_and_columns_are_joined():
    assert as_texts(pandas.DataFrame({"a": ["x", None], "b": ["y", np.nan]})) == ["x\ny", ""]


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", [["a"]], "list of texts"),
        (["x", "y"], ["billing", "a,b"], "list of names"),
        (["x", "y"], [["a"]], "2 texts, but labels for 1"),
        (["x", "y"], np.array([[0, 2], [1, 0]]), "only 0 and 1"),
        (["", " "], [["a"], ["a"]], "nothing to learn"),
    ],
)
def test_bad_input_is_refused_before_training(texts, labels, message):
    with pytest.raises(InputError, match=message):
        MagnetClassifier().fit(texts, labels)
