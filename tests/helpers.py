import json
import os
import resource
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

ROOT = Path(__file__).parents[1]
TINY = "google/bert_uncased_L-2_H-128_A-2"
SAMPLE_FILE = ROOT / "datasets/sample/tickets.jsonl"


def python(*arguments, cwd=ROOT, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "PYTHONFAULTHANDLER": "1", **environment},
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )


def run_command(main, *flags):
    """Runs a command in this process, which saves starting TensorFlow again."""
    with patch.object(sys, "argv", ["command", *flags]):
        main()


@contextmanager
def disk_full_at(size):
    """The system itself refuses to write a file past this size."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def real_data(name):
    """The folder of real corpora, or a skip where it lacks this one."""
    folder = os.environ.get("MLTC_DATA_DIR")
    if not folder or not (Path(folder) / name).exists():
        pytest.skip(f"MLTC_DATA_DIR has no {name}")
    return Path(folder)


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
