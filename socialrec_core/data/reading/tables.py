"""Every format as rows of text cells: text, JSON, Parquet, a DataFrame, a sheet or a MATLAB variable."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array, issparse
lazy import pyarrow.parquet as pq
lazy from python_calamine import CalamineWorkbook
lazy from scipy.io import loadmat, matlab, whosmat

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import (
    EXCEL_SUFFIXES,
    FORMATS,
    JSON_SUFFIXES,
    PARQUET_SUFFIXES,
    File,
    parsing,
)
from socialrec_core.data.reading.records import cell_text, json_table
from socialrec_core.data.reading.text import ROWS, Block, text_blocks
from socialrec_core.errors import DataError

_BATCH = 2**15
_MATLAB_COMPRESSED = 15


@dataclass(frozen=True)
class Table:
    file: File
    sheet: str | None = None
    """Its name in a file that holds several."""
    cells: Callable[[], Iterator[Block]] | None = None
    """None for text, whose cells depend on a separator and an encoding."""
    header: Sequence[str] | None = None
    """Where the format keeps column names apart from the rows; empty if it has none."""
    row_count: int = 0
    columns: Callable[[list[int]], Iterator[list[pa.Array]]] | None = None
    """Where the format stores columns: batches of the asked ones, in their own types."""
    labels: pd.Index | None = None
    """What a DataFrame calls its rows."""

    @property
    def name(self) -> str:
        return self.file.name if self.sheet is None else f"{self.file.name} [{self.sheet}]"

    @property
    def is_text(self) -> bool:
        return self.cells is None

    @property
    def unit(self) -> str:
        return "line" if self.is_text else "row"

    def blocks(self, separator: str, encoding: str | None) -> Iterator[Block]:
        with parsing(self.name):
            if self.cells is None:
                yield from text_blocks(self.file, separator, encoding or self.file.survey.encoding)
            else:
                yield from self.cells()

    def measure(self) -> tuple[int, int]:
        """Rows and bytes."""
        return self.file.survey[:2] if self.is_text else (self.row_count, 0)


def tables_in(file: File) -> list[Table]:
    if not file.opened:
        file.opened[:] = _opened(file)
    return file.opened


def _opened(file: File) -> list[Table]:
    if file.frame is not None:
        return [_data_frame(file, file.frame)]
    if not file.size:
        raise DataError(f"{file.name} is empty.")
    with parsing(file.name):
        if file.path.suffix in EXCEL_SUFFIXES:
            return _sheets(file)
        if file.path.suffix in PARQUET_SUFFIXES:
            return [_parquet(file)]
        if not file.is_table:
            raise DataError(f"{file.name} is not a kind of file that can be read. Save it as {FORMATS}.")
        if file.path.suffix in JSON_SUFFIXES:
            names, blocks, count = json_table(file)
            return [Table(file, cells=blocks, header=names, row_count=count)]
        return _variables(file) if file.path.suffix == ".mat" else [Table(file)]


def as_text(column: pa.Array) -> pa.Array:
    """Whole numbers get no decimal point, so that an id stored as 7.0 is "7"."""
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary).take(column.indices).fill_null("")
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        if not pa.types.is_nested(column.type.value_type):
            return pc.binary_join(column.cast(ROWS), "|").fill_null("")
        return pa.repeat("", len(column))
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**62))
        digits = column.cast(pa.int64(), safe=False).cast(pa.string())
        text = pc.if_else(whole, digits, column.cast(pa.string()))
        return pc.if_else(pc.is_nan(column), "", text).fill_null("")
    try:
        return column.cast(pa.string()).fill_null("")
    except pa.ArrowNotImplementedError, pa.ArrowInvalid:
        # Nested or binary: nothing that a dataset uses, and no reason to refuse the other columns.
        return pa.repeat("", len(column))


def _from_columns(columns: Sequence[pa.Array], first: int) -> Block:
    height, width = len(columns[0]), len(columns)
    by_row = np.arange(height * width).reshape(width, height).T.ravel()
    cells = pa.concat_arrays([as_text(column) for column in columns]).take(by_row)
    rows = pa.ListArray.from_arrays(np.arange(height + 1, dtype=np.int32) * width, cells)
    return Block(rows, np.arange(first, first + height, dtype=np.int32))


def _parquet(file: File) -> Table:
    content = pa.BufferReader(file.read())
    parquet = pq.ParquetFile(content)
    facts = parquet.metadata
    size = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
    limits.within_size(facts.num_rows, size, file.name)
    names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
    # A repeated text is stored once, so the stated size is no bound. Kept so, it is cheap to measure.
    texts = [
        each.path for each in parquet.schema if each.physical_type == "BYTE_ARRAY" and each.path in names
    ]
    size = 0
    for batch in pq.ParquetFile(content, read_dictionary=texts).iter_batches(2**20, columns=texts):
        for column in filter(lambda column: pa.types.is_dictionary(column.type), batch.columns):
            size += pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py()
        limits.within_size(0, size, file.name)

    def columns(asked: list[int]) -> Iterator[list[pa.Array]]:
        for batch in parquet.iter_batches(_BATCH, columns=list(dict.fromkeys(names[c] for c in asked))):
            yield [batch.column(names[c]) for c in asked]

    return _columnar(file, names, len(names), facts.num_rows, columns)


def _columnar(
    file: File,
    names: list[str],
    width: int,
    height: int,
    columns: Callable[[list[int]], Iterator[list[pa.Array]]],
) -> Table:
    limits.within(width, limits.MAX_COLUMNS, "columns", file.name, limits.LONG_FORM)

    def cells() -> Iterator[Block]:
        first, step = 1, max(_BATCH // width, 1)
        for batch in columns(list(range(width))):
            for start in range(0, len(batch[0]), step):
                yield _from_columns([column[start : start + step] for column in batch], first + start)
            first += len(batch[0])

    return Table(file, cells=cells, header=names, row_count=height, columns=columns)


def _data_frame(file: File, frame: pd.DataFrame) -> Table:
    labels = frame.index
    numbered = frame.columns.equals(pd.RangeIndex(frame.shape[1])) and frame.columns.name is None
    if any(labels.names) or not (numbered or labels.dtype.kind in "iu"):
        # An index with a name, or of text, holds ids. One that repeats a column adds nothing.
        if not set(labels.names) & set(frame.columns):
            frame = frame.reset_index(names=[name or "" for name in labels.names], allow_duplicates=True)
        numbered = False
    if not frame.shape[1]:
        raise DataError(f"{file.name} is empty.")

    def arrow(cells: pd.Series) -> pa.Array:
        try:
            array = pa.array(cells, from_pandas=True)
        except pa.ArrowException, OverflowError:
            array = pa.array([cell_text(cell) for cell in cells.astype(object).where(cells.notna(), None)])
        return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array

    def columns(asked: list[int]) -> Iterator[list[pa.Array]]:
        for start in range(0, len(frame), 8 * _BATCH):
            yield [arrow(frame.iloc[start : start + 8 * _BATCH, column]) for column in asked]

    names = [] if numbered else list(map(cell_text, frame.columns))
    return replace(_columnar(file, names, frame.shape[1], len(frame), columns), labels=labels)


def _check_workbook(content: bytes, name: str) -> None:
    """The reader allocates the whole rectangle up to the farthest cell, however few are filled."""
    fix = "Save it as CSV."
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        limits.within(size, limits.MAX_WORKBOOK_BYTES, "bytes in a workbook, unpacked", name, fix)
        cells = 0
        for sheet in (archive.read(entry) for entry in archive.namelist() if "worksheets/" in entry):
            letters = set(re.findall(rb' r="([A-Z]+)[0-9]+"[^>/]*>', sheet))
            width = max(
                (sum((c - 64) * 26**n for n, c in enumerate(word[::-1])) for word in letters), default=0
            )
            cells += width * max(map(int, re.findall(rb'row r="([0-9]+)"[^>/]*>', sheet)), default=0)
        limits.within(cells, limits.MAX_WORKBOOK_CELLS, "cells in a workbook", name, fix)


def _sheets(file: File) -> list[Table]:
    content = file.read()
    if zipfile.is_zipfile(io.BytesIO(content)):
        _check_workbook(content, file.name)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = {}
    for name in book.sheet_names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.start is not None:
            rows = pa.array([list(map(cell_text, row)) for row in sheet.to_python()], ROWS)
            sheets[name] = Block(rows, np.arange(len(rows), dtype=np.int32) + sheet.start[0] + 1)
    if not sheets:
        raise DataError(f"{file.name} is empty.")
    return [
        Table(file, name if len(sheets) > 1 else None, [block].__iter__, row_count=len(block.rows))
        for name, block in sheets.items()
    ]


def _unpacked_size(content: bytes) -> int:
    """Of a MATLAB file's variables. Each starts with its type and size, and so do compressed contents."""
    order = "<" if content[126:128] == b"IM" else ">"
    position, total = 128, 0
    while position + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, position)
        start, position = position + 8, position + 8 + size
        if kind == _MATLAB_COMPRESSED:
            _, size = struct.unpack(
                f"{order}II", zlib.decompressobj().decompress(content[start : start + 4096], 8)
            )
        total += size
    return total


