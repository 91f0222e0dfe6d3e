"""Dates and times, however they are written, as seconds since 1970."""

import re
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from socialrec_core.data.checks import row_problem
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.questions import Question, answer

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?([T ].*)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}(,? .*)?|"
    rf"([a-z]+,? )?({_MONTH}\.? \d\d?(st|nd|rd|th)?,? (.* )?\d{{4}}|\d\d?[- ]{_MONTH}[- ]\d{{2,4}})(,? .*)?",
    re.IGNORECASE,
)
_UNIX_TIME = re.compile(r"([6-9]\d{8}|[12]\d{9})((\d{3}){0,3})(\.\d+)?")
_COMPACT_DATE = re.compile(r"(19[7-9]|20[0-4])\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?(\.0)?")
# A year, a year and a month, or Excel's number for a day between 1995 and 2036.
_PERHAPS_DATE = re.compile(r"(19[7-9]|20[0-3])\d(0[1-9]|1[0-2])?|(3[5-9]|4\d)\d{3}(\.\d+)?")
_DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b"
_EXCEL_1970, _DAY = 25_569, 86_400
# As seconds this is the year 5138, so a larger number counts thousandths or less.
_LATEST_SECOND = 1e11
# Guessing each cell's format by itself is slow, so it is done for no more cells than this.
_ODD_CELLS = 20_000


def are_times(cells: list[str], numbers_too: bool = True) -> bool:
    """Whether nearly all cells are dates or, with `numbers_too`, Unix times or dates such as 20240131."""
    patterns = (_DATE, _UNIX_TIME, _COMPACT_DATE) if numbers_too else (_DATE,)
    needed = max(0.9 * len(cells), 1)
    return any(sum(bool(pattern.fullmatch(cell)) for cell in cells) >= needed for pattern in patterns)


def may_be_times(cells: list[str]) -> bool:
    """Whether numbers that differ could all be years or dates."""
    return len(set(cells)) > 1 and (are_times(cells) or all(map(_PERHAPS_DATE.fullmatch, cells)))


def plain_times(cells: pa.Array) -> pa.Array:
    """Numbers if every cell is a number or an ISO 8601 time, else the text, for `seconds` to read."""
    if not pa.types.is_timestamp(cells.type):
        for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
            try:
                # A cast that fails is slow, so the first cell is tried alone.
                cells[:1].cast(kind)
                cells = cells.cast(kind)
                break
            except pa.ArrowInvalid:
                continue
    if pa.types.is_timestamp(cells.type):
        ticks = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
        return pa.array(cells.cast(pa.int64()).to_numpy(zero_copy_only=False) / ticks)
    return cells


def seconds(frame: pd.DataFrame, entry: Entry, missing: list[str]) -> np.ndarray:
    """The time column as seconds since 1970, NaN where a cell is empty. A time without a zone is in UTC."""
    if frame["time"].dtype != "category":
        return _from_numbers(frame["time"].to_numpy())
    codes = frame["time"].cat.codes.to_numpy()
    text = pd.Series(frame["time"].cat.categories, dtype="str")
    text = text.mask(text.str.lower().isin([*missing, "nat"]))
    numeric = text.str.fullmatch(r"-?[0-9]+([.,][0-9]+)?(e\+?[0-9]+)?")
    dates = text.mask(numeric).str.replace("[年月]", "-", regex=True).str.replace("日", "")
    day_first = entry.day_first
    if day_first is None:
        day_first = _day_comes_first(dates, frame, entry)
    found = _from_dates(dates, day_first)
    found[numeric] = _from_numbers(text[numeric].str.replace(",", ".").to_numpy(np.float64))
    if (bad := text.notna() & np.isnan(found)).any():
        problem = "the time {} is not a date. Mend the row, or load the table without times."
        timeless = answer("the table can do without its times", entry.choosing(time=None))
        raise Question(
            row_problem(frame, np.append(bad, False)[codes], "time", problem), timeless, former=timeless
        )
    return np.append(found, np.nan)[codes]


def _from_numbers(numbers: np.ndarray) -> np.ndarray:
    if np.isinf(numbers).any():
        numbers = np.where(np.isinf(numbers), np.nan, numbers)
    if np.isnan(numbers).all():
        return numbers
    ends = [f"{end:.0f}" for end in (np.nanmin(numbers), np.nanmax(numbers))]
    if all(map(_COMPACT_DATE.fullmatch, ends)) and len(ends[0]) == len(ends[1]):
        codes, distinct = pd.factorize(numbers)
        text = pd.Series(distinct.astype(np.int64)).astype("str")
        found = _parsed(text, "%Y%m%d%H%M%S"[: len(ends[0]) - 2])
        if not np.isnan(found).any():
            return np.append(found, np.nan)[codes]
    if all(len(end) == 5 and _PERHAPS_DATE.fullmatch(end) for end in ends):
        return (numbers - _EXCEL_1970) * _DAY
    while (fine := numbers > _LATEST_SECOND).any():
        numbers = np.where(fine, numbers / 1000, numbers)
    return numbers


def _parsed(text: pd.Series, form: str) -> np.ndarray:
    moments = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    return (
        (moments - pd.Timestamp(0, tz="UTC").as_unit("s")).dt.total_seconds().to_numpy(np.float64, copy=True)
    )


def _from_dates(dates: pd.Series, day_first: bool) -> np.ndarray:
    # With the year first, no parser can swap the day and the month.
    order = r"\4-\3-\1" if day_first else r"\4-\1-\3"
    dates = dates.str.replace(_DAY_AND_MONTH, order, regex=True)
    dates = dates.str.replace(r"^([0-6]\d-\d\d?-)", r"20\1", regex=True)
    dates = dates.str.replace(r"^([7-9]\d-\d\d?-)", r"19\1", regex=True)
    found = _parsed(dates, "ISO8601")
    with warnings.catch_warnings(action="ignore"):
        if len(left := dates[np.isnan(found)].dropna()) and (form := guess_datetime_format(left.iloc[0])):
            found[left.index] = _parsed(left, form)
        # Without a year, the parser would take today's date.
        left = dates[np.isnan(found) & dates.str.contains(r"\d{4}|-\d\d$")][:_ODD_CELLS]
        found[left.index] = _parsed(left, "mixed")
    return found


def _day_comes_first(dates: pd.Series, frame: pd.DataFrame, entry: Entry) -> bool:
    """Whether 01/02/2024 is in February. The user is asked if no date tells."""
    parts = dates[dates.str.contains(r"^\d\d?[-/.]\d\d?[-/.]")].str.extract(_DAY_AND_MONTH).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).sum() >= (second > 12).sum())
    # Nobody writes the month first between full stops.
    if (first == second).all() or (parts[1] == ".").all():
        return True
    doubtful = frame["time"].cat.codes.isin(parts.index[first != second])
    raise Question(
        row_problem(frame, doubtful, "time", "the date {} may have the day or the month first."),
        answer("the day comes first", replace(entry, day_first=True)),
        answer("the month comes first", replace(entry, day_first=False)),
        former=answer("the times are not used", entry.choosing(time=None)),
    )
