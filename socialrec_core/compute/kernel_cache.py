"""numba's disk cache of compiled kernels, made optional: it only saves time, so its faults stop nothing."""

from contextlib import suppress
from pickle import UnpicklingError
from typing import Any

from numba.core.caching import FunctionCache

# A full disk or a folder that cannot be written, and a file that an earlier crash cut short.
_FAULTS = (OSError, EOFError, UnpicklingError)


class _OptionalCache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except _FAULTS:
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except _FAULTS:
            # numba writes its index first, and must not be left pointing at the code of an older kernel.
            with suppress(OSError):
                self.flush()


def cache_on_disk(compiled: Any) -> None:
    """Keep a numba function's machine code between processes, where that is possible."""
    # numba raises RuntimeError if no folder is writable. Each process then compiles for itself.
    with suppress(RuntimeError):
        compiled._cache = _OptionalCache(compiled.py_func)
