"""Files about the labels themselves: their names, and their descriptions."""

from pathlib import Path
from typing import Any

from mltc_tf.errors import InputError
from mltc_tf.reading.cells import as_text, clean_label, label_key
from mltc_tf.reading.formats import read_records
from mltc_tf.reading.names import key
from mltc_tf.reading.options import TextOptions


def read_label_names(name: str) -> list[str]:
    """Line 1 names label 0."""
    if not name:
        return []
    lines = Path(name).read_text("utf-8-sig", errors="replace").strip().splitlines()
    labels = [clean_label(line) for line in lines]
    if not all(labels) or len(set(labels)) < len(labels) or "\ufffd" in "".join(labels):
        raise InputError(f"{name} must have one different label on each line, in UTF-8.")
    return labels


def read_descriptions(name: str, labels: list[str]) -> dict[str, str]:
    """A table with the columns label and description, or one JSON object from label to words."""
    if not name:
        return {}
    pairs: list[tuple[Any, Any]] = []
    for _, record in read_records(Path(name), TextOptions(), ()):
        cells = {key(column): value for column, value in record.items()}
        is_row = {"label", "description"} <= cells.keys()
        pairs += [(cells["label"], cells["description"])] if is_row else record.items()
    given = {label_key(clean_label(label)): as_text(words) for label, words in pairs}
    found = {label: given[label_key(label)] for label in labels if label_key(label) in given}
    if not found:
        raise InputError(
            f"{name} describes none of the labels. Give it the columns label and description."
        )
    return found
