"""Which columns hold the text, the labels and the id. Nothing is guessed where there is doubt."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from mltc_tf.errors import InputError
from mltc_tf.reading import names
from mltc_tf.reading.cells import as_mark, as_text, is_blank
from mltc_tf.reading.grid import Record

_SAMPLED_CELLS = 8192
_key = lru_cache(maxsize=1 << 14)(names.key)


def keyed(record: Record) -> Record:
    place, cells = record
    return place, {_key(name): value for name, value in cells.items()}


class Columns:
    """Works on column keys; `spelling` has each key as the file first writes it.

    `values` has a column's filled cells, or an even sample of them where there are many.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.spelling: dict[str, str] = {}
        self.values: dict[str, list[Any]] = {}
        self._filled: Counter[str] = Counter()

    def noted(self, record: Record) -> Record:
        """Learns from a record, and returns it under its columns' keys."""
        for name, value in record[1].items():
            key = _key(name)
            self.spelling.setdefault(key, name.strip())
            sample = self.values.setdefault(key, [])
            if not is_blank(value):
                # Each time that the sample fills up, it and the rate of sampling are halved.
                count = self._filled[key]
                if count % (1 << (count // _SAMPLED_CELLS).bit_length()) == 0:
                    if len(sample) == _SAMPLED_CELLS:
                        del sample[1::2]
                    sample.append(value)
                self._filled[key] = count + 1
        return keyed(record)

    @property
    def id(self) -> str | None:
        leading = [key for key in list(self.values)[:1] if key.endswith("_id")]
        return next((key for key in (*names.ID, *leading) if key in self.values), None)

    def named(self, flag: str, known: Sequence[str], option: str) -> list[str]:
        """The columns that a flag names; else the `known` ones, if all of them are here."""
        given = [flag] if names.key(flag) in self.values else names.split_names(flag)
        if missing := [name for name in given if names.key(name) not in self.values]:
            raise InputError(
                f"{self.path} has no column {missing[0]!r}. "
                f"For --{option}, choose from: {self._listed(self.values)}."
            )
        usable = known if all(names.key(name) in self.values for name in known) else []
        return [names.key(name) for name in given or usable]

    def text(self, taken: Sequence[str]) -> list[str]:
        if "text" in self.values:
            return ["text"]
        free = [key for key in self._free(taken) if key not in names.LABELS]
        prose = [key for key in free if self._is_prose(key)]
        by_name = [key for key in free if key in names.TEXT and not self._mostly_marks(key)]
        candidates = list(dict.fromkeys(by_name + prose)) or free
        if len(candidates) != 1:
            self._refuse(
                "the text", "text_column", candidates, " Several can be joined with commas."
            )
        return candidates

    def labels(self, taken: Sequence[str]) -> list[str]:
        free = [key for key in self._free(taken) if self.values[key] or key in names.LABELS]
        marks = [key for key in free if self._mostly_marks(key)]
        by_name = [
            key for key in free if key in names.LABELS and (key not in marks or not marks[1:])
        ]
        numbered = [key for key in free if key.rstrip("0123456789_") in names.LABELS]
        if "labels" in free:
            return ["labels"]
        if (
            len(numbered) > 1 and not by_name and not set(marks) - set(numbered)
        ):  # label 1, label 2, ...
            return numbered
        if len(marks) > 1 and not by_name:
            return marks
        if len(by_name) == 1 and len(marks) < 2:
            return by_name
        candidates = by_name + marks if by_name else [k for k in free if self._repeats(k)] or free
        if len(candidates) != 1:
            self._refuse("the labels", "label_columns", candidates, "")
        return candidates

    def mark_columns(self, keys: Sequence[str]) -> list[str]:
        """Those of the label columns that are named after a label, and say whether it applies."""
        if len(keys) == 1:
            return [key for key in keys if self._mostly_marks(key) and key not in names.LABELS]
        return [
            key
            for key in keys
            if self._mostly_marks(key)
            or (self._numeric(key) and key.rstrip("0123456789_") not in names.LABELS)
        ]

    def _numeric(self, key: str) -> bool:
        values = self.values[key]
        return bool(values) and all(re.fullmatch(r"-?[\d.]+", as_text(v).strip()) for v in values)

    def _mostly_marks(self, key: str) -> bool:
        """Mostly is enough: a typo among 0s and 1s is then reported, not the column dropped."""
        values = self.values[key]
        marks = sum(as_mark(value) is not None for value in values)
        others = {as_text(value) for value in values if as_mark(value) is None}
        return marks > 0.8 * len(values) and len(others) <= 3

    def _free(self, taken: Sequence[str]) -> list[str]:
        from_label_studio = "annotator" in self.values
        used = {*taken, self.id, *names.INDEX, *(names.BOOKKEEPING if from_label_studio else ())}
        return [key for key in self.values if key not in used and not key.startswith("_")]

    def _is_prose(self, key: str) -> bool:
        texts = [value for value in self.values[key] if isinstance(value, str)]
        # Scripts without spaces take three bytes a character.
        wordy = sum(
            text.count(" ") > 2 or len(text.encode(errors="replace")) > len(text) + 16
            for text in texts
        )
        return wordy > len(self.values[key]) / 3 and len(set(texts)) > len(texts) / 2

    def _repeats(self, key: str) -> bool:
        cells = [as_text(value).replace("|", ",").replace(";", ",") for value in self.values[key]]
        parts = [part.strip("[]'\" ") for cell in cells for part in cell.split(",")]
        return len(set(parts)) <= len(parts) / 2

    def _listed(self, keys: Iterable[str]) -> str:
        return ", ".join(repr(self.spelling[key]) for key in keys)

    def _refuse(self, what: str, option: str, candidates: list[str], advice: str) -> None:
        if not candidates:
            raise InputError(
                f"{self.path} has no column left for {what}; its columns are "
                f"{self._listed(self.values)}. Add one, or name it with --{option}."
            )
        example = shlex.quote(self.spelling[candidates[0]])
        raise InputError(
            f"{self.path}: {what} could be in {self._listed(candidates)}. "
            f"Choose, as in --{option}={example}.{advice}"
        )
