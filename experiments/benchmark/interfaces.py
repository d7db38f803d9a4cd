"""Times a trained model through the command line, the export and `explain`."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from experiments.benchmark.entry import one_text_ms, seconds_of
from mltc_tf.estimator import TextClassifier
from mltc_tf.files.json_files import write_json_lines
from mltc_tf.runtime import tf

_EXPLAINED, _SERVED_AT_ONCE, _SERVED = 64, 32, 512


def time_interfaces(classifier: TextClassifier, texts: Sequence[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        classifier.save(Path(scratch, "model"))
        write_json_lines(Path(scratch, "one.jsonl"), [{"text": texts[0]}])
        write_json_lines(Path(scratch, "all.jsonl"), ({"text": text} for text in texts))

        def command(name: str, *flags: str) -> float:
            line = [sys.executable, "-m", f"mltc_tf.{name}", f"--model={scratch}/model", *flags]
            return seconds_of(lambda: subprocess.run(line, check=True, capture_output=True))

        output = f"--output={scratch}/out.jsonl"
        found = {
            "predict_one_seconds": command("predict", f"--input={scratch}/one.jsonl", output),
            "predict_all_seconds": command("predict", f"--input={scratch}/all.jsonl", output),
            "export_seconds": command("export", f"--output={scratch}/export"),
        }
        export = tf.saved_model.load(f"{scratch}/export")

    def serve(some: Sequence[str]) -> None:
        export.signatures["serving_default"](text=tf.constant(some))

    classifier.explain(texts[:1])
    explained, served = texts[:_EXPLAINED], texts[:_SERVED]
    requests = [served[at : at + _SERVED_AT_ONCE] for at in range(0, len(served), _SERVED_AT_ONCE)]
    return found | {
        "export_one_text_ms": one_text_ms(serve, texts),
        "export_texts_per_second": len(served) / sum(seconds_of(serve, some) for some in requests),
        "explain_text_ms": 1000 * seconds_of(classifier.explain, explained) / len(explained),
    }
