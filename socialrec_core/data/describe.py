"""A dataset's parts as small tables, for looking at."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes

_TAGS_SHOWN = 8


def previews(data: Dataset, rows: int = 200) -> dict[str, pd.DataFrame]:
    """The first interactions and links, and the commonest items and tags, by title."""
    value = "rating" if data.has("ratings") else "count"
    tables = {}
    parts = {f"{part.title()} part": cells for part, cells in data.given.items()}
    for title, cells in ({f"{value.title()}s": data.matrix} | parts).items():
        users, items, values = _first_entries(cells, rows)
        table = pd.DataFrame(
            {"user": data.users.names[users], "item": data.items.names[items], value: values}
        )
        if cells is data.matrix and data.times is not None:
            table["time"] = pd.to_datetime(data.times[:rows].round(), unit="s")
        tables[title] = table
    tables["Items"] = _items(data, rows)
    if data.has("links"):
        users, others, weights = _first_entries(data.links, rows)
        other = "trusts" if data.directed else "friend"
        tables["Links"] = pd.DataFrame(
            {"user": data.users.names[users], other: data.users.names[others], "weight": weights}
        )
    if data.has("tags"):
        tags = pd.DataFrame({"tag": data.tag_names, "items": column_sizes(data.tags)})
        tables["Tags"] = tags.nlargest(rows, "items")
    return tables


def remarks(data: Dataset) -> list[str]:
    """Sentences on what the counts do not show: what is liked, the span of time, and who gave the tags."""
    said = [data.liked_sentence]
    if data.times is not None and not np.isnan(data.times).all():
        first, last = (
            np.datetime64(int(end), "s").astype("M8[D]")
            for end in (np.nanmin(data.times), np.nanmax(data.times))
        )
        said.append(f"The times run from {first} to {last}.")
    if len(data.taggings):
        said.append("It is known who gave the tags, so a held-out pair takes its tags along.")
    if "test" in data.given:
        said.append("The data came with its own split, which scores use unless you choose another.")
    return said


def _first_entries(matrix: csr_array, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = np.searchsorted(matrix.indptr, np.arange(min(count, matrix.nnz)), side="right") - 1
    return rows, matrix.indices[:count], matrix.data[:count]


def _items(data: Dataset, count: int) -> pd.DataFrame:
    audience = column_sizes(data.matrix)
    top = np.argsort(-audience, kind="stable")[:count]
    table = pd.DataFrame({"item": data.items.names[top], "users": audience[top]})
    if data.has("tags"):
        tags = data.tags[top]
        ends = np.cumsum(row_sizes(tags))[:-1]
        table["tags"] = [
            ", ".join(data.tag_names[tag] for tag in own[np.argsort(-uses, kind="stable")[:_TAGS_SHOWN]])
            for own, uses in zip(np.split(tags.indices, ends), np.split(tags.data, ends), strict=True)
        ]
    if data.has("places"):
        table[["latitude", "longitude"]] = data.coordinates[top]
    return table
