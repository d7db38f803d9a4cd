"""Progress and notes. Both go to standard error, and only where the logger asks for them."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

log = logging.getLogger("mltc_tf")


@contextmanager
def shown_progress(shown: bool) -> Iterator[None]:
    before = log.handlers, log.propagate, log.level
    if shown:
        log.handlers, log.propagate = [logging.StreamHandler()], False
        log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.handlers, log.propagate, level = before
        log.setLevel(level)


def progress_bar(description: str, total: int | None, unit: str, **style: Any) -> tqdm:
    on_terminal = sys.stderr.isatty()
    return tqdm(
        desc=description,
        total=total,
        unit=unit,
        leave=False,
        smoothing=0,
        mininterval=0.2 if on_terminal else 30,  # a log file needs few updates
        maxinterval=60,
        delay=0.5 if on_terminal else 30,
        disable=not log.isEnabledFor(logging.INFO),
        **style,
    )
