"""JSON records as rows of text cells: one record a line, or one array of them."""

import io
import json
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.text import ROWS, Block
from socialrec_core.errors import DataError

# The keys of this many records name the columns, and a block holds as many.
_BATCH = 2000

Record = tuple[int, dict[str, Any]]


def cell_text(cell: Any) -> str:
    """Whole numbers get no decimal point, so that an id stored as 7.0 is "7". A list is several tags."""
    if isinstance(cell, str):
        return cell
    if cell is None or isinstance(cell, dict):
        return ""
    if isinstance(cell, list | set):
        return "|".join(map(cell_text, cell))
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def json_table(file: File) -> tuple[list[str], Callable[[], Iterator[Block]], int]:
    """The column names, the rows in blocks, and the number of lines."""
    names = list(dict.fromkeys(*record for _, record in islice(_records(file), _BATCH)))
    limits.within(len(names), limits.MAX_COLUMNS, "columns", file.name, limits.LONG_FORM)

    def blocks() -> Iterator[Block]:
        records = _records(file)
        while batch := list(islice(records, _BATCH)):
            rows = [[cell_text(record.get(name)) for name in names] for _, record in batch]
            yield Block(pa.array(rows, ROWS), np.array([number for number, _ in batch], np.int32))

    return names, blocks, file.survey.lines


def _records(file: File) -> Iterator[Record]:
    with file.open() as raw, io.TextIOWrapper(raw, file.survey.encoding) as stream:
        is_array = stream.read(100).lstrip().startswith("[")
        stream.seek(0)
        if is_array:
            fix = "Save it with one record a line."
            limits.within(file.survey.size, limits.MAX_WORKBOOK_BYTES, "bytes in one array", file.name, fix)
            yield from enumerate(msgspec.convert(json.load(stream), list[dict[str, Any]]), 1)
            return
        for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_LINE + 1), ""), 1):
            limits.within(len(line), limits.MAX_LINE, "characters a line", file.name, "Is it a table?")
            if line.strip():
                yield number, _record(line, f"{file.name}, line {number}")


def _record(line: str, where: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise DataError(f"{where}: this is not one JSON record in curly brackets. Mend or delete the line.")
    return record
