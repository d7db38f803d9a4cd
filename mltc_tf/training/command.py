"""The `train` command, which is the same for every architecture."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mltc_tf.architecture import Architecture
from mltc_tf.cli import command, parse_flags
from mltc_tf.corpus.sources import DataOptions
from mltc_tf.decisions.tables import printable, summary_table
from mltc_tf.options import Options, option
from mltc_tf.training.run import run_training

if TYPE_CHECKING:
    from mltc_tf.training.trainer import Outcome

_EXAMPLES = 4


@dataclass(frozen=True, kw_only=True)
class RunOptions(Options):
    preset: str = option("", "Default: paper on that paper's benchmarks, and fast elsewhere.")
    output_dir: str = option("", "Folder for the model, metrics and logs; default: new, in runs/.")
    overwrite: bool = option(False, "Replace a finished or a different run in output_dir.")


@command
def main(architecture: Architecture) -> None:
    usage = f"Trains {architecture.name.upper()}. Give --dataset or --train_file."
    kinds = (DataOptions, RunOptions, architecture.options_type)
    data_flags, run_flags, overrides = parse_flags(usage, *kinds, presets=architecture.presets)
    data, run = DataOptions(**data_flags), RunOptions(**run_flags)
    preset = run.preset or architecture.default_preset(data.dataset)
    options = architecture.options(preset, data.dataset, **overrides)
    name = [data.dataset or Path(data.train_file).stem, architecture.name, preset]
    folder = Path(run.output_dir or f"runs/{'-'.join(name)}")
    outcome = run_training(
        architecture, options, data, folder, overwrite=run.overwrite, dated=not run.output_dir
    )
    if outcome.folder:  # the chief speaks for all workers
        _print_outcome(outcome)
        print(f"\nSaved in {outcome.folder}")


def _print_outcome(outcome: "Outcome") -> None:
    print(summary_table({name: scored.metrics for name, scored in outcome.scored.items()}))
    if (origin := outcome.record["origin"]) and origin["partial"]:
        print(f"Partial data. {origin['note']}")
    for name, scored in outcome.scored.items():
        if unseen := scored.metrics["unseen_labels"]:
            print(f"In {name} but never in training, so missed: {printable(', '.join(unseen))}")
    name, scored = list(outcome.scored.items())[-1]
    rows = scored.corpus.rows[:_EXAMPLES]
    print(f"\nThe first {name} texts:")
    for row, found in zip(
        rows, outcome.model.predictions(rows, scored.scores[:_EXAMPLES]), strict=True
    ):
        text = " ".join(row.text.split())
        chosen = ", ".join(f"{label} {found['scores'][label]:.2f}" for label in found["labels"])
        print(printable(f"  {text if len(text) <= 96 else text[:93] + '...'}"))
        print(
            printable(f"    predicted: {chosen or 'none'}; gold: {', '.join(row.labels) or 'none'}")
        )
