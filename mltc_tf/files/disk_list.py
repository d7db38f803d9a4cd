"""Sequences that take little memory however long they are."""

import os
import pickle
import tempfile
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from mltc_tf.errors import InputError

Item = TypeVar("Item")


class View(Sequence[Item]):
    """`get(key)` for each of `keys`, worked out when it is asked for. A slice is a list."""

    def __init__(self, get: Callable[[Any], Item], keys: Any) -> None:
        self.get, self.keys = get, keys

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(self.get, self.keys[index]))
        return self.get(self.keys[index])

    def __iter__(self) -> Iterator[Item]:
        return map(self.get, self.keys)


def on_disk(items: Iterable[Item]) -> Sequence[Item]:
    """Keeps them in a private file without a name, which not even a killed process leaves."""
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (closed with the sequence)
    ends = array("q", [0])

    def read(index: int) -> Item:
        return pickle.loads(os.pread(file.fileno(), ends[index + 1] - ends[index], ends[index]))

    weakref.finalize(read, file.close)
    for records in chunks(map(pickle.dumps, items), 1 << 20, len):
        for record in records:
            ends.append(ends[-1] + len(record))
        unwritten = b"".join(records)
        try:
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
        except OSError as error:
            raise InputError(
                f"A working file in {tempfile.gettempdir()} cannot be written ({error.strerror}). "
                "Free some space there, or set TMPDIR to another folder."
            ) from None
    return View(read, range(len(ends) - 1))


def chunks(
    items: Iterable[Item], size: int, weight: Callable[[Item], int] = lambda _: 1
) -> Iterator[list[Item]]:
    """A chunk ends as soon as its items weigh `size`."""
    chunk, load = [], 0
    for item in items:
        chunk.append(item)
        if (load := load + weight(item)) >= size:
            yield chunk
            chunk, load = [], 0
    if chunk:
        yield chunk
