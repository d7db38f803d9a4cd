import json
import subprocess
import sys
from urllib.request import urlopen

import pytest

from mltc_tf.export import main
from tests.helpers import ROOT, run_command

TEXTS = ["I was charged twice, refund me", "", "Café 阴沉 😍", "the parcel is late " * 80]
# Runs the example in a process that can import none of these.
SERVE = (
    "import runpy, sys;"
    "sys.modules.update(dict.fromkeys(['mltc_tf', 'transformers', 'tf_keras']));"
    "runpy.run_path('examples/serve.py')"
)


def test_the_export_served_from_a_fresh_process_matches_predict(either_run, tmp_path):
    folder, outcome = either_run
    run_command(main, f"--model={folder}", f"--output={tmp_path}")
    graph = (tmp_path / "saved_model.pb").read_bytes()
    assert b"WordpieceTokenizeWithOffsets" in graph
    for operation in (b"FastBertNormalize", b"RoundRobinTrim", b"PyFunc", b"CudnnRNN", b"_Mkl"):
        assert operation not in graph

    scores = outcome.model.scores(outcome.model.features(TEXTS))
    command = [sys.executable, "-c", SERVE, tmp_path, "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = f"http://127.0.0.1:{server.stdout.readline().split()[-1]}"
            served, nothing = (
                json.load(urlopen(address, json.dumps({"texts": texts}).encode(), timeout=60))
                for texts in (TEXTS, [])
            )
        finally:
            server.kill()
    assert "refund" in served[0] and nothing == []
    for answer, row, chosen in zip(served, scores, outcome.model.rule(scores), strict=True):
        expected = {n: s for n, s, c in zip(outcome.model.labels, row, chosen, strict=True) if c}
        assert answer == pytest.approx(expected, abs=1e-4)
    with pytest.raises(SystemExit, match="not empty"):
        run_command(main, f"--model={folder}", f"--output={tmp_path}")