def _matlab_header(name: str, matrix: np.ndarray) -> list[str]:
    """The columns of Tang's Ciao and Epinions matrices, or none for any other."""
    width = matrix.shape[1]
    if "rating" in name and 4 <= width <= 6 and len(matrix) and matrix[:, 3].max() <= 5:
        return ["user", "product", "category", "rating", "helpfulness", "time"][:width]
    if "trust" in name and "time" in name and width == 3:
        return ["user", "trusted", "time"]
    return []


def _variables(file: File) -> list[Table]:
    stream = io.BytesIO(file.read())
    version = matlab.matfile_version(stream)[0]
    if version == 2:
        raise DataError(f"{file.name} is in MATLAB's v7.3 format. Save it with save(..., '-v7'), or as CSV.")
    if version == 1:
        limits.within_size(0, _unpacked_size(stream.getvalue()), file.name)
    names, cells = [], 0
    for name, shape, kind in whosmat(stream):
        if re.fullmatch(r"double|single|u?int\d+|sparse", kind) and len(shape) == 2 and shape[1] > 1:
            names.append(name)
            limits.within_size(max(shape), 0, file.name)
            cells += 0 if kind == "sparse" else shape[0] * shape[1]
    limits.within(cells, limits.MAX_MATLAB_CELLS, "numbers", file.name)
    if not names:
        raise DataError(f"{file.name} holds no numeric matrix. Save one with a row for each rating or link.")

    def table(name: str, matrix: Any) -> Table:
        if issparse(matrix):
            entries = coo_array(matrix)
            matrix = np.column_stack([entries.row + 1, entries.col + 1, entries.data])
        limits.within(matrix.shape[1], limits.MAX_COLUMNS, "columns", file.name, limits.LONG_FORM)

        def blocks() -> Iterator[Block]:
            for start in range(0, len(matrix), _BATCH):
                yield _from_columns(
                    [pa.array(column) for column in matrix[start : start + _BATCH].T], start + 1
                )

        header = _matlab_header(f"{file.path.stem} {name.lower()}", matrix)
        return Table(file, name if len(names) > 1 else None, blocks, header, len(matrix))

    matrices = loadmat(stream, variable_names=names, spmatrix=False)
    return [table(name, matrices[name]) for name in names]
