"""The immutable dataset that every other layer reads."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.ids import Ids
from socialrec_core.data.liked import Liked, checked_liked
from socialrec_core.data.sparse import (
    contains,
    entry_rows,
    from_entries,
    pattern,
    select_entries,
    with_values,
)
from socialrec_core.errors import ParameterError
lazy from socialrec_core.data.describe import html_of

Kind = Literal["ratings", "counts"]
Side = Literal["users", "items"]
Part = Literal["ratings", "links", "tags", "places"]
HeldPart = Literal["validation", "test"]

PART_NAMES: dict[Part, str] = {
    "ratings": "ratings",
    "links": "trust or friend links",
    "tags": "item tags",
    "places": "place coordinates",
}


@dataclass(frozen=True)
class Origin:
    """``filtered(load(source, liked=liked), **filters)`` gives the dataset again."""

    source: tuple[str, ...] = ()
    """A sample's or public dataset's name, or absolute paths. Empty for an upload."""
    filters: dict[str, int] = field(default_factory=dict)
    liked: Liked = "middle"


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Who rated or visited what, with whatever is known of links, tags and places.

    Matrices are float64 CSR with sorted int32 indices, and are never changed in place. A part that
    the data lacks is empty, not None. `dataclasses.replace` derives a dataset.
    """

    name: str
    kind: Kind
    users: Ids
    items: Ids
    matrix: csr_array
    """users × items: a rating, which may be a stored zero, or a positive count."""
    links: csr_array
    """users × users: the positive weight with which a row trusts a column. Symmetric unless `directed`."""
    directed: bool
    tags: csr_array
    """items × tags: how often each tag was given. A place's category is a tag."""
    tag_names: tuple[str, ...]
    coordinates: np.ndarray
    """items × 2: latitude and longitude in degrees, NaN where unknown."""
    times: np.ndarray | None = None
    """When each stored cell of `matrix` was rated or first visited, in seconds since 1970; NaN if unknown."""
    revisits: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """A row (stored cell, time, count) for the part of a count that came after its first visit."""
    taggings: np.ndarray = field(default_factory=lambda: np.empty((0, 3), np.int32))
    """A row (user, item, tag) for each time that a known user gave a tag."""
    tagging_times: np.ndarray | None = None
    """When each row of `taggings` was given, in seconds since 1970; −∞ if unknown."""
    link_times: np.ndarray = field(default_factory=lambda: np.empty((0, 3)))
    """A row (user, friend, time) for each link that has a time: when it was first made."""
    given: dict[HeldPart, csr_array] = field(default_factory=dict)
    """The validation and test parts that came with the data, each users × items and no part of `matrix`."""
    lowest_liked: float | None = None
    """The lowest rating that counts as liked. None means above the middle of the scale, −∞ any rating."""
    notes: tuple[str, ...] = ()
    """What loading did, a sentence each."""
    credit: str = ""
    synthetic: bool = False
    planted: dict[Side, np.ndarray] = field(default_factory=dict)
    """The generator's community of each user and item. For checking results, never for learning."""
    origin: Origin = field(default_factory=Origin)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {self.summary()})"

    def _repr_html_(self) -> str:
        return html_of(self)

    def ids(self, side: Side) -> Ids:
        return self.users if side == "users" else self.items

    @property
    def located(self) -> np.ndarray:
        """Which items have coordinates."""
        return ~np.isnan(self.coordinates).any(axis=1)

    def has(self, part: Part) -> bool:
        if part == "ratings":
            return self.kind == "ratings"
        if part == "places":
            return bool(self.located.any())
        return (self.links if part == "links" else self.tags).nnz > 0

    def summary(self) -> dict[str, int | float | str]:
        """Counts. `users` includes those known only from links; a friendship is one link."""
        users, items = self.matrix.shape
        return {
            "kind": self.kind,
            "users": users,
            "active_users": int(np.count_nonzero(np.diff(self.matrix.indptr))),
            "items": items,
            "interactions": self.matrix.nnz,
            "density": self.matrix.nnz / max(users * items, 1),
            "links": self.links.nnz if self.directed else self.links.nnz // 2,
            "tags": len(self.tag_names),
            "places": int(self.located.sum()),
        }

    @property
    def interactions(self) -> pd.DataFrame:
        """A row for each user and item pair: user, item, value."""
        return self.table(self.matrix)

    @property
    def test(self) -> pd.DataFrame | None:
        """The test part that came with the data, as user, item, value; None without one."""
        return self.table(self.given["test"]) if "test" in self.given else None

    def table(self, cells: csr_array) -> pd.DataFrame:
        """A users × items matrix as rows of user, item, value."""
        return pd.DataFrame(
            {
                "user": self.users.labels[entry_rows(cells)],
                "item": self.items.labels[cells.indices],
                "value": cells.data,
            }
        )

    @cached_property
    def like_threshold(self) -> float:
        """A value is liked if it is at least this. Every visit is, and so is a scale's only rating."""
        if self.kind == "counts":
            return -np.inf
        if self.lowest_liked is not None:
            return self.lowest_liked
        low, high = self.scale
        return float(np.nextafter((low + high) / 2, np.inf)) if low < high else -np.inf

    def with_liked(self, liked: Liked | str) -> Dataset:
        """The same data under another rule for which ratings count as liked.

        List models aim at liked items, and only those are hits when lists are scored. `liked` is
        "middle" for ratings above the middle of the scale, "any" for every rating, as most papers have
        it, or the lowest liked rating, such as 4. Counts have no dislikes, so they stay as they are.
        """
        setting = checked_liked(liked)
        if self.kind == "counts":
            return self
        if isinstance(setting, float) and setting > self.scale[1]:
            raise ParameterError(
                f"With liked={setting:g} nothing is liked: the highest rating in {self.name} is "
                f"{self.scale[1]:g}. Choose a lower one."
            )
        lowest = setting if isinstance(setting, float) else None if setting == "middle" else -np.inf
        if (lowest, setting) == (self.lowest_liked, self.origin.liked):
            return self
        return replace(self, lowest_liked=lowest, origin=replace(self.origin, liked=setting))

    @cached_property
    def liked_sentence(self) -> str:
        """What counts as liked, in words for a page or a report."""
        if self.kind == "counts":
            return "Every visit, play or click counts as liked."
        values = self.liked.data
        if len(values) == self.matrix.nnz:
            return "Any rating counts as liked."
        if not len(values):
            return "No rating counts as liked."
        low, high = self.scale
        rule = f"Ratings of {values.min():g}{'' if values.min() == high else ' or more'} count as liked"
        if self.origin.liked == "middle":
            rule += f", being above the middle of the scale from {low:g} to {high:g}"
        return f"{rule}: {len(values) / self.matrix.nnz:.0%} of all ratings."

    def only_liked(self, cells: csr_array) -> csr_array:
        """Those of these ratings or counts that are liked."""
        liked = cells.data >= self.like_threshold
        return cells if liked.all() else select_entries(cells, liked)

    @cached_property
    def liked(self) -> csr_array:
        """The cells of `matrix` that list models aim at. The rest are disliked."""
        return self.only_liked(self.matrix)

    def keeping(self, cells: np.ndarray) -> Dataset:
        """A training part: the stored cells where the mask `cells` is true, with every id in its place.

        What a user did with any other item goes too: its time and their tags on it.
        """
        held = [select_entries(self.matrix, ~cells), *self.given.values()]
        users, items, _ = self.taggings.T
        return replace(
            self._without_taggings(np.any([contains(part, users, items) for part in held], axis=0)),
            matrix=select_entries(self.matrix, cells),
            times=None if self.times is None else self.times[cells],
            revisits=self.revisits_of(np.flatnonzero(cells)),
            given={},
            # A part may miss an end of the scale, and must still agree with the whole on what is liked.
            lowest_liked=self.like_threshold,
        )

    def _without_taggings(self, gone: np.ndarray) -> Dataset:
        if not gone.any():
            return self
        (_, items, tags), counts = self.taggings.T, self.tags
        # A tag on rows of ratings counts once however many gave it, and stays while one of them does.
        given = from_entries(items, tags, np.ones(len(items)), counts.shape)
        left = from_entries(items[~gone], tags[~gone], np.ones((~gone).sum()), counts.shape)
        return replace(
            self,
            tags=counts.minimum(counts - counts.minimum(given) + left),
            taggings=self.taggings[~gone],
            tagging_times=None if self.tagging_times is None else self.tagging_times[~gone],
        )

    def revisits_of(self, cells: np.ndarray) -> np.ndarray:
        """The `revisits` of the stored cells at these sorted places, in a matrix that has only those."""
        if not len(self.revisits):
            return self.revisits
        places = np.full(self.matrix.nnz, -1)
        places[cells] = np.arange(len(cells))
        rows = np.column_stack([places[self.revisits[:, 0].astype(int)], self.revisits[:, 1:]])
        return rows[rows[:, 0] >= 0]

    def before(self, moments: np.ndarray) -> Dataset:
        """Without each user's repeated visits, tags and links from their own entry of `moments` onward."""
        data = self._visited_before(moments)._linked_before(moments)
        if self.tagging_times is None:
            return data
        return data._without_taggings(self.tagging_times >= moments[self.taggings[:, 0]])

    def _linked_before(self, moments: np.ndarray) -> Dataset:
        ends = self.link_times[:, :2].astype(np.int32)
        late = self.link_times[:, 2] >= moments[ends].min(axis=1)
        if not late.any():
            return self
        made_later = from_entries(ends[late, 0], ends[late, 1], np.ones(late.sum()), self.links.shape)
        links = select_entries(self.links, ~contains(made_later, entry_rows(self.links), self.links.indices))
        return replace(self, links=links, link_times=self.link_times[~late])

    def _visited_before(self, moments: np.ndarray) -> Dataset:
        cells, times, counts = self.revisits.T
        cells = cells.astype(int)
        late = times >= moments[entry_rows(self.matrix)[cells]]
        if not late.any():
            return self
        earlier = self.matrix.data - np.bincount(cells[late], counts[late], self.matrix.nnz)
        return replace(self, matrix=with_values(self.matrix, earlier), revisits=self.revisits[~late])

    @cached_property
    def grades(self) -> csr_array:
        """How much each item was liked: ratings as they are, counts as log(1 + count)."""
        return self.matrix if self.kind == "ratings" else with_values(self.matrix, np.log1p(self.matrix.data))

    @cached_property
    def scale(self) -> tuple[float, float]:
        """The lowest and highest grade."""
        return float(self.grades.data.min()), float(self.grades.data.max())

    @cached_property
    def friends(self) -> csr_array:
        """users × users: one where a link runs in either direction."""
        return pattern(self.links + self.links.T.tocsr())

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that can change a result: equal for equal data, whatever its files looked like."""
        if self.times is None and self.lowest_liked is None and not len(self.taggings) and not self.given:
            return self.identity
        arrays: list[Any] = [self.taggings, [] if self.times is None else self.times, [self.like_threshold]]
        if len(self.revisits):
            # A sum of the rows' hashes does not depend on their order.
            hashes = pd.util.hash_pandas_object(pd.DataFrame(self.revisits), index=False)
            arrays.append([hashes.to_numpy().sum()])
        if self.tagging_times is not None:
            arrays.append(self.tagging_times)
        if len(self.link_times):
            arrays.append(self.link_times)
        for part in sorted(self.given):
            arrays += [self.given[part].indptr, self.given[part].indices, self.given[part].data]
        digest = hashlib.sha256(f"{self.identity} {sorted(self.given)} {list(map(len, arrays))}".encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array, "<f8").ravel().data)
        return digest.hexdigest()[:20]

    @cached_property
    def identity(self) -> str:
        """A digest of the ids, names and values alone. Saved runs are filed under it: never change it."""
        digest = hashlib.sha256(f"{self.kind} {self.directed} {self.matrix.shape} {self.tag_names}".encode())
        for matrix in (self.matrix, self.links, self.tags):
            for array, dtype in ((matrix.indptr, "<i4"), (matrix.indices, "<i4"), (matrix.data, "<f8")):
                digest.update(np.ascontiguousarray(array, dtype).data)
        digest.update(np.nan_to_num(self.coordinates, nan=999).astype("<f8").tobytes())
        for index in (self.users.labels, self.users.names, self.items.labels, self.items.names):
            digest.update("\0".join(index.tolist()).encode())
        return digest.hexdigest()[:20]
