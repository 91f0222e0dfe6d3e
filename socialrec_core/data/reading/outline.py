"""What a table's first rows reveal: its separator, its header, and where its data starts."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from socialrec_core.data.reading import limits
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.published import published_header
from socialrec_core.data.reading.tables import Table
from socialrec_core.data.reading.text import SEPARATORS, is_number
from socialrec_core.data.reading.vocabulary import column_meaning
from socialrec_core.errors import DataError

_SAMPLE_ROWS = 200
_TITLE_ROWS = 30
_SEARCHED_ROWS = 5000
_COMMENT = re.compile(r"#+(\s.*)?|%+(\s.*)?|```.*|sep=.?")

Row = list[str]


@dataclass(frozen=True)
class Outline:
    separator: str
    header: tuple[str, ...]
    """Empty if there is none."""
    width: int
    start: int
    """The number of the first line or row that may hold data."""
    skipped: int
    """Rows of titles and comments above the table."""
    sample: list[Row]
    """The first rows of data, each `width` long."""
    lengths: tuple[int, ...] = ()
    """How many cells each of those rows really has."""
    published: bool = False
    """Whether the header is not in the file, but known from the file's publisher."""

    @cached_property
    def meanings(self) -> list[str | None]:
        """What each column's name says."""
        # A form repeats its question above each item, as in "Rating [Alien]". Such a name is the item's.
        questions = Counter(name.partition("[")[0] for name in self.header if name.endswith("]"))
        return [
            None if name.endswith("]") and questions[name.partition("[")[0]] > 1 else column_meaning(name)
            for name in self.header
        ] or [None] * self.width

    @property
    def is_whole(self) -> bool:
        """Whether the sample holds every row."""
        return self.skipped + len(self.sample) + 1 < _SAMPLE_ROWS

    def values(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if row[column]]

    def label(self, column: int) -> str:
        return self.header[column] if self.header and self.header[column] else f"column {column + 1}"


def outline(table: Table, entry: Entry) -> Outline:
    separator = entry.separator or (_separator(table, entry.encoding) if table.is_text else ",")
    numbered = _first_rows(table, separator, entry.encoding)
    rows = list(numbered.values())
    if table.header is not None:
        header, first, skipped = [name.strip() for name in table.header], 0, 0
    else:
        skipped, has_header = _find_start(rows, entry)
        header, first = (rows[skipped], skipped + 1) if has_header else ([], skipped)
    if not rows and not header:
        raise DataError(f"{table.name} is empty.")
    width = len(header) or _usual_width(rows[first:], widest=True)
    if header:
        limits.within(width, limits.MAX_COLUMNS, "columns", table.name, limits.LONG_FORM)
    # A line that lists a user's items may be longer, and is read without regard to columns.
    width = min(width, limits.MAX_COLUMNS)
    sample = [(row + [""] * width)[:width] for row in rows[first:]]
    start = list(numbered)[first] if sample else 0
    known = [] if header or not sample else published_header(table.file.path.name, sample)
    lengths = tuple(map(len, rows[first:]))
    return Outline(separator, tuple(header or known), width, start, skipped, sample, lengths, bool(known))


def _first_rows(table: Table, separator: str, encoding: str | None) -> dict[int, Row]:
    """The first rows that hold anything, by number, without empty cells at their ends."""
    rows: dict[int, Row] = {}
    for block in table.blocks(separator, encoding):
        for number, cells in zip(block.numbers.tolist(), block.rows, strict=True):
            row = [cell.strip() for cell in cells.as_py()]
            while row and not row[-1]:
                row.pop()
            if row:
                rows[number] = row
            if len(rows) == _SAMPLE_ROWS or (number > _SEARCHED_ROWS and len(rows) > 1):
                return rows
            limits.within(number, 2 * _SEARCHED_ROWS, "empty lines above a table", table.name, "Delete them.")
    return rows


def _usual_width(rows: list[Row], widest: bool = False) -> int:
    """The commonest number of cells, or the largest that is no accident: a last column may be optional."""
    widths = Counter(map(len, rows))
    usual = max(widths, key=lambda width: (widths[width], width))
    if widest:
        return max(usual, *(width for width, count in widths.items() if count >= max(len(rows) / 10, 2)), 0)
    return usual


