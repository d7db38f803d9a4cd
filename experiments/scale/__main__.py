"""`python -m experiments.scale --check=NAME`"""

import json
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from experiments.scale import recovery, sizes
from mltc_tf.cli import command, parse_options
from mltc_tf.files.json_files import write_json
from mltc_tf.options import Options, option
from mltc_tf.training.provenance import provenance

CHECKS = {
    "rows": sizes.many_rows,
    "labels": sizes.many_labels,
    "cooking": sizes.cooking,
    "kills": recovery.kills,
    "workers": recovery.two_workers,
}


@dataclass(frozen=True, kw_only=True)
class ScaleOptions(Options):
    check: str = option("", "What to measure.", choices=("", *CHECKS))
    output_dir: str = option("runs/scale", "Where to write the figures.")


@command
def main() -> None:
    options = parse_options("Measures the trainer under strain.", ScaleOptions, "check")
    started, origin = time.perf_counter(), provenance()
    with tempfile.TemporaryDirectory() as folder:
        figures = CHECKS[options.check](Path(folder))
    print(json.dumps(figures, indent=2))
    run = {**origin, "seed": 0, "seconds": time.perf_counter() - started}
    write_json(Path(options.output_dir, f"scale-{options.check}.json"), figures | {"run": run})


if __name__ == "__main__":
    main()
