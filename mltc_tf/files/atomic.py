"""Files and folders that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_DRAFT = ".draft"


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yields a path to write a file or a folder at, which then takes the place of `target`."""
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(_DRAFT, f".{target.name}.", dir=target.parent) as scratch:
        draft = Path(scratch, "new", target.name)
        draft.parent.mkdir()
        yield draft
        for path in [draft, *draft.rglob("*")]:
            _flush(path)
        if draft.is_dir() and target.is_dir():
            _swap_folders(draft, target, aside=Path(scratch, "old"))
        else:
            draft.replace(target)


def remove_drafts(target: Path) -> None:
    """Those that a killed process left. Nothing else may be writing `target`."""
    for scratch in target.parent.glob(f".{target.name}.*{_DRAFT}"):
        if (scratch / "old").exists() and not target.exists():
            (scratch / "old").rename(target)
        shutil.rmtree(scratch)


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _swap_folders(draft: Path, target: Path, aside: Path) -> None:
    """A rename cannot replace a folder that has files, so the old one steps aside first."""
    try:
        target.rename(aside)
        draft.rename(target)
    finally:
        if not target.exists():
            aside.rename(target)
