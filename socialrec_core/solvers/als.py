"""Alternating least squares, for squared loss with a ridge and any pulls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import to_lanes
from socialrec_core.data.sparse import transpose, with_values
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.penalties import Pull, Ridge
from socialrec_core.solvers.row_solve import solve_rows

OTHER = {"users": "items", "items": "users"}


@dataclass(frozen=True, eq=False)
class Targets:
    """The cells to fit, as float32, with a row for each user and again with a row for each item."""

    by: dict[str, csr_array]

    @classmethod
    def of(cls, matrix: csr_array) -> Targets:
        by_user = with_values(matrix, matrix.data.astype(np.float32))
        return cls({"users": by_user, "items": transpose(by_user)})


def solve_side(
    targets: csr_array, other: np.ndarray, biased: bool, precision: np.ndarray, **more: np.ndarray | None
) -> np.ndarray:
    """The best factors and bias of each row of `targets`, given the `other` side's. See `solve_rows`."""
    columns = to_lanes(other)
    columns[:, other.shape[1] - 1] = biased
    return solve_rows(targets, columns, precision, offsets=other[:, -1] * biased, **more)


def als(
    targets: Targets, start: Blocks, ridge: Ridge, pulls: Sequence[Pull] = (), biased: bool = True
) -> Iterator[Blocks]:
    """The start, then the factors after each sweep over the users and the items.

    A pull is replaced by its slope at the current point and a diagonal curvature. Rows then stay
    independent, so they solve in parallel and repeatably. Half of the pull's bound is the least
    curvature at which the loss never rises, and so gives the longest safe steps.
    """
    point = {side: np.asarray(start[side], np.float32) for side in OTHER}
    own = {side: [pull for pull in pulls if pull.block == side and pull.weight] for side in OTHER}
    stiffness = {side: sum(pull.weight * pull.bound[:, None] / 2 for pull in own[side]) for side in OTHER}
    precision = {
        side: np.broadcast_to(ridge.weights[side] + stiffness[side], point[side].shape).astype(
            np.float32, "C"
        )
        for side in OTHER
    }
    while True:
        yield dict(point)
        for side in OTHER:
            rows, toward = point[side], None
            if own[side]:
                toward = stiffness[side] * rows - sum(pull.slope(rows) for pull in own[side])
            point[side] = solve_side(
                targets.by[side], point[OTHER[side]], biased, precision[side], pull=toward
            )
