"""Finds a benchmark's files in its folder, after downloading them if need be."""

from pathlib import Path
from typing import NamedTuple

from mltc_tf.corpus.card_schema import Card, Form
from mltc_tf.corpus.download import download, is_unfinished
from mltc_tf.errors import DataUnavailable

_PACKED = ("", ".zip", ".gz", ".bz2")  # an unpacked file is preferred to its archive


class Copy(NamedTuple):
    form: Form
    paths: list[Path]


def find_copy(card: Card, folder: Path) -> Copy | None:
    awaited = {folder / d.file for d in card.downloads} if is_unfinished(card, folder) else set()
    for form in card.forms:
        paths = _files_of(form, folder)
        if paths and awaited.isdisjoint(paths):
            return Copy(form, paths)
    return None


def obtain_copy(card: Card, folder: Path) -> Copy:
    copy = find_copy(card, folder)
    if copy is None and card.downloads:
        download(card, folder)
        copy = find_copy(card, folder)
    if copy is None:
        raise DataUnavailable(
            f"{card.title} is not in {folder}, and cannot be downloaded. {card.obtain} Put "
            f"{' and '.join(card.forms[0].files)} in {folder}, or point --data_dir at a folder "
            f"that holds {card.folder}/."
        )
    return copy


def _files_of(form: Form, folder: Path) -> list[Path]:
    found: dict[Path, Path] = {}
    for pattern in form.files:
        for depth in range(form.depth + 1):
            for suffix in _PACKED:
                for path in sorted(folder.glob("*/" * depth + pattern + suffix)):
                    if not any(part.startswith(".") for part in path.relative_to(folder).parts):
                        found.setdefault(path.with_name(path.name.removesuffix(suffix)), path)
    return list(found.values())
