"""Read a table's chosen columns in full: ids and names as clean text, the rest as numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from socialrec_core.data.checks import refuse_rows, row_problem
from socialrec_core.data.reading import limits
from socialrec_core.data.reading.layouts import Batch, from_grid, from_lists
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.outline import Outline
from socialrec_core.data.reading.plan import Reading
from socialrec_core.data.reading.questions import Question, answer
from socialrec_core.data.reading.tables import Table, as_text
from socialrec_core.data.reading.text import Block
from socialrec_core.data.reading.times import plain_times, seconds
from socialrec_core.data.reading.vocabulary import NUMERIC_FIELDS
from socialrec_core.errors import DataError

_MISSING = ["", "-", "na", "n/a", "#n/a", "nan", "null", "none", r"\n"]
_WORDS = (
    dict.fromkeys(("true", "yes", "up", "like", "trust", "👍"), "1")
    | dict.fromkeys(("false", "no", "down", "dislike", "👎"), "0")
    | {"distrust": "-1"}
)
_NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?"
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum", "count", "average", "avg", "mean")


def read_frame(reading: Reading, advance: Callable[[int], None]) -> pd.DataFrame:
    """A column for each field, indexed by line or row number. `advance` is told of each block's rows."""
    table, entry = reading.table, reading.entry
    chunks: dict[str, list[pa.Array]] = defaultdict(list)
    numbers, size, count = [], 0, 0
    for rows, fields in _batches(reading, advance):
        numbers.append(rows)
        for field, cells in fields.items():
            size += cells.nbytes
            chunks[field].append(_typed(cells, field, entry.decimal))
        # Neither the text inside Parquet lists nor the cells of grids and item lists are counted beforehand.
        limits.within_size(count := count + len(rows), size, table.name)
    index = pd.Index(np.concatenate(numbers))
    columns = {field: _joined(chunks.pop(field)) for field in list(chunks)}
    frame = pd.DataFrame(columns, index if table.labels is None else table.labels[index - 1], copy=False)
    frame.attrs.update(file=table.name, unit=table.unit)
    # Arrow would keep the raw text's memory, which building the matrices needs next.
    pa.default_memory_pool().release_unused()
    _refuse_totals(frame, is_grid=entry.layout == "grid")
    if words := [value for value in entry.unrated if isinstance(value, str)]:
        frame = _without_words(frame, words)
    for field in NUMERIC_FIELDS:
        if field in frame and frame[field].dtype == "category":
            frame[field] = _numbers(frame, field, entry)
    if "time" in frame:
        frame["time"] = seconds(frame, entry, _MISSING)
    return frame


def data_blocks(
    table: Table, shape: Outline, entry: Entry, advance: Callable[[int], None]
) -> Iterator[Block]:
    for block in table.blocks(shape.separator, entry.encoding):
        advance(len(block.rows))
        yield _data_rows(block, shape, f"{table.name}, {table.unit}", ragged=entry.layout == "lists")


def _batches(reading: Reading, advance: Callable[[int], None]) -> Iterator[Batch]:
    table, shape, columns = reading.table, reading.outline, reading.columns
    assert shape is not None
    blocks = data_blocks(table, shape, reading.entry, advance)
    if reading.entry.layout == "lists":
        yield from from_lists(blocks)
    elif reading.entry.layout == "grid":
        yield from from_grid(blocks, shape, columns, _MISSING)
    elif table.columns is None:
        for block in blocks:
            yield block.numbers, {field: column_of(block.rows, column) for field, column in columns.items()}
    else:
        first = 1
        for arrays in table.columns(list(columns.values())):
            advance(height := len(arrays[0]))
            filled = np.any([_is_filled(cells) for cells in arrays], axis=0)
            arrays = arrays if filled.all() else [cells.filter(filled) for cells in arrays]
            yield np.flatnonzero(filled).astype(np.int32) + first, dict(zip(columns, arrays, strict=True))
            first += height


def _is_filled(cells: pa.Array) -> np.ndarray:
    is_text = pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)
    empty = pc.equal(cells, "").fill_null(True) if is_text else cells.is_null(nan_is_null=True)
    return ~empty.to_numpy(zero_copy_only=False)


def _typed(cells: pa.Array, field: str, decimal: str | None) -> pa.Array:
    """Numbers where the field wants them and the cells plainly are, and text otherwise."""
    if field in (*NUMERIC_FIELDS, "time") and (pa.types.is_integer(cells.type) or cells.type == pa.float64()):
        return cells.cast(pa.float64(), safe=False)
    if field == "time":
        return plain_times(cells if pa.types.is_timestamp(cells.type) else as_text(cells))
    cells = cells if cells.type == pa.string() else as_text(cells)
    return (
        _plain_numbers(cells, whole=field == "visits")
        if field in NUMERIC_FIELDS and decimal != ","
        else cells
    )


def _without_words(frame: pd.DataFrame, words: list[str]) -> pd.DataFrame:
    if "rating" not in frame or frame["rating"].dtype != "category":
        return frame
    frame = frame[~frame["rating"].isin(words)]
    return frame.assign(rating=frame["rating"].cat.remove_unused_categories())


