"""`make reproduce-table4`, `make reproduce-all` and their like."""

from dataclasses import dataclass
from pathlib import Path

from experiments.papers.catalogue import named, results_in
from experiments.papers.experiment import Experiment
from experiments.papers.jobs import Cell
from experiments.papers.methods import GLOVE, WORD2VEC
from experiments.papers.runner import Runner
from experiments.papers.scales import SCALES
from mltc_tf.cli import command, parse_options
from mltc_tf.errors import InputError
from mltc_tf.options import Options, TrainOptions, option
from mltc_tf.progress import log
from mltc_tf.training.provenance import gpu_names


@dataclass(frozen=True, kw_only=True)
class ReproduceOptions(Options):
    experiment: str = option("", "all, magnet, hgcn, or one such as magnet-table4.")
    scale: str = option("", "Default: full with a GPU, else laptop.", choices=("", *SCALES))
    dataset: str = option("", "A corpus in place of the paper's.")
    data_dir: str = option("", "Holds a folder per dataset.")
    methods: str = option("", "Run only these, such as svm,magnet; the others show as not run.")
    seeds: int = option(0, "Seeds for every neural run; 0 leaves it to the experiment.", low=0)
    word2vec: str = option("", "Pretrained vectors; else they are trained on the training rows.")
    glove: str = option("", "Pretrained vectors; else that variant is left out.")
    output_dir: str = option("runs/papers", "For the tables, TensorBoard and checkpoints.")
    results_dir: str = option("", "For each run's result; default: results in output_dir.")
    plan: bool = option(False, "Say what time and disk it would need, and stop.")
    cache_gb: float = option(TrainOptions.cache_gb, "Disk for cached embeddings.", low=0)
    micro_batch_tokens: int = option(TrainOptions.micro_batch_tokens, "Tokens run at once.", low=1)


def _cells(experiments: list[Experiment], methods: str) -> list[Cell]:
    cells = [cell for experiment in experiments for cell in experiment.cells()]
    known = dict.fromkeys(cell.method.key for cell in cells)
    wanted = methods.split(",") if methods else known
    if unknown := [name for name in wanted if name not in known]:
        raise InputError(f"There is no method {unknown[0]!r} here. Choose from {', '.join(known)}.")
    return [cell for cell in cells if cell.method.key in wanted]


@command
def main() -> None:
    options = parse_options("Reproduces the papers' results.", ReproduceOptions, "experiment")
    experiments = named(options.experiment, options.dataset)
    vector_files = {WORD2VEC: options.word2vec, GLOVE: options.glove}
    for kind, path in vector_files.items():
        if path and not Path(path).is_file():
            raise InputError(f"--{kind} must be a file, which {path} is not.")
    scale = SCALES[options.scale or ("full" if gpu_names() else "laptop")]
    root = Path(options.results_dir or Path(options.output_dir, "results"))
    results = results_in(root, scale, options.dataset, options.seeds)
    folder = Path(options.output_dir, scale.name)
    machine = {"cache_gb": options.cache_gb, "micro_batch_tokens": options.micro_batch_tokens}
    runner = Runner(results, folder, options.data_dir, vector_files, machine)

    seconds = runner.plan(results.jobs(_cells(experiments, options.methods)))
    if runner.unavailable.keys() == {name for e in experiments for name in e.datasets}:
        raise InputError(" ".join(runner.unavailable.values()))
    for message in runner.unavailable.values():
        log.warning("Left out: %s", message)
    if options.plan:
        return
    runner.run(seconds)
    tables = folder / "tables" / options.dataset
    for experiment in experiments:
        sheet = experiment.sheet(results)
        sheet.save(tables)
        print(sheet.markdown(f"{tables}/"))
    log.info("Saved as Markdown, LaTeX and JSON in %s", tables)


if __name__ == "__main__":
    main()
