import dataclasses
import json
import os
import signal
import subprocess
import sys

import pytest
from filelock import FileLock

from hgcn_tf.presets import HGCN
from magnet_tf.presets import MAGNET
from mltc_tf import InputError
from mltc_tf.corpus.sources import DataOptions
from mltc_tf.training.checkpoint import CHECKPOINT, Checkpoint
from mltc_tf.training.run import run_training
from mltc_tf.training.standing import Standing
from tests.helpers import SAMPLE_FILE, TINY, disk_full_at, python, read_lines, write_lines

SMALL = {"encoder": TINY, "hidden_size": 8, "max_length": 32, "max_windows": 1, "epochs": 4}
OPTIONS = MAGNET.options("fast", **SMALL)


@pytest.fixture
def data(tmp_path):
    """Three steps an epoch."""
    rows = read_lines(SAMPLE_FILE)[:100]
    return DataOptions(train_file=str(write_lines(tmp_path / "train.jsonl", rows)))


@pytest.fixture
def interrupted(monkeypatch):
    """Starts a run, and presses Ctrl-C during a step."""
    add_step = Standing.add_step

    def run(step, *arguments, **keywords):
        def press(standing, *figures):
            add_step(standing, *figures)
            if standing.step == step:
                os.kill(os.getpid(), signal.SIGINT)

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Standing, "add_step", press)
            run_training(*arguments, **keywords)

    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a CI job may ignore it
    yield run
    signal.signal(signal.SIGINT, inherited)


def results(folder):
    history = json.loads((folder / "metrics.json").read_bytes())["run"]["history"]
    return history["loss"], history["val_loss"], read_lines(folder / "test_predictions.jsonl")


@pytest.mark.parametrize("architecture", [MAGNET, HGCN], ids=lambda found: found.name)
def test_a_resumed_run_equals_an_unbroken_one(architecture, data, interrupted, tmp_path):
    """Both use dropout, and HGCN fine-tunes BERT with BERT's own."""
    options = architecture.options("fast", **SMALL, encoder_dropout=True)
    run_training(architecture, options, data, tmp_path / "whole")
    for step in (3, 8):
        interrupted(step, architecture, options, data, tmp_path / "broken")
    outcome = run_training(architecture, options, data, tmp_path / "broken")
    assert outcome.record["resumed_at_step"] == 8
    assert results(tmp_path / "broken") == results(tmp_path / "whole")
    assert not (tmp_path / "broken" / CHECKPOINT).exists()
    assert len(list((tmp_path / "broken/tensorboard").glob("events.*"))) == 1


def test_the_best_epoch_and_the_patience_survive(data, interrupted, tmp_path):
    unsteady = {"learning_rate": 0.5, "decay": False, "favour_late": False}
    options = dataclasses.replace(OPTIONS, **unsteady, epochs=30, patience=3)
    whole = run_training(MAGNET, options, data, tmp_path / "whole").record
    epochs = len(whole["history"]["loss"])
    assert whole["best_epoch"] + 3 <= epochs < 30
    interrupted(3 * epochs - 1, MAGNET, options, data, tmp_path / "broken")
    run_training(MAGNET, options, data, tmp_path / "broken")
    assert results(tmp_path / "broken") == results(tmp_path / "whole")


def test_changes_are_refused_by_name_but_machine_options_are_not(data, interrupted, tmp_path):
    run = tmp_path / "run"
    interrupted(2, MAGNET, OPTIONS, data, run)
    with pytest.raises(InputError, match=r"dropout was 0\.1 and is now 0\.3"):
        run_training(MAGNET, dataclasses.replace(OPTIONS, dropout=0.3), data, run)
    rows = read_lines(SAMPLE_FILE)[:100]
    rows[5]["text"] += "!"
    edited = DataOptions(train_file=str(write_lines(tmp_path / "edited.jsonl", rows)))
    with pytest.raises(InputError, match=r"the (training|test) data was"):
        run_training(MAGNET, OPTIONS, edited, run)
    less_memory = dataclasses.replace(OPTIONS, micro_batch_tokens=256)
    assert run_training(MAGNET, less_memory, data, run).record["resumed_at_step"] == 2


def test_overwrite_starts_a_different_run_again(data, interrupted, tmp_path):
    interrupted(2, MAGNET, OPTIONS, data, tmp_path)
    other = dataclasses.replace(OPTIONS, seed=1)
    assert (
        run_training(MAGNET, other, data, tmp_path, overwrite=True).record["resumed_at_step"] == 0
    )


def test_a_folder_in_use_is_refused(data, tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="Another run"):
        run_training(MAGNET, OPTIONS, data, tmp_path)


def test_a_dated_run_does_not_join_one_that_is_still_going(data, interrupted, tmp_path):
    interrupted(2, MAGNET, OPTIONS, data, tmp_path / "run", dated=True)
    [first] = tmp_path.glob("run-*")
    with FileLock(first / ".lock"):
        assert run_training(MAGNET, OPTIONS, data, tmp_path / "run", dated=True).folder != first


def test_a_full_disk_leaves_the_previous_checkpoint(data, interrupted, tmp_path):
    run = tmp_path / "run"
    interrupted(2, MAGNET, OPTIONS, data, run)
    before = (run / CHECKPOINT).read_bytes()
    with disk_full_at(len(before) - 1000), pytest.raises(InputError, match="checkpoint is intact"):
        run_training(MAGNET, OPTIONS, data, run)
    assert (run / CHECKPOINT).read_bytes() == before
    assert run_training(MAGNET, OPTIONS, data, run).record["resumed_at_step"] == 2


def test_a_damaged_checkpoint_is_named(data, tmp_path):
    (tmp_path / CHECKPOINT).write_bytes(b"cut short")
    with pytest.raises(InputError, match=f"{CHECKPOINT} cannot be read"):
        run_training(MAGNET, OPTIONS, data, tmp_path)


def test_the_same_command_goes_on_after_sigterm_and_sigkill(data, tmp_path):
    """Without --output_dir, so it must also find its folder."""
    flags = [
        f"--{name}={value}" for name, value in (SMALL | {"epochs": 25, "patience": 25}).items()
    ]
    command = ["-m", "magnet_tf.train", f"--train_file={data.train_file}", *flags]
    steps = []
    for number in (signal.SIGTERM, signal.SIGKILL):
        with subprocess.Popen(
            [sys.executable, *command], cwd=tmp_path, stderr=subprocess.PIPE, text=True
        ) as process:
            next(line for line in process.stderr if line.startswith("Epoch"))
            process.send_signal(number)
            assert process.wait() == -number
        [run] = (tmp_path / "runs").iterdir()
        steps.append(Checkpoint(run, {}).standing()["step"])
    assert 0 < steps[0] < steps[1]
    assert f"Going on from step {steps[1]}." in python(*command, cwd=tmp_path).stderr
    options = dataclasses.replace(OPTIONS, epochs=25, patience=25)
    run_training(MAGNET, options, data, tmp_path / "whole")
    assert results(run) == results(tmp_path / "whole")