def _separator(table: Table, encoding: str | None) -> str:
    """The first that yields known column names, else the first that cuts most rows to one width."""
    shares = {}
    lines = ["::".join(row) for row in _first_rows(table, "::", encoding).values()]
    for separator in SEPARATORS:
        try:
            rows = list(_first_rows(table, separator, encoding).values())
        except DataError:
            # Quotes look misplaced under a wrong separator. If they are under the right one, say so.
            if separator != " " and all(separator in line for line in lines):
                shares[separator] = 0.79
            continue
        if (named := _named_row(rows)) is not None:
            # Long column names hold known words, which does not make spaces the separator.
            heading = " ".join(rows[named])
            if separator != " " or not any(each in heading and shares[each] > 0.5 for each in shares):
                return separator
        rows = [row for row in rows if not _COMMENT.fullmatch(row[0])]
        if any(
            len(cells := cell.split()) > 1 and all(map(is_number, cells)) for row in rows for cell in row[:2]
        ):
            shares[separator] = 0  # As in "1 2 3,5": the spaces part the cells.
        elif rows and ((width := _usual_width(rows)) > 1 or all(is_number(row[0]) for row in rows)):
            fitting = [len(row) == width > 1 if separator == " " else len(row) > 1 for row in rows]
            if any(len(row) > 1 for row in rows):
                shares[separator] = min(max(sum(fitting), 0.5) / len(rows), 0.8)
    return max(shares, key=shares.__getitem__, default=",")


def shape_of(cell: str) -> str:
    """What ids of one kind share, as user1 and user22 do."""
    return re.sub(r"\d+", "0", cell)


def _could_be_header(row: Row, below: list[Row]) -> bool:
    """A name is no number, and is not of a kind with the cells under it, as user1 is with user2."""
    shapes = [
        {shape_of(cells[column]) for cells in below if column < len(cells)} for column in range(len(row))
    ]
    return not any(
        cell and (is_number(cell) or shape_of(cell) in kin) for cell, kin in zip(row, shapes, strict=True)
    )


def _named_row(rows: list[Row]) -> int | None:
    """The position of the row that holds the most known column names, if any holds two."""
    best, most = None, 1
    for position, row in enumerate(rows[:_TITLE_ROWS]):
        below = [other for other in rows[position + 1 :] if other != row]
        if below and _is_data(row, below):
            break
        known = sum(column_meaning(cell) is not None for cell in row[: limits.MAX_COLUMNS])
        fits = not below or (1 < _usual_width(below) <= len(row) and not _COMMENT.fullmatch(row[0]))
        if known > most and (known == len(row) > 2 or (fits and _could_be_header(row, below))):
            best, most = position, known
    return best


def _is_data(row: Row, below: list[Row]) -> bool:
    """Whether the row has numbers just where the last one has."""
    numbers = list(map(is_number, row))
    return any(numbers) and numbers == list(map(is_number, below[-1]))


def _heads_a_grid(row: Row, below: list[Row], width: int) -> bool:
    """The header of a grid may be all numbers, but for a corner that is empty or says who the rows are."""
    corner = row[0]
    named = column_meaning(corner) in ("user", "user name", "name", "item") and len(corner) > 1
    return (
        bool(below)
        and len(row) >= width > 3
        and (named or not corner)
        and all(cells[0] not in ("", corner) for cells in below)
    )


def _find_start(rows: list[Row], entry: Entry) -> tuple[int, bool]:
    """How many rows stand above the table, and whether its first row is a header."""
    if not rows:
        return 0, False
    if entry.header is not False and (position := _named_row(rows)) is not None:
        return position, True
    width = _usual_width(rows)
    titles = (_COMMENT.fullmatch(row[0]) or (len(row) == 1 < width and not is_number(row[0])) for row in rows)
    position = next((position for position, title in enumerate(titles) if not title), 0)
    if entry.header is not None or entry.layout in ("grid", "lists"):
        return position, entry.layout == "grid" if entry.header is None else entry.header
    row, below = rows[position], rows[position + 1 :]
    if any(isinstance(column, str) for column in entry.columns.values()):
        return position, True
    if _heads_a_grid(row, below, width):
        return position, True
    if not below or len(row) < width or not _could_be_header(row, below):
        return position, False
    columns = ([cells[c] for cells in below if c < len(cells) and cells[c]] for c in range(len(row)))
    stands_out = any(
        cells and not re.search(r"\d", name) and all(re.search(r"\d", cell) for cell in cells)
        for name, cells in zip(row, columns, strict=True)
    )
    return position, stands_out or column_meaning(row[0]) is not None
