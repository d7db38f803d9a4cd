import dataclasses
import json
import os
import signal
import subprocess
import sys

import pytest

from experiments.papers import __main__ as reproduce
from experiments.papers.catalogue import named, results_in
from experiments.papers.pages import DOCS, RESULTS, pages
from experiments.papers.scales import SCALES, Scale
from experiments.papers.sheets import Sheet
from tests.helpers import ROOT, run_command


def stored(folder):
    return {path.name: path.read_bytes() for path in folder.glob("results/*/*/*/*.json")}


def sheet(folder, name):
    [path] = folder.glob(f"smoke/tables/**/{name}.json")
    return json.loads(path.read_bytes())


def test_table4_at_smoke_scale_is_stopped_and_finishes_without_repeating_a_run(tmp_path):
    """On RCV1 where there is a copy."""
    has_rcv1 = os.path.isdir(f"{os.environ.get('MLTC_DATA_DIR')}/rcv1")  # noqa: PTH112
    flags = ["--experiment=magnet-table4", "--scale=smoke", f"--output_dir={tmp_path}"]
    flags += [] if has_rcv1 else ["--dataset=sample"]
    command = [sys.executable, "-m", "experiments.papers", *flags]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True) as process:
        said = next(line for line in process.stderr if "runs are left" in line)
        next(line for line in process.stderr if line.startswith("Run 5 of"))
        process.send_signal(signal.SIGKILL)
    assert " min, with " in said and " GB of cached embeddings" in said
    before = stored(tmp_path)
    assert 4 <= len(before) < 10
    run_command(reproduce.main, *flags)
    assert before.items() <= stored(tmp_path).items()
    assert len(list(tmp_path.glob("smoke/*/*/*-0/tensorboard"))) == 9 + has_rcv1
    # On the sample, the claims share MAGNET and its control, which gives each two more seeds.
    assert len(list(tmp_path.glob("smoke/*/*/*/tensorboard"))) == (10 if has_rcv1 else 13)

    table = sheet(tmp_path, "magnet-table4")
    assert table["header"] == ["method", "paper", "ours", "spread"]
    assert len(table["rows"]) == 23 + 1
    rows = {row[0]: row[1:] for row in table["rows"]}
    svm = json.loads(before["svm-0.json"])["test"]["micro_f1"]
    assert rows["SVM"] == ["0.691" * has_rcv1, f"{svm:.3f}", ""]
    assert svm > 0.3
    assert rows["HiLAP"][1] == "quoted only"
    notes = " ".join(table["notes"])
    assert "Scale `smoke`" in notes and "random 80/20" in notes
    assert ("scrambled stems" in notes and "Partial data" in notes) == has_rcv1


def test_hgcns_figures_and_a_model_for_each_label(tmp_path, monkeypatch):
    rows = (12, 12, 12)
    tiny = Scale("smoke", 1, dataclasses.replace(SCALES["smoke"].caps, rows=rows))
    monkeypatch.setitem(SCALES, "smoke", tiny)
    folder = tmp_path / "semeval/SemEval2018-Task1-all-data/English/E-c"
    folder.mkdir(parents=True)
    for part in ("train", "dev", "test-gold"):
        lines = [f"{n}\t{['sad', 'glad'][n % 2]} {n}\t{1 - n % 2}\t{n % 2}\n" for n in range(12)]
        (folder / f"2018-E-c-En-{part}.txt").write_text(
            "ID\tTweet\tsadness\tjoy\n" + "".join(lines)
        )
    flags = ["--scale=smoke", f"--data_dir={tmp_path}", f"--output_dir={tmp_path}"]
    run_command(reproduce.main, "--experiment=hgcn-table5", "--methods=hgcn,bert-single", *flags)
    values = {(v["method"], v["metric"]): v for v in sheet(tmp_path, "hgcn-table5")["values"]}
    # With two labels, the top 2 are both: every gold label is found, and half are right.
    assert values["HGCN, top-k", "micro_f1"]["ours"] == pytest.approx(2 / 3)
    assert values["HGCN, top-k", "micro_f1"]["flattened"] == 0.5
    assert values["BERT+multi", "micro_f1"]["absent"] == "not run"
    assert len(list(tmp_path.glob("smoke/hgcn/semeval/bert-single-0/label-*"))) == 2
    run_command(reproduce.main, "--experiment=hgcn-figure2", *flags)
    figure = sheet(tmp_path, "hgcn-figure2")
    assert sum(map(sum, figure["values"][0]["heat"])) == pytest.approx(1, abs=1e-3)
    assert "ren_cecps: no data." in figure["notes"][0]


def test_a_result_of_other_rows_is_set_aside_and_run_again(tmp_path, monkeypatch):
    flags = ["--experiment=magnet-table3", "--dataset=sample", "--scale=smoke", "--methods=br"]
    run_command(reproduce.main, *flags, f"--output_dir={tmp_path}")
    first = stored(tmp_path)["br-0.json"]
    fewer = dataclasses.replace(SCALES["smoke"].caps, rows=(100, 50, 100))
    monkeypatch.setitem(SCALES, "smoke", Scale("smoke", 1, fewer))
    run_command(reproduce.main, *flags, f"--output_dir={tmp_path}")
    assert json.loads(stored(tmp_path)["br-0.json"])["identity"]["rows"][0] == 100
    assert [path.read_bytes() for path in tmp_path.rglob("*.replaced")] == [first]


def test_a_difference_is_shown_only_for_whole_data_at_full_scale():
    [table3], [table4] = named("magnet-table3"), named("magnet-table4")
    full, laptop = (results_in(RESULTS, SCALES[name]) for name in ("full", "laptop"))
    [found] = [value for value in table3.sheet(full).values if "difference" in value][:1]
    assert found["difference"] == pytest.approx(found["ours"] - 0.878)
    assert "difference" not in table4.sheet(laptop).header


def test_text_stays_text_in_markdown_and_latex():
    found = Sheet(name="t", title="T", notes=[], header=["a", "b"], rows=[["5% | $x_1", "± 1"]])
    assert r"| 5% \| $x_1 | ± 1 |" in found.markdown()
    assert r"5\% | \$x\_1 & $\pm$ 1 \\" in found.latex()


def test_the_manual_shows_the_committed_results():
    for name, content in pages().items():
        assert name.endswith(".png") or (DOCS / name).read_bytes() == content, "run `make pages`"
        assert (DOCS / name).exists()
