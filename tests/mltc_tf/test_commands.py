import json
import re

import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from tests.helpers import SAMPLE_FILE, TINY, python, read_lines, write_lines

# Runs a command in a process where importing TensorFlow fails.
WITHOUT_TENSORFLOW = (
    "import runpy, sys; sys.modules['tensorflow'] = None;"
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def test_train_on_a_file_then_predict_elsewhere_offline_in_the_c_locale(tmp_path):
    names = {"billing": "请求书", "refund": "007", "login": "$5-$10"}
    rows = [
        {"text": row["text"], "labels": [names[x] for x in row["labels"] if x in names]}
        for row in read_lines(SAMPLE_FILE)
    ]
    test_file = write_lines(tmp_path / "test.jsonl", [*rows[:50], {"text": "", "labels": ["new"]}])
    trained = python(
        *("-m", "magnet_tf.train", f"--encoder={TINY}", "--epochs=3", "--hidden_size=16"),
        f"--train_file={write_lines(tmp_path / 'train.jsonl', rows[50:])}",
        f"--test_file={test_file}",
        f"--output_dir={tmp_path / 'run'}",
        LC_ALL="C",
    )
    assert trained.returncode == 0, trained.stderr
    assert not re.search(r"(?i)warn|cuda|absl|onednn|tensorflow|[IWE]0000", trained.stderr)
    assert "never in training, so missed: new" in trained.stdout

    record = json.loads((tmp_path / "run/metrics.json").read_bytes())
    stored = read_lines(tmp_path / "run/test_predictions.jsonl")
    binary = MultiLabelBinarizer().fit([[*names.values(), "new"]]).transform
    gold, chosen = (binary([row[key] for row in stored]) for key in ("gold", "labels"))
    assert record["test"]["micro_f1"] == pytest.approx(f1_score(gold, chosen, average="micro"))
    assert f"{record['test']['micro_f1']:.4f}" in trained.stdout
    assert record["run"]["options"]["hidden_size"] == 16

    (tmp_path / "run/model").rename(tmp_path / "moved")
    predicted = python(
        *("-m", "mltc_tf.predict", "--model=moved", "--input=test.jsonl", "--output=out.jsonl"),
        cwd=tmp_path,
        LC_ALL="C",
        HF_HUB_OFFLINE="1",
        HF_HOME=str(tmp_path / "nothing"),
    )
    assert (predicted.returncode, predicted.stderr) == (0, "")
    for ours, theirs in zip(read_lines(tmp_path / "out.jsonl"), stored, strict=True):
        assert ours["id"] == theirs["id"]
        assert ours["scores"] == pytest.approx(theirs["scores"], abs=2e-3)


def test_help_needs_no_tensorflow_and_shows_each_presets_value():
    result = python("-c", WITHOUT_TENSORFLOW, "magnet_tf.train", "--help")
    assert "[paper: 250; fast: 32; best: 32]" in " ".join(result.stdout.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("magnet_tf.train", "either --dataset or --train_file"),
        ("magnet_tf.train --dataset=routers", "Unknown dataset 'routers'"),
        ("magnet_tf.train --dataset=sample --epocs=3", "Did you mean: epochs"),
        ("magnet_tf.train --dataset=sample --heads=0", "heads must be at least 1"),
        ("magnet_tf.train --dataset=sample --preset=quick", "preset must be one of"),
        (f"magnet_tf.train --dataset=sample --encoder={TINY} --max_length=513", "at most 512"),
        ("magnet_tf.train --dataset=sample --output_dir={run}", "--overwrite"),
        ("magnet_tf.train --train_file=absent.jsonl", "absent.jsonl: No such file"),
        ("magnet_tf.train --train_file=bad.jsonl", "bad.jsonl, line 2"),
        ("mltc_tf.predict --model=. --input=bad.jsonl --output=o.jsonl", "no model.json"),
        ("mltc_tf.predict --model={run} --input=bad.jsonl --output=bad.jsonl", "replace the input"),
    ],
)
def test_bad_input_gets_one_line_before_tensorflow_starts(arguments, message, magnet_run, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"text": "a", "labels": ["x"]}\n{"text": \n')
    arguments = arguments.format(run=magnet_run[0]).split()
    result = python("-c", WITHOUT_TENSORFLOW, *arguments, cwd=tmp_path)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert message in result.stderr.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["bad.jsonl"]
