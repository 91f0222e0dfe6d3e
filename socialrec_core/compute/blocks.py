"""NumPy work on tall arrays, in blocks of rows that fit a processor's cache and that threads share."""

from collections.abc import Callable

from socialrec_core.compute.threads import over_rows

_BLOCK = 2048


def over_blocks(function: Callable[[slice], object], rows: int, cost: float) -> None:
    """Each row takes `cost` steps. The blocks are fixed, so rounding does not depend on the thread count."""

    def run(start: int, stop: int) -> None:
        for first in range(start * _BLOCK, stop * _BLOCK, _BLOCK):
            function(slice(first, first + _BLOCK))

    over_rows(run, -(-rows // _BLOCK), cost=_BLOCK * cost)
