"""Read a table's chosen columns in full: ids and names as clean text, the rest as numbers."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec_core.data.checks import refuse_rows
from socialrec_core.data.reading import limits
from socialrec_core.data.reading.outline import Outline
from socialrec_core.data.reading.plan import Reading
from socialrec_core.data.reading.text import Block
from socialrec_core.data.reading.vocabulary import NUMERIC_FIELDS
from socialrec_core.errors import DataError

_MISSING = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none", r"\n"]
_WORDS = {"true": "1", "false": "0", "trust": "1", "distrust": "-1"}
_NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?"
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum", "count", "average", "avg", "mean")


def read_frame(reading: Reading, advance: Callable[[int], None]) -> pd.DataFrame:
    """A column for each field, indexed by line or row number. `advance` is told of each block's rows."""
    table, shape = reading.table, reading.outline
    assert shape is not None
    chunks: dict[str, list[pa.Array]] = {field: [] for field in reading.columns}
    numbers, size = [], 0
    for block in table.blocks(shape.separator, reading.entry.encoding):
        advance(len(block.rows))
        block = _data_rows(block, shape, f"{table.name}, {table.unit}")
        numbers.append(block.numbers)
        for field, column in reading.columns.items():
            cells = _column(block.rows, column)
            size += cells.nbytes
            numeric = field in (*NUMERIC_FIELDS, "time") and reading.entry.decimal != ","
            chunks[field].append(_plain_numbers(cells, whole=field == "visits") if numeric else cells)
        # Text inside Parquet lists is not measured beforehand.
        limits.within_size(0, size, table.name)
    columns = {field: _joined(chunks.pop(field)) for field in reading.columns}
    frame = pd.DataFrame(columns, pd.Index(np.concatenate(numbers)), copy=False)
    frame.attrs.update(file=table.name, unit=table.unit)
    # Arrow would keep the raw text's memory, which building the matrices needs next.
    pa.default_memory_pool().release_unused()
    _refuse_totals(frame)
    for field in NUMERIC_FIELDS:
        if field in frame and frame[field].dtype == "category":
            frame[field] = _numbers(frame, field, reading.entry.decimal)
    if "time" in frame and frame["time"].dtype == "category":
        moments = pd.to_datetime(frame["time"].cat.categories, errors="coerce", utc=True, format="ISO8601")
        seconds = (moments - pd.Timestamp(0, tz="UTC")).total_seconds()
        frame["time"] = np.append(seconds, np.nan)[frame["time"].cat.codes]
    return frame


def _column(rows: pa.ListArray, column: int) -> pa.Array:
    """One cell of each row; null where a row is too short."""
    offsets = rows.offsets.to_numpy()
    positions = offsets[:-1] + column
    return rows.values.take(pa.array(positions, mask=positions >= offsets[1:]))


def _filled(rows: pa.ListArray) -> np.ndarray:
    return pc.binary_length(pc.utf8_trim_whitespace(pc.binary_join(rows, ""))).to_numpy() > 0


def _data_rows(block: Block, shape: Outline, where: str) -> Block:
    """Without what stands above the table, empty rows, and the header where joined files repeat it."""
    rows = block.rows
    keep = (block.numbers >= shape.start) & _filled(rows)
    if shape.header:
        keep &= ~_all_equal(rows, enumerate(shape.header))
    lengths = pc.list_value_length(rows).to_numpy()
    long = np.flatnonzero(keep & (lengths > shape.width))
    if len(long) and len(long := long[_filled(pc.list_slice(rows.take(long), shape.width))]):
        raise DataError(
            f"{where} {block.numbers[long[0]]}: {lengths[long[0]]} cells where the table has {shape.width}. "
            "Put quotes around a cell that holds the separator."
        )
    return block if keep.all() else Block(rows.filter(keep), block.numbers[keep])


def _all_equal(rows: pa.ListArray, cells: Iterable[tuple[int, str]]) -> np.ndarray:
    equal = np.ones(len(rows), bool)
    for column, text in cells:
        if equal.any():
            same = pc.equal(pc.utf8_trim(_column(rows, column), " \ufeff"), text)
            equal &= same.fill_null(False).to_numpy(zero_copy_only=False)
    return equal


