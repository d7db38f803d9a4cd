"""F1 against training time and against prediction speed."""

import io

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from experiments.benchmark.corpora import HEADLINE, TITLES
from experiments.benchmark.results import NAMES, Results, average
from mltc_tf.figures import drawing_style

_AXES = {"training_seconds": "seconds to train", "texts_per_second": "texts predicted a second"}
_OURS, _THEIRS = "tab:blue", "dimgray"
_MARKERS = "ohsdv*^PDX"


def plot(results: Results) -> bytes:
    png, legend = io.BytesIO(), {}
    with drawing_style():
        figure = Figure((10, 5.5), layout="constrained")
        columns = figure.subplots(len(_AXES), len(HEADLINE), sharey="col").T
        for corpus, column in zip(HEADLINE, columns, strict=True):
            column[0].set_title(TITLES[corpus], fontsize=11)
            for axes, (speed, words) in zip(column, _AXES.items(), strict=True):
                axes.set(xscale="log", xlabel=words, ylabel="test micro-F1")
                axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), major_formatter="{x:,g}")
                axes.xaxis.set_minor_formatter(NullFormatter())
                axes.grid(alpha=0.3)
                for (name, title), marker in zip(NAMES.items(), _MARKERS, strict=True):
                    if runs := results.of(corpus, name):
                        colour = _OURS if "options" in runs[0] else _THEIRS
                        point = average(runs, speed), average(runs, "micro_f1")
                        legend[title.replace("`", "")] = axes.scatter(
                            *point, 50, colour, marker=marker
                        )
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=3)
        figure.savefig(png, format="png", dpi=100)
    return png.getvalue()
