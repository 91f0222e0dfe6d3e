"""What a lesson is made of: slides, and on them tables, charts and maps of taste."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.spec import Value
from socialrec_core.models.method import method
from socialrec_core.papers.sums import Number

Axis = tuple[str, Sequence[str]]
"""A title, and the name of each row or column."""
Cell = tuple[str, str]
"""The names of a row and a column."""


@dataclass(frozen=True)
class Table:
    """Numbers by the names of their row and column. A blank cell has none."""

    title: str
    rows: Axis
    columns: Axis
    cells: dict[Cell, Number]
    marked: frozenset[Cell] = frozenset()
    """The cells that the slide is about, which are drawn in bold."""

    @classmethod
    def of(cls, title: str, rows: Axis, columns: Axis, number: Callable[[str, str], Number | None]) -> Table:
        """A table whose cells are ``number(row, column)``."""
        cells = {(a, b): found for a in rows[1] for b in columns[1] if (found := number(a, b)) is not None}
        return cls(title, rows, columns, cells)

    @classmethod
    def of_rows(cls, title: str, row_title: str, rows: Mapping[str, Mapping[str, Number]]) -> Table:
        """A table given row by row. Its columns come in the order in which they first appear."""
        columns = list(dict.fromkeys(*row for row in rows.values()))
        return cls.of(title, (row_title, list(rows)), ("", columns), lambda a, b: rows[a].get(b))

    def mapped(self, title: str, number: Callable[[str, str, Number], Number | None]) -> Table:
        """A table of the same shape, whose cells are ``number(row, column, this table's number)``."""
        cells = {cell: found for cell, own in self.cells.items() if (found := number(*cell, own)) is not None}
        return Table(title, self.rows, self.columns, cells)

    def marking(self, chosen: Callable[[str, str], bool]) -> Table:
        return replace(self, marked=frozenset(cell for cell in self.cells if chosen(*cell)))

    def __getitem__(self, cell: Cell) -> Number:
        return self.cells[cell]

    def __contains__(self, cell: Cell) -> bool:
        return cell in self.cells

    def row(self, name: str) -> dict[str, Number]:
        """A row's numbers by column, without the blanks."""
        return {column: self[name, column] for column in self.columns[1] if (name, column) in self}

    def column(self, name: str) -> dict[str, Number]:
        return {row: self[row, name] for row in self.rows[1] if (row, name) in self}

    def pick(self, name: str, columns: Sequence[str]) -> list[Number]:
        return [self[name, column] for column in columns]

    def transposed(self) -> Table:
        return Table.of(self.title, self.columns, self.rows, lambda a, b: self.cells.get((b, a)))

    def array(self, columns: Sequence[str] | None = None) -> np.ndarray:
        """The numbers as shown, with NaN in the blanks."""
        names = columns or self.columns[1]
        return np.array(
            [[self[a, b].value if (a, b) in self else np.nan for b in names] for a in self.rows[1]]
        )


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[], go.Figure]
    """A function, so that only the slide on screen is drawn."""


@dataclass(frozen=True, eq=False)
class VectorMap:
    """The classroom's users and places in a plane."""

    users: np.ndarray
    places: np.ndarray
    communities: np.ndarray
    """Each user's, which gives their colour."""
    cores: np.ndarray | None = None
    title: str = "Map of taste"


Picture = Table | Chart | VectorMap


@dataclass(frozen=True)
class Slide:
    title: str
    text: str
    """Markdown."""
    left: Sequence[Picture]
    """Several pictures on one side are shown as tabs."""
    right: Sequence[Picture] = ()
    formula: str = ""

    @property
    def pictures(self) -> dict[str, Picture]:
        return {picture.title: picture for picture in (*self.left, *self.right)}

    @property
    def tables(self) -> dict[str, Table]:
        return {title: each for title, each in self.pictures.items() if isinstance(each, Table)}


@dataclass(frozen=True, eq=False)
class Lesson:
    model: str
    write: Callable[[Any], Iterator[Slide]]
    """Takes the model's parameters."""
    dial: str
    """The parameter that the lecturer can turn."""
    cover: tuple[int, str]
    """The picture that stands beside the idea: its step, and its title."""
    settings: dict[str, Value] = field(default_factory=dict)
    """Parameters that keep the model small enough for every number to be shown."""

    def params(self, preset: str, dial: Value | None = None) -> Any:
        """A repair that `settings` turns off does not take the values that it carries with it."""
        turned = {} if dial is None else {self.dial: dial}
        return replace(method(self.model).params.of(preset), **self.settings | turned)

    def slides(self, preset: str, dial: Value | None = None) -> dict[int, Slide]:
        """By step, from 1. The dial is at the preset's own value unless given."""
        return _slides(self, self.params(preset, dial))


@lru_cache(maxsize=16)
def _slides(lesson: Lesson, params: Any) -> dict[int, Slide]:
    return dict(enumerate(lesson.write(params), start=1))
