"""What a tab owns beyond its address: uploads and runs. They outlast a reload and a lost connection.

The browser keeps a random token for each tab, and the token finds the shelf. It is never in the address.
"""

import time
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from socialrec_core.compute.cache import size_in_bytes
from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import DataError
from socialrec_core.history.store import MemoryStore

HOURS_KEPT = 12
MOST_BYTES = 2 * 2**30
"""The most that one tab's datasets may fill, and the most that all idle tabs' shelves may fill together."""
# A shelf that was used more recently than this is not weighed, because it is still changing.
_IDLE_SECONDS = 60


@dataclass(eq=False)
class Shelf:
    datasets: dict[str, Dataset] = field(default_factory=dict)
    runs: MemoryStore = field(default_factory=MemoryStore)
    kept: dict[type, Any] = field(default_factory=dict)
    last_used: float = 0
    weight: int | None = None
    """Its size in bytes, once it is idle."""

    def keep[T](self, kind: type[T]) -> T:
        """This tab's one instance of `kind`, which is made without arguments on first use."""
        return self.kept[kind] if kind in self.kept else self.kept.setdefault(kind, kind())

    def add(self, data: Dataset, taken: list[str]) -> str:
        """Keep `data` under a name that is not `taken`, and return that. Nothing is replaced or dropped."""
        names = (data.name if number == 1 else f"{data.name} ({number})" for number in count(1))
        for name in names:
            if name in self.datasets and self.datasets[name].fingerprint == data.fingerprint:
                return name
            if name not in taken:
                break
        if self.datasets and size_in_bytes([*self.datasets.values(), data]) > MOST_BYTES:
            raise DataError(
                f"This tab's own datasets would fill more than {MOST_BYTES >> 30} GB. "
                "Choose one in the sidebar and remove it, then load this one again."
            )
        self.datasets[name] = data if name == data.name else replace(data, name=name)
        return name


_shelves: dict[str, Shelf] = {}


def claim(token: str) -> Shelf:
    """The shelf that belongs to this token, or a new one."""
    _drop_forgotten()
    return _shelves.get(token) or Shelf()


def touch(token: str, shelf: Shelf) -> None:
    """Note that the shelf is in use. An open tab holds its own, so this also undoes a drop."""
    shelf.last_used, shelf.weight = time.time(), None
    _shelves[token] = shelf


def _drop_forgotten() -> None:
    """Keep the most recently used of the idle shelves, as far as time and memory allow."""
    now, total = time.time(), 0
    for token, shelf in sorted(_shelves.copy().items(), key=lambda pair: -pair[1].last_used):
        if (idle := now - shelf.last_used) < _IDLE_SECONDS:
            continue
        shelf.weight = weight = shelf.weight or size_in_bytes(shelf)
        if idle > HOURS_KEPT * 3600 or total + weight > MOST_BYTES:
            _shelves.pop(token, None)
        else:
            total += weight