def column_of(rows: pa.ListArray, column: int) -> pa.Array:
    """One cell of each row; null where a row is too short."""
    offsets = rows.offsets.to_numpy()
    positions = offsets[:-1] + column
    return rows.values.take(pa.array(positions, mask=positions >= offsets[1:]))


def _filled(rows: pa.ListArray) -> np.ndarray:
    return pc.binary_length(pc.utf8_trim_whitespace(pc.binary_join(rows, ""))).to_numpy() > 0


def _data_rows(block: Block, shape: Outline, where: str, ragged: bool) -> Block:
    """Without what stands above the table, empty rows, and the header where joined files repeat it."""
    rows = block.rows
    keep = (block.numbers >= shape.start) & _filled(rows)
    if shape.header and not shape.published:
        keep &= ~_all_equal(rows, enumerate(shape.header))
    lengths = pc.list_value_length(rows).to_numpy()
    long = np.flatnonzero(keep & (lengths > shape.width) & (not ragged))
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
            same = pc.equal(pc.utf8_trim(column_of(rows, column), " \ufeff"), text)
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
    return categories(chunks)


def categories(chunks: list[pa.Array]) -> pd.Categorical:
    """Each distinct cell is cleaned once: trimmed, and with its accents composed. Empty is missing."""
    encoded = pa.chunked_array(chunks, pa.string()).dictionary_encode().combine_chunks()
    chunks.clear()
    text = pd.Series(pc.utf8_trim_whitespace(pc.utf8_trim(encoded.dictionary, "\0\ufeff")), dtype="str")
    accented = ~text.str.isascii()
    text[accented] = text[accented].str.normalize("NFC").str.replace("\xa0", " ")
    codes, labels = pd.factorize(text.where(text != ""))
    codes = np.append(codes, -1).astype(np.int32)[encoded.indices.fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, labels, validate=False)


def _refuse_totals(frame: pd.DataFrame, is_grid: bool) -> None:
    if is_grid and len(frame):
        for field in ("user", "item"):
            if str(frame[field].iloc[-1]).lower().rstrip(":") in _TOTALS:
                refuse_rows(frame[-1:], np.ones(1), field, "{} starts a row of totals. Delete the row.")
    for field in {"user", "item"} & set(frame) if len(frame) > 2 else ():
        last = frame[field].iloc[-1]
        if str(last).lower().rstrip(":") in _TOTALS and (frame[field] == last).sum() == 1:
            others = frame.iloc[-1].drop(field).dropna().astype("str")
            if others.str.fullmatch(r"[-0-9.,]+( \w+)?").all():
                refuse_rows(frame[-1:], np.ones(1), field, "{} starts a row of totals. Delete the row.")


def _numbers(frame: pd.DataFrame, field: str, entry: Entry) -> np.ndarray:
    codes, decimal = frame[field].cat.codes.to_numpy(), entry.decimal

    def where(bad: pd.Series, problem: str) -> str:
        return row_problem(frame, np.append(bad, False)[codes], field, problem)

    text = pd.Series(frame[field].cat.categories, dtype="str").str.lower()
    unusual = ~text.str.isascii()
    text[unusual] = text[unusual].str.normalize("NFKC").str.replace("−", "-")
    text = text.replace(_WORDS).mask(text.isin(_MISSING))
    if decimal is None:
        decimal = "," if text.str.fullmatch(r"[-+]?[0-9.]*,[0-9]+").any() else "."
        marked = text.str.contains(r"[.,]")
        grouped = text.str.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}(\{decimal}[0-9]{{3}})+")
        doubtful = field == "visits" or (decimal == "," and field not in ("latitude", "longitude"))
        if doubtful and grouped.any() and grouped[marked].all():
            other = "." if decimal == "," else ","
            answers = [
                answer(f'"{decimal}" separates thousands', replace(entry, decimal=other)),
                answer(f'"{decimal}" is the decimal mark', replace(entry, decimal=decimal)),
            ]
            problem = where(grouped, "{} may have a decimal mark or a thousands separator.")
            raise Question(problem, *(answers if field == "visits" else answers[::-1]))
    thousands = "." if decimal == "," else ","
    grouped = text.str.fullmatch(rf"[-+]?[1-9][0-9]{{0,2}}([{thousands} '][0-9]{{3}})+(\{decimal}[0-9]*)?")
    if field not in ("latitude", "longitude"):
        text[grouped] = text[grouped].str.replace(f"[{thousands} ']", "", regex=True)
    text = text.str.replace(decimal, ".")
    noun = "count" if field == "visits" else field
    if (bad := text.notna() & ~text.str.fullmatch(_NUMBER)).any():
        problem = where(bad, f"the {noun} {{}} is not a number. Mend or delete the row.")
        words = tuple(frame[field].cat.categories[bad])
        # One or two words among numbers, such as "not seen", may stand for no rating.
        if (
            field == "rating"
            and len(words) <= 2
            and (text.notna() & ~bad).any()
            and not re.search(r"\d", "".join(words))
        ):
            statement = f'{" or ".join(map(repr, words))} means "not rated"'
            raise Question(problem, answer(statement, replace(entry, unrated=entry.unrated + words)))
        raise DataError(problem)
    values = pa.array(text.str.removeprefix("+")).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.append(values, np.nan)[codes]
