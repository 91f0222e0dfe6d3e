"""What the prior knows of a user or an item before it reads the values of any ratings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from socialrec_core.data.sparse import pattern, row_sizes, unit_rows
from socialrec_core.models.known import Newcomer
from socialrec_core.models.storable import storable

# A count that hardly varies is not stretched further than this when it is standardised.
_LEAST_SPREAD = 0.5


def _log_sizes(matrices: list[csr_array]) -> np.ndarray:
    return np.log1p(np.column_stack([row_sizes(each) for each in matrices]))


@storable
@dataclass(frozen=True, eq=False)
class Features:
    """Turns one side's ratings, and its links or tags, into groups of features."""

    mean: np.ndarray
    spread: np.ndarray
    """Of the logs of how many ratings, and how many links or tags, a row has."""
    who_rated_what: bool

    @classmethod
    def of(cls, ratings: csr_array, others: list[csr_array], who_rated_what: bool) -> Features:
        logs = _log_sizes([ratings, *others])[row_sizes(ratings) > 0]
        return cls(logs.mean(axis=0), np.maximum(logs.std(axis=0), _LEAST_SPREAD), who_rated_what)

    @property
    def link_groups(self) -> int:
        return len(self.mean) - 1

    def groups(self, ratings: csr_array, others: list[csr_array]) -> list[csr_array]:
        """First a constant and the standardised counts, then the cells of each matrix at length one."""
        standard = (_log_sizes([ratings, *others]) - self.mean) / self.spread
        activity = csr_array(np.column_stack([np.ones(len(standard)), standard]))
        return [activity, *map(unit_rows, [pattern(ratings)] * self.who_rated_what + others)]

    def of_person(self, person: Newcomer) -> csr_array:
        """All groups side by side, in one row. A newcomer's friendships run both ways."""
        return hstack(self.groups(person.ratings, [person.friends] * self.link_groups), format="csr")
