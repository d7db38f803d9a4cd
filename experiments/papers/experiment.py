"""What every declared table, figure and list of claims has."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

from experiments.papers.jobs import Cell, Results
from experiments.papers.methods import WORD2VEC, Method
from experiments.papers.scales import Scale
from experiments.papers.sheets import Sheet


@dataclass(frozen=True, kw_only=True)
class Experiment:
    name: str  # starts with its paper's: magnet-table4
    title: str
    datasets: tuple[str, ...]
    repeated: bool = False  # run with several seeds, which other experiments then share
    note: str = ""

    def methods(self) -> list[Method]:
        raise NotImplementedError

    def sheet(self, results: Results) -> Sheet:
        raise NotImplementedError

    def seeds(self, scale: Scale) -> int:
        return scale.seeds if self.repeated else 1

    def on(self, dataset: str) -> Self:
        return replace(self, datasets=(dataset,)) if dataset else self

    def cell(self, method: Method, dataset: str = "") -> Cell:
        return Cell(self.name.split("-")[0], dataset or self.datasets[0], method)

    def cells(self) -> list[Cell]:
        return [self.cell(method, name) for name in self.datasets for method in self.methods()]

    def _sheet(self, results: Results, notes: Iterable[str] = (), **content: Any) -> Sheet:
        """Under it stands what was run: the scale, and each corpus's split and form of text."""
        lines, trained, own_vectors = [], False, False
        for dataset in self.datasets:
            found = [r for m in self.methods() for r in results.of(self.cell(m, dataset))]
            if found:
                lines.append(_origin(found[0]))
            trained |= any("test" in result for result in found)
            settings = [result["identity"] for result in found]
            own_vectors |= any(
                s.get("embeddings") == WORD2VEC and "vectors" not in s for s in settings
            )
        scale = [results.scale.describe()] * trained
        vectors = ["word2vec was trained on the training rows, not pretrained."] * own_vectors
        about = [" ".join(filter(None, [self.note, *notes])), " ".join(scale + vectors), *lines]
        return Sheet(name=self.name, title=self.title, notes=list(filter(None, about)), **content)


def _origin(result: dict[str, Any]) -> str:
    origin = result["origin"]
    line = f"{origin['title']}. Text: {origin['text_form']}; split: {origin['split']}"
    if "test" in result:
        line += "; {:,} training, {:,} validation and {:,} test rows".format(
            *result["identity"]["rows"]
        )
    return f"{line}." + f" Partial data: {origin['note']}" * origin["partial"]
