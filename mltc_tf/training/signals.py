"""Lets a step finish and be saved before Ctrl-C or SIGTERM takes effect."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def deferred_signals(enabled: bool) -> Iterator[list[int]]:
    """Yields a list to which a signal is added. It acts on leaving, or at once if repeated."""
    caught: list[int] = []
    usable = enabled and threading.current_thread() is threading.main_thread()
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM) if usable}

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def note(number: int, frame: Any) -> None:
        caught.append(number)
        restore()

    for number, handler in handlers.items():
        if handler != signal.SIG_IGN:
            signal.signal(number, note)
    try:
        yield caught
    finally:
        restore()
    if caught:
        signal.raise_signal(caught[0])
