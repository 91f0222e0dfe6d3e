"""The immutable dataset that every other layer reads."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.ids import Ids
from socialrec_core.data.sparse import entry_rows, pattern, with_values

Kind = Literal["ratings", "counts"]
Side = Literal["users", "items"]
Part = Literal["ratings", "links", "tags", "places"]

PART_NAMES: dict[Part, str] = {
    "ratings": "ratings",
    "links": "trust or friend links",
    "tags": "item tags",
    "places": "place coordinates",
}


@dataclass(frozen=True)
class Origin:
    """``filtered(load(source), **filters)`` gives the dataset again."""

    source: tuple[str, ...] = ()
    """A sample's or public dataset's name, or absolute paths. Empty for an upload."""
    filters: dict[str, int] = field(default_factory=dict)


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
    notes: tuple[str, ...] = ()
    """What loading did, a sentence each."""
    credit: str = ""
    synthetic: bool = False
    planted: dict[Side, np.ndarray] = field(default_factory=dict)
    """The generator's community of each user and item. For checking results, never for learning."""
    origin: Origin = field(default_factory=Origin)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {self.summary()})"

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
        return pd.DataFrame(
            {
                "user": self.users.labels[entry_rows(self.matrix)],
                "item": self.items.labels[self.matrix.indices],
                "value": self.matrix.data,
            }
        )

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
        """A digest of the ids, names and values: equal for equal data, whatever its files looked like."""
        digest = hashlib.sha256(f"{self.kind} {self.directed} {self.matrix.shape} {self.tag_names}".encode())
        for matrix in (self.matrix, self.links, self.tags):
            for array, dtype in ((matrix.indptr, "<i4"), (matrix.indices, "<i4"), (matrix.data, "<f8")):
                digest.update(np.ascontiguousarray(array, dtype).data)
        digest.update(np.nan_to_num(self.coordinates, nan=999).astype("<f8").tobytes())
        for index in (self.users.labels, self.users.names, self.items.labels, self.items.names):
            digest.update("\0".join(index.tolist()).encode())
        return digest.hexdigest()[:20]
