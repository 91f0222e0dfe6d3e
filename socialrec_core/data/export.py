"""The one writer of tables: CSV for spreadsheets, and Parquet where ids must stay exact."""

import io
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
from pandas.api.types import is_numeric_dtype

from socialrec_core.errors import DataError

# A plain negative number is no formula, and may be an id.
_FORMULA = r"(?s)\s*[=+\-@].*|[\t\r].*"
_NEGATIVE_NUMBER = r"-[0-9]+(\.[0-9]+)?"


def _inert(cells: pd.Series) -> pd.Series:
    if is_numeric_dtype(cells):
        return cells
    text = cells.astype("str")
    return text.mask(text.str.fullmatch(_FORMULA) & ~text.str.fullmatch(_NEGATIVE_NUMBER), "'" + text)


def to_csv(frame: pd.DataFrame) -> bytes:
    """CSV without the index, for spreadsheets.

    It is UTF-8 with a byte order mark, without which Excel garbles names that are not English. Text that
    starts like a formula gets a leading apostrophe, so that no spreadsheet runs it.
    """
    safe = pd.DataFrame({position: _inert(cells) for position, (_, cells) in enumerate(frame.items())})
    header = _inert(pd.Series(frame.columns.map(str), dtype="str")).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def to_parquet(frame: pd.DataFrame) -> bytes:
    """Parquet without the index, for programs. Every id and number stays exactly as it is."""
    return frame.rename(columns=str).to_parquet(index=False)


def to_zip(tables: Mapping[str, pd.DataFrame], suffix: str) -> bytes:
    """A zip with a file for each table, by its name. `suffix` is csv or parquet."""
    with ZipFile(stream := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, table in tables.items():
            archive.writestr(f"{name}.{suffix}", to_csv(table) if suffix == "csv" else to_parquet(table))
    return stream.getvalue()


def write_table(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write Parquet if the name ends in .parquet or .pq, and CSV otherwise."""
    exact = Path(path).suffix.lower() in (".parquet", ".pq")
    try:
        Path(path).write_bytes(to_parquet(frame) if exact else to_csv(frame))
    except OSError as error:
        raise DataError(f"{path} cannot be written: {error.strerror}.") from None
