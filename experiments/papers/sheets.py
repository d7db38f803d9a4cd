"""A finished table or figure, as Markdown, LaTeX and JSON."""

import dataclasses
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mltc_tf.files.atomic import staged
from mltc_tf.files.json_files import write_json

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\^{}",
    "±": r"$\pm$",
    "`": "",
}


@dataclass(frozen=True, kw_only=True)
class Sheet:
    name: str
    title: str
    notes: list[str]
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    values: list[dict[str, Any]] = field(default_factory=list)  # the figures, unrounded
    picture: bytes = b""  # a PNG

    def markdown(self, pictures: str = "") -> str:
        parts = [f"## {self.title}"]
        if self.picture:
            parts.append(f"![{self.title}]({pictures}{self.name}.png)")
        if self.rows:
            cells = [
                [cell.replace("|", r"\|") for cell in row] for row in [self.header, *self.rows]
            ]
            widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
            cells.insert(1, ["-" * width for width in widths])
            parts.append(
                "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
            )
        return "\n\n".join([*parts, *self.notes]) + "\n"

    def latex(self) -> str:
        kind = "figure" if self.picture else "table"
        lines = [rf"\begin{{{kind}}}", r"\centering"]
        if self.picture:
            lines.append(rf"\includegraphics[width=\linewidth]{{{self.name}.png}}")
        if self.rows:
            head, *body = (
                " & ".join(map(_escaped, row)) + r" \\" for row in [self.header, *self.rows]
            )
            columns = "l" + "r" * (len(self.header) - 1)
            lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", head, r"\hline", *body]
            lines += [r"\hline", r"\end{tabular}"]
        caption = _escaped(" ".join([f"{self.title}.", *self.notes]))
        return "\n".join([*lines, rf"\caption{{{caption}}}", rf"\end{{{kind}}}", ""])

    def save(self, folder: Path) -> None:
        files = {"md": self.markdown().encode(), "tex": self.latex().encode(), "png": self.picture}
        for suffix, content in files.items():
            if content:
                with staged(folder / f"{self.name}.{suffix}") as draft:
                    draft.write_bytes(content)
        fields = {k: v for k, v in dataclasses.asdict(self).items() if k != "picture"}
        write_json(folder / f"{self.name}.json", fields)


def _escaped(text: str) -> str:
    return re.sub(r"[\\~^±`&%$#_{}]", lambda found: _LATEX.get(found[0], "\\" + found[0]), text)
