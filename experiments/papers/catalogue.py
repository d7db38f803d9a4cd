"""All the experiments, by name."""

from pathlib import Path

from experiments.papers import hgcn, magnet
from experiments.papers.experiment import Experiment
from experiments.papers.jobs import Results
from experiments.papers.scales import Scale
from mltc_tf.errors import InputError

EXPERIMENTS: list[Experiment] = [*magnet.EXPERIMENTS, *hgcn.EXPERIMENTS]


def named(name: str, dataset: str = "") -> list[Experiment]:
    """`name` is an experiment's, a paper's, or `all`."""
    chosen = [e for e in EXPERIMENTS if name in ("all", e.name, e.name.split("-")[0])]
    if not chosen:
        names = ", ".join(experiment.name for experiment in EXPERIMENTS)
        raise InputError(f"There is no experiment {name!r}. Choose all, magnet, hgcn, {names}.")
    return [experiment.on(dataset) for experiment in chosen]


def results_in(root: Path, scale: Scale, dataset: str = "", seeds: int = 0) -> Results:
    """A cell that one experiment repeats has its seeds in all of them."""
    fewest_first = sorted(named("all", dataset), key=lambda experiment: experiment.seeds(scale))
    repeats = {cell: e.seeds(scale) for e in fewest_first for cell in e.cells()}
    return Results(root, scale, repeats, seeds)
