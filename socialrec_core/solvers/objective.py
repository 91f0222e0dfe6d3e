"""What every solver shares: named blocks of unknowns, a loss made of named terms, and when to stop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

Blocks = dict[str, np.ndarray]
Term = Callable[[Blocks, Blocks | None], float]
"""``term(point, gradient)`` returns its value, and adds its slope to `gradient` if that is given."""
Objective = Mapping[str, Term]


class Slope(NamedTuple):
    """A gradient as ``push + steep_push − pull``, each part non-negative where the unknowns are.

    A steep push comes from a term whose degree is twice that of the loss, such as a ridge beside a Poisson
    loss. Multiplicative updates must treat it apart to be sure that the loss falls.
    """

    pull: np.ndarray | float = 0.0
    push: np.ndarray | float = 0.0
    steep_push: np.ndarray | float = 0.0


class SplitTerm(ABC):
    """A term that also gives its gradient as a `Slope`, which multiplicative updates need."""

    blocks: tuple[str, ...]
    """The names of the blocks that it reads."""

    @abstractmethod
    def value(self, point: Blocks) -> float: ...

    @abstractmethod
    def slope(self, point: Blocks, name: str) -> Slope: ...

    def curvature(self, start: Blocks) -> float:
        """Roughly the largest second derivative near a fit under squared error: the scale of a safe step."""
        return 0.0

    def __call__(self, point: Blocks, gradient: Blocks | None) -> float:
        if gradient is not None:
            for name in self.blocks:
                pull, push, steep_push = self.slope(point, name)
                gradient[name] += push + (steep_push - pull)
        return self.value(point)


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

    A run has converged when two steps in a row are small. A step is small if it moves the loss by less
    than `tolerance` times the loss, and by less than `tolerance` times the fall since iteration 1. Without
    the second condition a slow beginning would pass for an end. The fall is counted from iteration 1,
    because the first step mostly undoes the random start.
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
