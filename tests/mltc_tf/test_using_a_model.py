import csv
import json
import resource
import sys
from itertools import count, islice
from pathlib import Path

import pytest
from sklearn.metrics import f1_score, hamming_loss
from sklearn.preprocessing import MultiLabelBinarizer

from mltc_tf import describe, evaluate, predict
from mltc_tf.corpus.corpus import Row
from tests.helpers import SAMPLE_FILE, read_lines, run_command, write_lines


def test_describe_counts_what_was_read(tmp_path, capsys):
    (tmp_path / "t.csv").write_text("text,labels\none two,a|b\none two,a\nthree,\n,b|a\n")
    run_command(describe.main, f"--input={tmp_path / 't.csv'}", "--json")
    found = json.loads(capsys.readouterr().out)
    assert (found["rows"], found["unlabelled_rows"], found["labels"]) == (4, 1, {"a": 3, "b": 2})
    assert (found["duplicate_rows"], found["texts_with_conflicting_labels"]) == (1, 1)
    assert (found["cooccurrence"], found["empty_texts"]) == ([["a", "b", 2]], 1)
    run_command(describe.main, f"--input={SAMPLE_FILE}")
    assert "billing + refund" in capsys.readouterr().out


def test_csv_output_has_a_row_for_each_and_no_formula(magnet_run, tmp_path):
    texts = ["=HYPERLINK(1)", "", "two\nlines", " @SUM(A1)", "refund 退款"]
    rows = [{"id": f"+{n}", "text": text} for n, text in enumerate(texts)]
    source, output = write_lines(tmp_path / "in.jsonl", rows), tmp_path / "out.csv"
    run_command(
        predict.main,
        f"--model={magnet_run[0]}",
        f"--input={source}",
        f"--output={output}",
        "--top_k=1",
    )
    with output.open(encoding="utf-8-sig", newline="") as file:
        found = list(csv.DictReader(file))
    assert [row["id"] for row in found] == [f"'+{n}" for n in range(5)]
    assert [row["text"] for row in found] == ["'=HYPERLINK(1)", *texts[1:3], "' @SUM(A1)", texts[4]]
    assert found[4]["labels"] == "refund" and float(found[4]["score:refund"]) > 0.5


def test_the_share_of_texts_that_were_cut_is_reported(magnet_run, tmp_path, capsys):
    source = write_lines(tmp_path / "in.jsonl", [{"text": "word " * n} for n in (126, 127)])
    flags = [f"--model={magnet_run[0]}", f"--input={source}", f"--output={tmp_path}/out.jsonl"]
    run_command(predict.main, *flags)
    assert "50.0% of the input texts are cut at 126" in capsys.readouterr().err


def test_predictions_stream_from_an_endless_source(magnet_run):
    endless = (Row(number, "refund") for number in count())
    assert [found["id"] for found in islice(magnet_run[1].model.predict(endless), 3)] == [0, 1, 2]


def test_a_bad_line_late_in_the_input_leaves_the_earlier_output(magnet_run, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "a"}\n' * 2500 + "{broken\n")
    (tmp_path / "out.jsonl").write_text("earlier")
    flags = [f"--input={tmp_path}/in.jsonl", f"--output={tmp_path}/out.jsonl"]
    with pytest.raises(SystemExit, match="line 2501"):
        run_command(predict.main, f"--model={magnet_run[0]}", *flags)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


def test_evaluate_equals_metrics_from_predict_and_finds_a_planted_error(
    magnet_run, sample, browser, tmp_path, capsys
):
    rows = [{"text": row.text, "labels": row.labels} for row in sample.test.rows]
    text = "My card was <b>charged</b> twice, and the invoice shows the wrong amount"
    rows.append({"id": "planted", "text": text, "labels": []})
    flags = [f"--model={magnet_run[0]}", f"--input={write_lines(tmp_path / 'in.jsonl', rows)}"]
    run_command(predict.main, *flags, f"--output={tmp_path}/out.jsonl")
    run_command(evaluate.main, *flags, "--json", f"--report={tmp_path}/report.html")
    metrics = json.loads(capsys.readouterr().out)
    binary = MultiLabelBinarizer(classes=magnet_run[1].model.labels).fit_transform
    gold, chosen = (
        binary(r["labels"] for r in x) for x in (rows, read_lines(tmp_path / "out.jsonl"))
    )
    assert metrics["macro_f1"] == pytest.approx(f1_score(gold, chosen, average="macro"))
    assert metrics["hamming_loss"] == pytest.approx(hamming_loss(gold, chosen))

    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    planted = page.locator("#doubtful tr", has_text="planted").inner_text()
    assert "<b>charged</b> twice" in planted and "add billing" in planted
    assert f"{metrics['micro_f1']:.4f}" in page.locator("#scores").inner_text()
    assert page.locator("#errors tr").count() == 1 + 25


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_two_thousand_calls_of_varying_length_keep_memory_flat(hgcn_run):
    model = hgcn_run[1].model

    def megabytes_after(calls):
        for number in range(calls):
            model.scores(model.features(["refund " * (number * 7 % 150)]))
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6

    warm = megabytes_after(500)
    assert megabytes_after(1500) < warm + 60
