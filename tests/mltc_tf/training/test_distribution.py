"""Replicas draw their own dropout, so these runs have none."""

import json

import numpy as np
import pytest

from experiments.scale.workers import workers
from hgcn_tf.presets import HGCN
from magnet_tf.presets import MAGNET
from mltc_tf import BertEncoder, InputError
from mltc_tf.cluster import this_worker
from mltc_tf.corpus.sources import DataOptions
from mltc_tf.encoder.cache import StateCache
from mltc_tf.training.run import run_training
from tests.helpers import SAMPLE_FILE, TINY, python, read_lines

# 431 training rows leave a last batch of one, so one replica has nothing in it. Every step is
# clipped, so clipping each replica's gradient would change the sum.
SMALL = {"hidden_size": 8, "max_length": 32, "dropout": 0.0, "batch_size": 43, "epochs": 3}
SMALL |= {"clip_norm": 0.1, "learning_rate": 0.01}
TWO_DEVICES = (
    "import runpy, sys; from mltc_tf.runtime import tf;"
    "[cpu] = tf.config.list_physical_devices('CPU');"
    "tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2);"
    "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
)


def flags(settings):
    return ["--dataset=sample", *(f"--{name}={value}" for name, value in settings.items())]


def assert_same_run(folder, alone, tolerance=1e-3):
    record = json.loads((folder / "metrics.json").read_bytes())
    assert record["run"]["replicas"] == 2
    assert min(alone.record["history"]["gradient_norm"]) > SMALL["clip_norm"]
    for name in ("loss", "gradient_norm", "val_loss"):
        expected = alone.record["history"][name]
        np.testing.assert_allclose(record["run"]["history"][name], expected, rtol=tolerance)
    assert record["test"]["micro_f1"] == pytest.approx(
        alone.scored["test"].metrics["micro_f1"], abs=0.01
    )
    return record["run"]


@pytest.mark.parametrize(
    ("architecture", "precision"),
    [(MAGNET, "mixed_float16"), (HGCN, "float32")],
    ids=["magnet", "hgcn"],
)
def test_two_devices_match_one(architecture, precision, tmp_path):
    encoder = BertEncoder(TINY)
    encoder.bert.config.update({"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0})
    encoder.save(tmp_path)
    settings = SMALL | {"encoder": str(tmp_path), "precision": precision}
    if precision == "mixed_float16":
        # Matching's first gradients overflow, and a half batch may not where the whole one does.
        settings["pooling"] = "attention"
    options = architecture.options("fast", **settings)
    alone = run_training(architecture, options, DataOptions(dataset="sample"), tmp_path / "one")
    result = python(
        *("-c", TWO_DEVICES, f"{architecture.name}_tf.train", "--distribute=mirrored"),
        *flags(settings | {"output_dir": tmp_path / "two"}),
    )
    assert result.returncode == 0, result.stderr
    assert_same_run(tmp_path / "two", alone, 1e-3 if precision == "float32" else 1e-2)


def test_two_workers_match_one_and_recover_from_a_kill(tmp_path):
    settings = SMALL | {"encoder": TINY, "epochs": 8}
    options = MAGNET.options("fast", **settings)
    alone = run_training(MAGNET, options, DataOptions(dataset="sample"), tmp_path / "alone")
    command = ["-m", "magnet_tf.train", *flags(settings), "--output_dir=run"]
    folders = [tmp_path / "chief", tmp_path / "other"]
    with workers(command, folders) as (chief, other):
        next(line for line in chief.stderr if line.startswith("Epoch 2"))
        other.kill()
        assert "Another worker has stopped" in chief.communicate(timeout=120)[1]
    with workers(command, folders) as both:
        messages = [process.communicate(timeout=120)[1] for process in both]
        assert [process.returncode for process in both] == [0, 0], messages
    assert assert_same_run(folders[0] / "run", alone)["resumed_at_step"] > 0
    assert [path.name for path in folders[1].iterdir()] == ["cache"]
    mine, theirs = (StateCache.all_in(folder / "cache")[0].windows() for folder in folders)
    assert mine == pytest.approx(theirs, rel=0.2)
    assert mine + theirs < 1.1 * sum(
        -(-len(ids) // 32)
        for ids in alone.model.features([row["text"] for row in read_lines(SAMPLE_FILE)]).token_ids
    )


def test_a_chief_comes_first_and_a_bad_tf_config_is_named(monkeypatch):
    cluster = {"chief": ["a:1"], "worker": ["b:1"]}
    config = {"cluster": cluster, "task": {"type": "worker", "index": 0}}
    monkeypatch.setenv("TF_CONFIG", json.dumps(config))
    assert this_worker() == 1
    monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": cluster}))
    with pytest.raises(InputError, match="TF_CONFIG"):
        this_worker()
