"""Runs two batches at a time. Many ops use one core only, and the second batch fills the rest."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def overlapped(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`. Unlike `Executor.map`, it reads only a little ahead of its results."""
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    with ThreadPoolExecutor(2) as pool:
        running = []
        for item in chain(first, items):
            running.append(pool.submit(function, item))
            if len(running) > 2:
                yield running.pop(0).result()
        yield from (future.result() for future in running)
