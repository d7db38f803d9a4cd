"""An HGCN run's test scores under both decision rules: standard, and flattened as in its paper."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from experiments.papers.scoring import flattened
from mltc_tf.cli import command, parse_options
from mltc_tf.decisions.metrics import score
from mltc_tf.decisions.rule import DecisionRule
from mltc_tf.decisions.tables import table
from mltc_tf.files.json_files import read_json, write_json
from mltc_tf.options import Options, option
from mltc_tf.training.run_folder import METRICS, PREDICTIONS

_METRICS = ("micro_f1", "macro_f1", "jaccard")


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Options):
    run: str = option("", "A finished run.")
    top_k: int = option(2, "The k of the top-k rule.", low=1)
    output: str = option("", "Where to write the run's metrics with these added.")


@command
def main() -> None:
    options = parse_options(__doc__, ScoreOptions, "run", "output")
    rows = list(map(json.loads, Path(options.run, PREDICTIONS).read_bytes().splitlines()))
    names = list(rows[0]["scores"])
    gold, chosen = (
        np.array([[n in r[key] for n in names] for r in rows]) for key in ("gold", "labels")
    )
    scores = np.array([list(row["scores"].values()) for row in rows])
    top_k = DecisionRule(thresholds=[], top_k=options.top_k)(scores)
    results = {}
    for rule, predicted in {"threshold": chosen, "top-k": top_k, "no label": gold & False}.items():
        standard = score(gold, predicted, names)
        results[f"{rule}, standard"] = {metric: standard[metric] for metric in _METRICS}
        hits, errors = int((gold & predicted).sum()), int((gold != predicted).sum())
        results[f"{rule}, flattened"] = flattened(hits, errors, gold.size)
    print(table(["", *_METRICS], [[name, *found.values()] for name, found in results.items()]))
    write_json(Path(options.output), {"by_rule": results} | read_json(Path(options.run, METRICS)))


if __name__ == "__main__":
    main()
