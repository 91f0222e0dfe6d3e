"""How much input is accepted. Each limit is checked before the memory is spent."""

from socialrec_core.errors import DataError

MAX_ROWS = 40_000_000
MAX_BYTES = 2_000_000_000
MAX_TABLES = 200
MAX_COLUMNS = 2000
MAX_LINE = 1_000_000
# A workbook is held in memory whole, at many times its size.
MAX_WORKBOOK_BYTES = 300_000_000
MAX_WORKBOOK_CELLS = 10_000_000
MAX_MATLAB_CELLS = MAX_BYTES // 8

LONG_FORM = "A table needs one row for each rating, visit or link."


def within(amount: int, limit: int, unit: str, name: str, fix: str = "Load a part of the data.") -> None:
    if amount > limit:
        raise DataError(f"{name} is too large: the limit is {limit:,} {unit}. {fix}")


def within_size(rows: int, size: int, name: str) -> None:
    within(size, MAX_BYTES, "bytes, unpacked", name)
    within(rows, MAX_ROWS, "rows", name)
