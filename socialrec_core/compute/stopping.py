"""The one way to stop work that is under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_requests: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("requests", default=())


class Stopped(BaseException):
    """Work was stopped on request. Like KeyboardInterrupt, it passes through ``except Exception``."""


@contextmanager
def stop_when(asked: Callable[[], object]) -> Iterator[None]:
    """Inside the block, this thread raises `Stopped` at its next `checkpoint` once `asked` returns true."""
    token = _requests.set((*_requests.get(), asked))
    try:
        yield
    finally:
        _requests.reset(token)


def checkpoint() -> None:
    """A place where work may stop. Every loop over rows has one, so only other long loops need their own."""
    if any(asked() for asked in _requests.get()):
        raise Stopped
