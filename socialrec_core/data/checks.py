"""Checks that every tidy table goes through. A refusal names the file and the row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.errors import DataError

LARGEST_VALUE = 1e15
_ALIASES = {"place": "item", "rating": "value", "visits": "value"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def row_problem(frame: pd.DataFrame, bad: np.ndarray | pd.Series, column: str, problem: str) -> str:
    """A message that names the first row where `bad` holds. `problem` may quote the cell as ``{}``."""
    positions = np.flatnonzero(bad)
    cell = frame[column].iloc[positions[0]]
    shown = f"{cell:.15g}" if isinstance(cell, float) else repr(str(cell)[:60])
    more = f" {counted(len(positions) - 1, 'more row')} like it." if len(positions) > 1 else ""
    row = f"{frame.attrs.get('unit', 'row')} {frame.index[positions[0]]}"
    return f"{frame.attrs['file']}, {row}: {problem.replace('{}', shown, 1)}{more}"


def refuse_rows(frame: pd.DataFrame, bad: np.ndarray | pd.Series, column: str, problem: str) -> None:
    if bad.any():
        raise DataError(row_problem(frame, bad, column, problem))


def checked(frame: pd.DataFrame, role: str, *needed: str) -> pd.DataFrame:
    """The frame under the standard column names, with its ids as categories of text."""
    frame = frame.rename(columns=_ALIASES)
    frame.attrs.setdefault("file", f"The {role} table")
    for column in needed:
        if column not in frame:
            raise DataError(f"{frame.attrs['file']} has no {column} column.")
        if column in ("user", "item", "friend"):
            _require_ids(frame, column)
            ids = frame[column].astype("category")
            frame[column] = ids.cat.rename_categories(ids.cat.categories.astype("str"))
    return frame


def _require_ids(frame: pd.DataFrame, column: str) -> None:
    if (empty := frame[column].isna()).any():
        rest = ", ".join(map(str, frame[empty].iloc[0].dropna()))[:60]
        beside = f" beside {rest!r}" if rest else ""
        refuse_rows(frame, empty, column, f"the {column} id is empty{beside}. Fill it in or delete the row.")


def positions_of(column: pd.Series, ids: Ids) -> np.ndarray:
    return ids.positions(column.cat.categories)[column.cat.codes]


def require_match(frame: pd.DataFrame, columns: Iterable[str], ids: Ids, noun: str) -> None:
    if len(frame) and all((positions_of(frame[column], ids) == UNSEEN).all() for column in columns):
        example = frame[next(iter(columns))].iloc[0]
        raise DataError(
            f"{frame.attrs['file']}: none of its {noun} ids match the ratings or visits. It has ids such as "
            f"{example!r}, and they have {ids.labels[0]!r}. Ids are compared as text: check the columns."
        )


def numbers_in(frame: pd.DataFrame, column: str, noun: str) -> np.ndarray:
    """The column's values, or ones where there is no such column."""
    if column not in frame:
        return np.ones(len(frame))
    values = frame[column].to_numpy(np.float64)
    refuse_rows(frame, np.isnan(values), column, f"the {noun} is missing. Fill it in or delete the row.")
    refuse_rows(frame, np.abs(values) > LARGEST_VALUE, column, f"the {noun} {{}} is too large.")
    return values


def folded(texts: pd.Index) -> pd.Index:
    """Without what typing changes by accident: letter case, full-width letters, a closing full stop."""
    if not texts.str.isascii().all():
        texts = texts.str.normalize("NFKC")
    return texts.str.lower().str.replace(r"(\w)\.$", r"\1", regex=True)
