"""What one cell means: a text, a yes or no, or some labels."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

_MARKS = {
    **dict.fromkeys(("1", "true", "yes", "y", "x", "✓", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("0", "false", "no", "n", "falsch", "faux", "falso"), False),
}
_ZERO_DECIMALS = re.compile(r"(?<=^[01])([.,]0+)?(e[+-]?0+)?$")
_DOCCANO_SEPARATOR = re.compile(r"(?<=\w)#(?=\w)")  # but not the # of "C#" or "#tag"
_SEPARATORS = [*map(re.compile, (r"\|", ";", "\n", ",")), _DOCCANO_SEPARATOR]
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


def as_text(value: Any) -> str:
    if value is None or value != value:  # NaN is how pandas writes a blank
        return ""
    if isinstance(value, bytes):  # older Parquet writers do not mark their strings as text
        return value.decode(errors="replace")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def is_blank(value: Any) -> bool:
    return not as_text(value).strip()


def as_mark(value: Any) -> bool | None:
    """True or False as a spreadsheet user would mean the cell, or None if it is neither."""
    word = as_text(value).strip().casefold()
    return _MARKS[word] if word in _MARKS else _MARKS.get(_ZERO_DECIMALS.sub("", label_key(word)))


def clean_label(value: Any) -> str:
    return unicodedata.normalize("NFC", " ".join(as_text(value).split()))


def label_key(label: str) -> str:
    """What is left of a label without letter case, character width and a closing full stop."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


class LabelSplitter:
    """Splits each cell at the first of | ; line break , # that it has.

    A name such as "Law, Crime" stays whole in a cell of its own if it stands whole in another cell,
    or if it is among the `known` ones.
    """

    def __init__(self, separator: str, known: Iterable[str]) -> None:
        self.separators = [re.compile(re.escape(separator))] if separator else _SEPARATORS
        self.whole = frozenset(known)
        self._split_text = lru_cache(maxsize=1 << 16)(self._split)

    def keep_whole(self, labels: Iterable[str]) -> None:
        self.whole = self.whole.union(labels)
        self._split_text.cache_clear()

    def __call__(self, cell: Any) -> tuple[str, ...]:
        """Raises ValueError where the cell holds something else than labels."""
        if isinstance(cell, dict):  # Label Studio's short form, or spaCy's label -> 0 or 1
            marks = {name: as_mark(mark) for name, mark in cell.items()}
            if "choices" not in cell and None in marks.values():
                raise ValueError(cell)
            return self(cell.get("choices", [name for name, mark in marks.items() if mark]))
        if isinstance(cell, list | tuple | set):
            if any(isinstance(item, list | tuple | dict) for item in cell):
                raise ValueError(cell)
            return tuple(filter(None, map(clean_label, cell)))
        return self._split_text(as_text(cell).strip())

    def _split(self, text: str) -> tuple[str, ...]:
        if clean_label(text) in self.whole:
            return (clean_label(text),)
        if text[:1] + text[-1:] in ("[]", "{}") or (text[:2] in ("('", '("') and text[-1] == ")"):
            if (literal := _literal(text)) is not None:
                return self(literal)
            text = text[1:-1]  # as people type it: [billing, refund]
        separator = next((s for s in self.separators if s.search(text)), None)
        return self(separator.split(text) if separator else [text])


def _literal(text: str) -> Any:
    """A list as JSON, Python or NumPy prints it. Nothing is executed."""
    if text[0] == "[" and not _QUOTED.sub("", text[1:-1]).strip():  # NumPy leaves out the commas
        text = f"[{', '.join(_QUOTED.findall(text))}]"
    if re.fullmatch(r"\[[\d\s]+\]", text):
        return text[1:-1].split()
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                return parse(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            continue
    return None
