"""The one CSV writer. A spreadsheet that opens its output runs no formula from users' text."""

import pandas as pd
from pandas.api.types import is_numeric_dtype

# A plain negative number is no formula, and may be an id.
_FORMULA = r"(?s)\s*[=+\-@].*|[\t\r].*"
_NEGATIVE_NUMBER = r"-[0-9]+(\.[0-9]+)?"


def _inert(cells: pd.Series) -> pd.Series:
    if is_numeric_dtype(cells):
        return cells
    text = cells.astype("str")
    return text.mask(text.str.fullmatch(_FORMULA) & ~text.str.fullmatch(_NEGATIVE_NUMBER), "'" + text)


def to_csv(frame: pd.DataFrame) -> bytes:
    """UTF-8 CSV without the index. Text that starts like a formula gets a leading apostrophe."""
    safe = pd.DataFrame({position: _inert(cells) for position, (_, cells) in enumerate(frame.items())})
    header = _inert(pd.Series(frame.columns.map(str), dtype="str")).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode()
