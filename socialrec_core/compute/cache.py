"""One cache, bounded in bytes, for work that a slider does not touch: splits, similarities, communities."""

import inspect
import sys
import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any

import cachetools
import numpy as np
import pandas as pd

from socialrec_core.compute.stopping import checkpoint

CACHE_BYTES = 768 * 2**20
# Charged to every entry, so that many tiny ones are bounded too.
_ENTRY_BYTES = 64 * 2**10


def size_in_bytes(value: Any, seen: set[int] | None = None) -> int:
    """Memory held by the arrays and tables that `value` reaches."""
    seen = set() if seen is None else seen
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray | pd.Index | pd.Series):
        return value.nbytes
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if isinstance(value, dict):
        value = list(value.values())
    elif hasattr(value, "__dict__") and not callable(value):
        value = list(vars(value).values())
    if isinstance(value, list | tuple):
        return sum(size_in_bytes(part, seen) for part in value)
    return sys.getsizeof(value)


_cache: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
    CACHE_BYTES, lambda value: _ENTRY_BYTES + size_in_bytes(value)
)
_ready = threading.Condition()


def cached[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Remember a pure function's results. Callers share them, so nobody may change one.

    Arguments are hashable, or have a ``fingerprint`` of their content as a dataset does.
    Threads that ask for the same result wait for the first instead of repeating it.
    """
    signature = inspect.signature(function)

    def key(*args: Any, **kwargs: Any) -> Hashable:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        return (function, *(getattr(value, "fingerprint", value) for value in call.arguments.values()))

    remembered = cachetools.cached(_cache, key=key, condition=_ready)(function)

    @wraps(function)
    def stoppable(*args: P.args, **kwargs: P.kwargs) -> T:
        # What is worth caching takes long, so work may stop on either side of it. The result is kept.
        checkpoint()
        result = remembered(*args, **kwargs)
        checkpoint()
        return result

    return stoppable


def clear_cache() -> None:
    """Empty the cache, as a benchmark does before a cold run."""
    with _ready:
        _cache.clear()
