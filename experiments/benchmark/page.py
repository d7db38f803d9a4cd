"""The benchmark's tables, as a page of the manual."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

from experiments.benchmark.corpora import FEW_ROWS, HEADLINE, PAPER_SPLIT, TITLES
from experiments.benchmark.plan import MODELS
from experiments.benchmark.plot import plot
from experiments.benchmark.results import NAMES, Results, Runs, average
from experiments.papers.pages import DOCS, RESULTS
from experiments.papers.sheets import Sheet

_START = """\
# Results

`make pages` writes this page from [the results](../experiments/results/benchmark) of
`make benchmark`. [Benchmark](benchmark.md) gives the method and the peers' settings, and says which
targets are met. Scores are test micro-F1 / macro-F1.

![Micro-F1 against training time and against prediction speed](figures/benchmark.png)
"""
_NOT_RUN = "not run"
_VARIANTS = {
    "": "whole",
    "-no-lexical": "without the lexical channel",
    "-no-graph": "without the graph",
    "-no-encoder": "without the encoder",
}
_INTERFACES = {
    "predict_one_seconds": "`predict` command, one text, seconds",
    "predict_all_seconds": "`predict` command, 3,019 texts, seconds",
    "export_seconds": "`export` command, seconds",
    "export_one_text_ms": "export, one short text, ms",
    "export_texts_per_second": "export, unsorted requests of 32, texts a second",
    "explain_text_ms": "`explain` in Python, ms a text",
}


def write_page(results: Path, manual: Path) -> None:
    for name, content in files(results).items():
        (manual / name).parent.mkdir(parents=True, exist_ok=True)
        (manual / name).write_bytes(content)


def files(folder: Path) -> dict[str, bytes]:
    """The content of each file, by its path in the manual."""
    results = Results(folder)
    sheets = [
        *(_against_peers(results, corpus) for corpus in HEADLINE),
        _paper_split(results),
        _against_svm(results, 0, "Every corpus"),
        _against_svm(results, FEW_ROWS, f"Every corpus, {FEW_ROWS} rows"),
        _ablations(results),
        _interfaces(results),
    ]
    page = "\n".join([_START, *(sheet.markdown() for sheet in sheets)])
    return {"results.md": page.encode(), "figures/benchmark.png": plot(results)}


def _sheet(title: str, header: Sequence[str], rows: list[list[str]], *notes: str) -> Sheet:
    return Sheet(name="", title=title, header=list(header), rows=rows, notes=list(notes))


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def _f1s(runs: Runs) -> tuple[float, float]:
    return average(runs, "micro_f1"), average(runs, "macro_f1")


def _scores(runs: Runs) -> str:
    return "{:.3f} / {:.3f}".format(*_f1s(runs)) if runs else _NOT_RUN


def _against_peers(results: Results, corpus: str) -> Sheet:
    def spread(runs: Runs) -> str:
        scores = [run["test"]["micro_f1"] for run in runs]
        return f"{len(runs)}: {min(scores):.3f} to {max(scores):.3f}" if len(runs) > 1 else "1"

    columns: dict[str, Callable[[Runs], str]] = {
        "F1": _scores,
        "Jaccard": lambda runs: f"{average(runs, 'jaccard'):.3f}",
        "seeds": spread,
        "training, s": lambda runs: _rounded(average(runs, "training_seconds")),
        "texts a second": lambda runs: _rounded(average(runs, "texts_per_second")),
        "one short text, ms": lambda runs: _rounded(average(runs, "one_text_ms")),
    }
    rows = [
        [title, *(cell(runs) for cell in columns.values())]
        for name, title in NAMES.items()
        if (runs := results.of(corpus, name))
    ]
    return _sheet(TITLES[corpus], ["", *columns], rows, *[_NOT_RUN] * (not rows))


def _paper_split(results: Results) -> Sheet:
    rows = [[NAMES[name], _scores(results.of(PAPER_SPLIT, name))] for name in ("hgcn-best", "svm")]
    return _sheet("Reuters, split as in MAGNET's paper", ["", "F1"], rows)


def _against_svm(results: Results, rows: int, title: str) -> Sheet:
    names = ("svm", *MODELS)
    found = {corpus: [results.of(corpus, name, rows) for name in names] for corpus in TITLES}
    table = [[TITLES[corpus], *map(_scores, runs)] for corpus, runs in found.items()]

    def mean_lead(column: int) -> str:
        pairs = [(_f1s(runs[column]), _f1s(runs[0])) for runs in found.values() if all(runs)]
        leads = (mean(ours[n] - svm[n] for ours, svm in pairs) for n in (0, 1))
        return "{:+.3f} / {:+.3f}".format(*leads) if pairs else _NOT_RUN

    table.append(["mean lead over the SVM", "", *map(mean_lead, range(1, len(names)))])
    return _sheet(title, ["", *(NAMES[name] for name in names)], table)


def _ablations(results: Results) -> Sheet:
    rows = [
        [f"{model.upper()}, {words}", *(_scores(results.of(c, model + end)[:1]) for c in HEADLINE)]
        for model in MODELS
        for end, words in _VARIANTS.items()
    ]
    header = ["", *(TITLES[corpus] for corpus in HEADLINE)]
    return _sheet("What each part earns", header, rows, "The `fast` presets, seed 0.")


def _interfaces(results: Results) -> Sheet:
    def cell(model: str, key: str) -> str:
        timed = [run["interfaces"] for run in results.of("reuters", model) if "interfaces" in run]
        return _rounded(timed[0][key]) if timed else _NOT_RUN

    rows = [[words, *(cell(m, key) for m in MODELS)] for key, words in _INTERFACES.items()]
    header = ["", *(NAMES[model] for model in MODELS)]
    return _sheet("Other interfaces", header, rows, "On Reuters. Commands include their start-up.")


if __name__ == "__main__":
    write_page(RESULTS / "benchmark", DOCS)
