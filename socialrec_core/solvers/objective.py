"""What every solver shares: named blocks of unknowns, a loss made of named terms, and when to stop."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

Blocks = dict[str, np.ndarray]
Term = Callable[[Blocks, Blocks | None], float]
"""``term(point, gradient)`` returns its value, and adds its slope to `gradient` if that is given."""
Objective = Mapping[str, Term]


class Iterate(NamedTuple):
    """A point that the solver will not change again, and its loss by term."""

    point: Blocks
    terms: dict[str, float]

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


def measure(objective: Objective, point: Blocks, gradient: Blocks | None = None) -> Iterate:
    return Iterate(point, {name: float(term(point, gradient)) for name, term in objective.items()})


def until_converged(
    iterates: Iterator[Iterate], limit: int, tolerance: float = 1e-3
) -> Iterator[tuple[int, Iterate, bool]]:
    """Number the iterates from 0 to at most `limit`, and say whether each is the converged one.

    Converged means that two steps running moved the loss by less than `tolerance` of both what is left
    and what has been gained since the first step, which mostly undoes the random start. The second
    stops a slow beginning from passing for an end.
    """
    first = previous = 0.0
    quiet = 0
    for iteration, iterate in zip(range(limit + 1), iterates, strict=False):
        if iteration <= 1:
            first = iterate.loss
        else:
            small = tolerance * np.clip(first - iterate.loss, 1e-4 * abs(iterate.loss), abs(iterate.loss))
            quiet = quiet + 1 if abs(previous - iterate.loss) <= small else 0
        yield iteration, iterate, quiet >= 2
        if quiet >= 2:
            return
        previous = iterate.loss
