import time
from dataclasses import replace

import numpy as np
import pytest

from experiments.benchmark import corpora, trial
from experiments.benchmark.entry import validation_f1
from experiments.benchmark.ours import entries
from experiments.benchmark.page import files
from experiments.benchmark.plan import Job, plan
from experiments.papers.pages import DOCS, RESULTS
from mltc_tf.corpus.corpus import Corpus, Row, Splits
from mltc_tf.corpus.splitting import stratified_split
from mltc_tf.estimator import TextClassifier
from mltc_tf.files.json_files import write_json
from tests.helpers import TINY, real_data


@pytest.fixture(scope="module")
def splits(sample):
    train, validation = stratified_split(sample.train, 0.1, seed=0)
    return replace(sample, train=train, validation=validation, labels=sorted(train.label_counts()))


def test_the_peers_score_for_choosing_settings_by_hand():
    rows = Corpus([Row(1, "x", ("a",)), Row(2, "y", ("a", "b"))])
    splits = Splits(train=rows, validation=rows, labels=["a", "b"])
    # The best cut takes all four cells: three hits and one false alarm.
    assert validation_f1(np.array([[3.0, 2], [1, 0.5]]) - 9, splits) == pytest.approx(6 / 7)


def test_a_trial_reaches_the_page_and_the_rest_says_not_run(splits, tmp_path):
    [job] = (job for job in plan() if job.key == "reuters/svm-0")
    write_json(job.path(tmp_path), result := trial.run(job, splits))
    test = result["entries"]["svm"]["test"]
    assert test["micro_f1"] > 0.6 and test["rows"] == len(splits.test)
    page = files(tmp_path)["results.md"].decode()
    row = next(line for line in page.splitlines() if line.startswith("| Reuters"))
    cells = [cell.strip() for cell in row.split("|")[2:-1]]
    assert cells == [f"{test['micro_f1']:.3f} / {test['macro_f1']:.3f}", "not run", "not run"]


def test_test_labels_change_no_choice_of_a_trial(splits):
    job = Job("few", "sample", "svm", "svm")
    wrong = Corpus([row._replace(labels=("login",)) for row in splits.test.rows])
    right, other = (
        trial.run(job, s)["entries"]["svm"] for s in (splits, replace(splits, test=wrong))
    )
    assert right.pop("test") != other.pop("test")
    assert right == other


@pytest.mark.parametrize(("model", "head"), [("magnet", "Magnet"), ("hgcn", "HGCN")])
def test_without_its_graph_a_model_keeps_its_gates_shut(splits, model, head, monkeypatch):
    fitted, fit = [], TextClassifier.fit
    monkeypatch.setattr(TextClassifier, "fit", lambda *a: fitted.append(fit(*a)) or fitted[0])
    path = f"experiments.benchmark.no_graph:{head}"
    next(entries(splits, time.perf_counter(), model, model, path, encoder=TINY, epochs=1))
    [gates] = (w for w in fitted[0].model_.network.head.weights if w.name == "gates")
    assert not gates.numpy().any()


def test_few_rows_include_the_validation_rows():
    splits = corpora.load("netflix", corpora.FEW_ROWS, real_data("netflix"))
    assert len(splits.train) == 200 - len(splits.validation) < 190


def test_the_manuals_page_is_that_of_the_committed_results():
    page = files(RESULTS / "benchmark")["results.md"]
    assert (DOCS / "results.md").read_bytes() == page, "run `make pages`"
