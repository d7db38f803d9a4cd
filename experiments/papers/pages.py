"""`make pages`: the manual's tables, figures and verdicts, from the committed results."""

from pathlib import Path

from experiments.papers.catalogue import named, results_in
from experiments.papers.claims import LEAST_SEEDS, Claims
from experiments.papers.jobs import Cell
from experiments.papers.methods import SVM
from experiments.papers.scales import SCALES
from experiments.papers.scoring import TEST_BLOCKS
from mltc_tf.files.json_files import read_json

RESULTS = Path(__file__).parents[1] / "results"
DOCS = Path(__file__).parents[2] / "docs"
_GENERATED = """\
`make pages` writes this page from [the results](../experiments/results/laptop), each of which has
its command, commit, seed, hardware and duration. [Reproducing the papers](reproducing.md) describes
the methods, and how to run them at full scale."""
_VERDICTS = f"""\
A claim **holds** if the 95% interval of every gap lies above zero. It **does not hold** if one lies
below zero, or below the size that is claimed. Each neural side has {LEAST_SEEDS} seeds. An interval
covers both the seeds and the sampling of the test rows (a jackknife over {TEST_BLOCKS} blocks, with
Student's t). All sides share their training rows. The intervals are not corrected for their number.

The verdicts are about a small encoder on a few thousand rows, and could differ at full scale."""


def pages() -> dict[str, bytes]:
    """The content of each file, by its path in the manual."""
    results = results_in(RESULTS, SCALES["laptop"])
    files: dict[str, bytes] = {}
    verdicts: list[str] = []
    for paper in ("magnet", "hgcn"):
        parts = [f"# {paper.upper()}'s tables and figures\n", f"{_GENERATED}\n"]
        for experiment in named(paper):
            sheet = experiment.sheet(results)
            (verdicts if isinstance(experiment, Claims) else parts).append(
                sheet.markdown("figures/")
            )
            if sheet.picture:
                files[f"figures/{sheet.name}.png"] = sheet.picture
        files[f"{paper}-tables.md"] = "\n".join(parts).encode()
    start = ["# The papers' claims\n", f"{_GENERATED}\n", f"{_VERDICTS}\n"]
    return files | {"claims.md": "\n".join([*start, *verdicts, _at_full_scale()]).encode()}


def _at_full_scale() -> str:
    [svm] = results_in(RESULTS, SCALES["full"]).of(Cell("magnet", "reuters", SVM))
    magnet = read_json(RESULTS / "reuters-magnet-paper.json")
    return f"""\
## One point at full scale

On all of Reuters, split 80/20, the tuned linear SVM scores {svm["test"]["micro_f1"]:.3f}
([result](../experiments/results/full/magnet/reuters/svm-0.json)). On the same test rows,
[MAGNET on BERT-base](magnet.md) scores {magnet["test"]["micro_f1"]:.3f} with one seed.
Its paper reports 0.899.
"""


if __name__ == "__main__":
    for name, content in pages().items():
        (DOCS / name).parent.mkdir(exist_ok=True)
        (DOCS / name).write_bytes(content)
