"""Thin a dataset to its active users and items, and remember how to get the result again."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.checks import counted
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, transpose, with_values
from socialrec_core.errors import DataError, ParameterError

FILTERS = {
    "min_per_item": "Keep items with at least this many ratings, or visits in all.",
    "min_per_user": "Keep users with at least this many ratings, or visits in all.",
    "min_friends": "Keep users linked, in either direction, to at least this many others.",
}
"""The keywords of `filtered`, and what each does."""


def filtered(data: Dataset, min_per_item: int = 0, min_per_user: int = 0, min_friends: int = 0) -> Dataset:
    """The largest part of `data` in which every item and user reaches all the minimums at once."""
    asked = dict(zip(FILTERS, (min_per_item, min_per_user, min_friends), strict=True))
    for name, minimum in asked.items():
        if minimum < 0:
            raise ParameterError(f"{name} must be 0 or more, not {minimum}.")
    if not any(asked.values()):
        return data
    if min_friends and not data.has("links"):
        raise DataError(f"{data.name} has no trust or friend links, so it cannot be filtered by friends.")
    # Earlier minimums go on holding, so that one call can repeat the result.
    before = data.origin
    asked = {name: max(minimum, before.filters.get(name, 0)) for name, minimum in asked.items()}
    users, items = _survivors(data, *asked.values())
    if not len(items):
        raise DataError("These minimums leave no ratings or visits. Lower one of them.")
    return replace(
        restricted(data, users, items),
        name=data.name if before.filters else f"{data.name} (filtered)",
        origin=replace(before, filters={name: value for name, value in asked.items() if value}),
    )


def restricted(data: Dataset, users: np.ndarray, items: np.ndarray) -> Dataset:
    """The part of `data` that concerns the users and items at these sorted positions."""

    def cut(cells: csr_array) -> csr_array:
        return cells[users][:, items].sorted_indices()

    places = cut(with_values(data.matrix, np.arange(data.matrix.nnz)))
    kept = places.data
    tags = data.tags[items]
    given = {part: cut(cells) for part, cells in data.given.items()}
    for part, cells in given.items():
        if not cells.nnz:
            raise DataError(f"These minimums leave nothing of the given {part} part. Lower one of them.")
    used_tags = np.flatnonzero(column_sizes(tags))
    taggings, still_there = _renumbered(data.taggings, users, items, used_tags)
    linked, still_linked = _renumbered(data.link_times[:, :2], users, users)
    dropped = (
        f"{counted(len(data.users) - len(users), 'user')} and {counted(len(data.items) - len(items), 'item')}"
    )
    return replace(
        data,
        users=data.users.take(users),
        items=data.items.take(items),
        matrix=with_values(places, data.matrix.data[kept]),
        times=None if data.times is None else data.times[kept],
        revisits=data.revisits_of(kept),
        taggings=taggings,
        tagging_times=None if data.tagging_times is None else data.tagging_times[still_there],
        given=given,
        links=data.links[users][:, users].sorted_indices(),
        link_times=np.column_stack([linked, data.link_times[still_linked, 2]]),
        tags=tags[:, used_tags].sorted_indices(),
        tag_names=tuple(data.tag_names[tag] for tag in used_tags),
        coordinates=data.coordinates[items],
        notes=(*data.notes, f"The filters left out {dropped}."),
        planted={side: groups[users if side == "users" else items] for side, groups in data.planted.items()},
    )


def _renumbered(rows: np.ndarray, *kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose every position is among its column's sorted `kept`, renumbered, and a mask of them."""
    mask = np.all([np.isin(column, among) for column, among in zip(rows.T, kept, strict=True)], axis=0)
    columns = [np.searchsorted(among, column) for column, among in zip(rows[mask].T, kept, strict=True)]
    return np.column_stack(columns).astype(np.int32), mask


def _survivors(data: Dataset, per_item: int, per_user: int, friends: int) -> tuple[np.ndarray, np.ndarray]:
    """Dropping a user can take an item or a friend below its minimum, so repeat until nothing changes."""
    amounts = pattern(data.matrix) if data.kind == "ratings" else data.matrix
    by_item = transpose(amounts)
    users = np.ones(len(data.users), bool)
    while True:
        totals = by_item @ users
        items = (totals >= per_item) & (totals > 0)
        activity, linked = amounts @ items, data.friends @ users
        kept = users & (activity >= per_user) & (linked >= friends) & (activity + linked > 0)
        if (kept == users).all():
            return np.flatnonzero(users), np.flatnonzero(items)
        users = kept
