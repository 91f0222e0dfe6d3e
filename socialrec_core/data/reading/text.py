"""Delimited text, a block of lines at a time. Arrow splits plain blocks, and `csv` those with quotes."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.files import File
from socialrec_core.errors import DataError

SEPARATORS = {"::": "::", "\t": "tab", ";": "semicolon", ",": "comma", " ": "spaces", "|": "|"}
"""With their names. Where several fit a file, the first is taken."""

ROWS = pa.list_(pa.string())
# The first block is small because a preview reads no other.
_FIRST_BLOCK, _BLOCK = 2**15, 2**20
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")

# The csv module has one limit for the whole process, and its default is below ours.
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))


class Block(NamedTuple):
    rows: pa.ListArray
    """The cells of each row, as text."""
    numbers: np.ndarray
    """The line or row on which each stands, as the user's editor counts."""


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def text_blocks(file: File, separator: str, encoding: str) -> Iterator[Block]:
    codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    with file.open() as raw, io.TextIOWrapper(raw, codec, errors="surrogateescape") as stream:
        line, size = 1, _FIRST_BLOCK
        while text := stream.read(size):
            text = (text + _rest_of_line(stream, file)).removesuffix("\n")
            try:
                if '"' in text and separator != "::" and _only_wraps_cells(text, separator):
                    text = text.replace('"', "")
                if '"' in text and separator != "::":
                    lines = text.split("\n")
                    yield _quoted(lines, stream, separator, line, file)
                else:
                    lines = pc.split_pattern(pa.array([text]), "\n").values
                    yield Block(_split(lines, separator), np.arange(line, line + len(lines), dtype=np.int32))
            except UnicodeError as error:
                line += next((n for n, row in enumerate(text.split("\n")) if _undecoded(row)), 0)
                raise DataError(
                    f"{file.name}, line {line}: this is not {encoding.upper()} text. Save the file as UTF-8, "
                    "or have its encoding detected: name none on the Data page or in dataset.toml."
                ) from error
            line, size = line + len(lines), _BLOCK


def _undecoded(text: str) -> bool:
    return any("\udc80" <= character <= "\udcff" for character in text)


def _rest_of_line(stream: TextIO, file: File) -> str:
    rest = stream.readline(limits.MAX_LINE + 1)
    limits.within(len(rest), limits.MAX_LINE, "characters a line", file.name, "Is it a table of text?")
    return rest


def _split(lines: pa.Array, separator: str) -> pa.ListArray:
    if separator == " ":
        return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
    return pc.split_pattern(lines, separator)


def _only_wraps_cells(text: str, separator: str) -> bool:
    """Whether the quotes could go without changing a cell, as where an export quotes every id."""
    ends = f"\\x{{{ord(separator):x}}}\\n" + "\\t" * (separator == " ")
    cell = f'("[^"{ends}]+"|[^"{ends}]*)'
    return pc.match_substring_regex(pa.scalar(text), f"^{cell}([{ends}]{cell})*$").as_py()


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines that two quotes join into one row are each a whole row, so that the quotes are stray."""
    kinds = {tuple(is_number(cell.strip()) for cell in line.split(separator)) for line in lines if line}
    if len(kinds) != 1 or len(kind := kinds.pop()) != width or width == 1:
        return False
    return any(kind) or len(lines) > 2 or separator == "\t"


def _quoted(lines: list[str], stream: TextIO, separator: str, first: int, file: File) -> Block:
    """Parse `lines`. A quoted cell that runs past the last extends them from `stream`."""

    def feed(start: int) -> Iterator[str]:
        for position in count(start):
            if position == len(lines):
                if not (more := _rest_of_line(stream, file)):
                    return
                lines.append(more.removesuffix("\n"))
            yield (lines[position].strip() if separator == " " else lines[position]) + "\n"

    rows, numbers, position = [], [], 0
    while position < len(lines):
        start = position
        reader = csv.reader(feed(start), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                end = start + reader.line_num
                stray = end > position + 1 and _are_rows(lines[position:end], separator, len(row))
                rows.append(lines[position].split(separator) if stray else row)
                numbers.append(position)
                position = position + 1 if stray else end
                if stray or position == len(lines):
                    break
        except csv.Error as error:
            # Most tab-separated files quote nothing, so there a stray quote is part of a name.
            if separator != "\t":
                raise DataError(
                    f"{file.name}, line {first + position}: a quoted cell is not closed, or text follows its "
                    'closing quote. Write a quote inside a cell as "".'
                ) from error
            rows.append(lines[position].split(separator))
            numbers.append(position)
            position += 1
    return Block(pa.array(rows, ROWS), np.array(numbers, np.int32) + first)
