"""A header of unknown words over ids that are words too. Only the ids of the whole dataset give it away."""

import re

import pandas as pd

from socialrec_core.data.reading.mapping import FILE_NAME
from socialrec_core.data.reading.plan import Reading
from socialrec_core.errors import DataError

# In a shorter table, a pair that is seen only once is no surprise.
_TELLING_ROWS = 20


def _starts_with_strangers(reading: Reading, frame: pd.DataFrame) -> bool:
    """Whether a table that was found to have no header starts with two words that never come again."""
    assert reading.outline
    if reading.outline.header or reading.entry.header is not None or frame.shape[1] != 2:
        return False
    first = frame.iloc[0].tolist()
    words = all(isinstance(cell, str) and not re.search(r"\d", cell) for cell in first)
    return words and not frame[1:].isin(first).any(axis=None)


def links_start_with_header(reading: Reading, links: pd.DataFrame, users: pd.Series) -> bool:
    if not _starts_with_strangers(reading, links):
        return False
    known = links.apply(lambda ids: users.cat.categories.get_indexer(ids) >= 0).any(axis=1)
    return not known.iloc[0] and known[1:].mean() > 0.5


def refuse_doubtful_header(reading: Reading, visits: pd.DataFrame) -> None:
    """Nothing else vouches for the ids of check-ins, so the user is asked."""
    if len(visits) < _TELLING_ROWS or not _starts_with_strangers(reading, visits):
        return
    if (visits["user"].duplicated(keep=False) | visits["item"].duplicated(keep=False))[1:].all():
        raise DataError(
            f"{reading.table.name}, {reading.table.unit} {visits.index[0]}: {', '.join(visits.iloc[0])} "
            "may be a header or a visit. Give the table the header user, place, or say which under Format on "
            f"the Data page or in {FILE_NAME}: header = true or false."
        )
