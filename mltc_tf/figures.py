"""Label-by-label heat maps."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unicodedata import east_asian_width

import numpy as np
from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

# Matplotlib's own font has no Chinese, Japanese or Korean; these fill in where installed.
_WIDE_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "PingFang SC", "Arial Unicode MS")
_LONGEST_NAME = 28


@contextmanager
def drawing_style() -> Iterator[None]:
    fonts = ["DejaVu Sans", *(f for f in _WIDE_FONTS if f in font_manager.get_font_names())]
    # A label such as "$5-$10" is text, not a formula.
    style = {"text.parse_math": False, "font.family": fonts, "font.size": 8}
    with rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def heat_map_png(matrix: np.ndarray, labels: Sequence[str], title: str) -> bytes:
    names = [x if len(x) <= _LONGEST_NAME else x[: _LONGEST_NAME - 1] + "…" for x in labels]
    side = max(4.0, 0.14 * len(names))  # inches
    letters = max(sum(1 + (east_asian_width(c) in "WF") for c in name) for name in names)
    margin = 0.25 + 0.08 * letters
    limit = float(np.abs(matrix).max()) or 1.0
    png = io.BytesIO()
    with drawing_style():
        # Margins are set here: a tight layout would lay every name out twice more.
        width, height = side + margin + 1.2, side + margin + 0.5
        figure = Figure((width, height))
        axes = figure.add_axes((margin / width, margin / height, side / width, side / height))
        bar = figure.add_axes(((margin + side + 0.2) / width, 0.4, 0.2 / width, 0.45))
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-limit, vmax=limit)
        axes.set_xticks(range(len(names)), names, rotation=90)
        axes.set_yticks(range(len(names)), names)
        axes.set_title(title, fontsize=11, y=1)
        figure.colorbar(image, bar)
        figure.savefig(png, format="png", dpi=100)
    return png.getvalue()
