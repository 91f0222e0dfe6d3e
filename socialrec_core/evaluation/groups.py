"""Groups of users and of items that are scored apart. The training part decides who belongs to which."""

import numpy as np

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, row_sizes
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.relinking import linked_users

COLD = 5
"""The usual cut-off: a cold user or item has at most this many interactions in the training part."""

GROUPS = {
    "cold_users": "Cold users",
    "active_users": "Active users",
    "with_friends": "With friends",
    "without_friends": "Without friends",
    "cold_items": "Cold items",
    "popular_items": "Popular items",
}
"""A metric on one group is named like ``rmse:cold_users``."""


def checked_cold(cold: int | None) -> int | None:
    if cold is not None and (not isinstance(cold, int | np.integer) or isinstance(cold, bool) or cold < 0):
        raise ParameterError(
            f"The cut-off for cold users and items is a whole number, 0 or more, not {cold!r}."
        )
    return None if cold is None else int(cold)


def group_title(group: str, cold: int) -> str:
    """Such as ``Cold users (≤ 5)``."""
    if group.endswith("friends"):
        return GROUPS[group]
    return f"{GROUPS[group]} ({'≤' if group.startswith('cold') else '>'} {cold})"


def user_groups(train: Dataset, cold: int) -> dict[str, np.ndarray]:
    """A mask of users for each group. Data without links has no groups by friends."""
    few, linked = row_sizes(train.matrix) <= cold, linked_users(train)
    by_links = {"with_friends": linked, "without_friends": ~linked} if linked.any() else {}
    return {"cold_users": few, "active_users": ~few} | by_links


def item_groups(train: Dataset, cold: int) -> dict[str, np.ndarray]:
    """A mask of items for each group."""
    few = column_sizes(train.matrix) <= cold
    return {"cold_items": few, "popular_items": ~few}
