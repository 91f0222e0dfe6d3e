"""Matrix products on one thread, because BLAS rounds differently at each thread count."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import scipy.special  # noqa: F401  This loads NumPy's and SciPy's BLAS before the controller looks for them.
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock, _limit, _holders = threading.Lock(), ExitStack(), 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """The setting is the whole process's, so the first thread in sets it and the last out restores it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def serially[T](values: Iterator[T]) -> Iterator[T]:
    """`values`, each computed under `serial_blas`. The limit is lifted between one value and the next."""
    while True:
        with serial_blas():
            value = next(values, None)
        if value is None:
            return
        yield value
