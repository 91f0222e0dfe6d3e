"""A dataset's parts as small tables, for looking at."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.display import card

_TAGS_SHOWN = 8
_ROWS_IN_NOTEBOOKS = 5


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


def counts(data: Dataset) -> list[tuple[str, int | float | str, str]]:
    """The headline figures: each one's name, value and meaning."""
    facts = data.summary()
    pairs = "Ratings" if data.has("ratings") else "Pairs"
    links = "Trust links" if data.directed else "Friendships"
    return [
        ("Users", facts["users"], f"{facts['active_users']:,} have rated or visited something."),
        ("Items", facts["items"], "Everything that was rated or visited."),
        (
            f"Training {pairs.lower()}" if data.given else pairs,
            facts["interactions"],
            "Distinct pairs of a user and an item, after duplicates are resolved.",
        ),
        *(
            (
                f"{part.title()} {pairs.lower()}",
                data.given[part].nnz,
                f"The {part} part that came with the data. It is not in the other counts of pairs.",
            )
            for part in ("validation", "test")
            if part in data.given
        ),
        (
            "Density",
            f"{100 * float(facts['density']):.3g}%",
            "The share of all user and item pairs with a value.",
        ),
        (links, facts["links"], "Trust runs one way. A friendship is mutual and counts once."),
        ("Tags", facts["tags"], "Distinct tags, genres and categories of items."),
        ("Places", facts["places"], "Items that have coordinates."),
    ]


def html_of(data: Dataset) -> str:
    figures = {name: value for name, value, _ in counts(data) if value}
    first_rows = next(iter(previews(data, _ROWS_IN_NOTEBOOKS).values()))
    title = data.name + " (synthetic)" * data.synthetic
    return card(title, figures, [data.credit, " ".join(remarks(data))], first_rows, data.notes)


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
