"""The same dataset with its social network shuffled, or taken away."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Part
from socialrec_core.data.sparse import entry_rows, from_entries, row_sizes

Links = Literal["real", "shuffled", "none"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Unlinked(Dataset):
    """Has a network in which nobody is linked, so that a model that needs a network still trains."""

    had_friends: np.ndarray
    """Which users had a link before. Scores by group need it, and no model reads it."""
    made_from: str

    def has(self, part: Part) -> bool:
        return part == "links" or super().has(part)

    @cached_property
    def fingerprint(self) -> str:
        return f"{super().fingerprint} unlinked from {self.made_from}"


def linked_users(data: Dataset) -> np.ndarray:
    """A mask of the users who have a friend in the real network."""
    return data.had_friends if isinstance(data, _Unlinked) else row_sizes(data.friends) > 0


def with_links(data: Dataset, links: Links, seed: int) -> Dataset:
    return data if links == "real" else _relinked(data, links, seed)


@cached
def _relinked(data: Dataset, links: Links, seed: int) -> Dataset:
    """Shuffling makes the linked users trade places: the network keeps its shape and loses its meaning."""
    if links == "none":
        parts = {part.name: getattr(data, part.name) for part in fields(Dataset)}
        return _Unlinked(
            **parts | {"links": csr_array(data.links.shape)},
            had_friends=linked_users(data),
            made_from=data.fingerprint,
        )
    linked = np.flatnonzero(linked_users(data))
    moved = np.arange(len(data.users))
    moved[linked] = np.random.default_rng(seed).permutation(linked)
    ends = moved[entry_rows(data.links)], moved[data.links.indices]
    times = np.column_stack([moved[data.link_times[:, :2].astype(int)], data.link_times[:, 2]])
    return replace(data, links=from_entries(*ends, data.links.data, data.links.shape), link_times=times)