def _plain_numbers(cells: pa.Array, whole: bool) -> pa.Array:
    """Numbers if every cell is plainly one, else the text, for `_numbers` to read or refuse."""
    try:
        numbers = cells.cast(pa.float64())
    except pa.ArrowInvalid:
        return cells
    plain = pc.ascii_is_decimal(cells) if whole else pc.is_finite(numbers)
    return numbers if pc.all(plain, min_count=0).as_py() else cells


def _joined(chunks: list[pa.Array]) -> np.ndarray | pd.Categorical:
    if all(chunk.type == pa.float64() for chunk in chunks):
        return pa.chunked_array(chunks).to_numpy()
    chunks[:] = (chunk.cast(pa.string()) for chunk in chunks)
    return _categories(chunks)


def _categories(chunks: list[pa.Array]) -> pd.Categorical:
    """Each distinct cell is cleaned once: trimmed, and with its accents composed. Empty is missing."""
    encoded = pa.chunked_array(chunks, pa.string()).dictionary_encode().combine_chunks()
    chunks.clear()
    text = pd.Series(pc.utf8_trim_whitespace(pc.utf8_trim(encoded.dictionary, "\0\ufeff")), dtype="str")
    accented = ~text.str.isascii()
    text[accented] = text[accented].str.normalize("NFC").str.replace("\xa0", " ")
    codes, labels = pd.factorize(text.where(text != ""))
    codes = np.append(codes, -1).astype(np.int32)[encoded.indices.fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, labels, validate=False)


def _refuse_totals(frame: pd.DataFrame) -> None:
    for field in {"user", "item"} & set(frame) if len(frame) > 2 else ():
        last = frame[field].iloc[-1]
        if str(last).lower().rstrip(":") in _TOTALS and (frame[field] == last).sum() == 1:
            others = frame.iloc[-1].drop(field).dropna().astype("str")
            if others.str.fullmatch(r"[-0-9.,]+( \w+)?").all():
                refuse_rows(frame[-1:], np.ones(1), field, "{} starts a row of totals. Delete the row.")


def _numbers(frame: pd.DataFrame, field: str, decimal: str | None) -> np.ndarray:
    codes = frame[field].cat.codes.to_numpy()

    def refuse(bad: pd.Series, problem: str) -> None:
        if bad.any():
            refuse_rows(frame, np.append(bad, False)[codes], field, problem)

    text = pd.Series(frame[field].cat.categories, dtype="str").str.lower()
    unusual = ~text.str.isascii()
    text[unusual] = text[unusual].str.normalize("NFKC").str.replace("−", "-")
    text = text.replace(_WORDS).mask(text.isin(_MISSING))
    if decimal is None:
        decimal = "," if text.str.fullmatch(r"[-+]?[0-9.]*,[0-9]+").any() else "."
        marked = text.str.contains(r"[.,]")
        grouped = text.str.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}(\{decimal}[0-9]{{3}})+")
        doubtful = field == "visits" or (decimal == "," and field not in ("latitude", "longitude"))
        if doubtful and grouped[marked].all():
            refuse(
                grouped,
                "{} may have a decimal mark or a thousands separator. Remove the separators, or set the "
                'decimal mark on the Data page or in dataset.toml: decimal = "." or ",".',
            )
    thousands = "." if decimal == "," else ","
    grouped = text.str.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}([{thousands} '][0-9]{{3}})+(\{decimal}[0-9]*)?")
    if field not in ("latitude", "longitude"):
        text[grouped] = text[grouped].str.replace(f"[{thousands} ']", "", regex=True)
    text = text.str.replace(decimal, ".")
    noun = "count" if field == "visits" else field
    refuse(
        text.notna() & ~text.str.fullmatch(_NUMBER),
        f"the {noun} {{}} is not a number. Mend or delete the row.",
    )
    values = pa.array(text.str.removeprefix("+")).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.append(values, np.nan)[codes]
