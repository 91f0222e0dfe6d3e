"""Gradient methods, for any objective. Both yield the start first and never end."""

from collections import deque
from collections.abc import Iterator

import numpy as np

from socialrec_core.compute.threads import kernel
from socialrec_core.solvers.objective import Blocks, Iterate, Objective, measure
from socialrec_core.solvers.products import inner

# A step that still raises the loss after this many halvings is not taken.
_HALVINGS = 40
# How many past steps L-BFGS estimates the curvature from.
_MEMORY = 5


def _flatten(blocks: Blocks) -> np.ndarray:
    return np.concatenate([block.ravel() for block in blocks.values()], dtype=np.float64)


def _like(shapes: Blocks, flat: np.ndarray) -> Blocks:
    pieces = np.split(flat, np.cumsum([block.size for block in shapes.values()])[:-1])
    return {
        name: piece.reshape(block.shape) for (name, block), piece in zip(shapes.items(), pieces, strict=True)
    }


def _with_gradient(objective: Objective, shapes: Blocks, flat: np.ndarray) -> tuple[Iterate, np.ndarray]:
    gradient = np.zeros_like(flat)
    return measure(objective, _like(shapes, flat), _like(shapes, gradient)), gradient


def plain_descent(
    objective: Objective,
    start: Blocks,
    rate: float,
    *,
    guarded: bool = False,
    regrowth: float = 1,
    floor: float | None = None,
) -> Iterator[Iterate]:
    """Steps of `rate` times the gradient, projected to stay at or above `floor` if that is given.

    Too high a rate diverges, unless `guarded` halves it whenever a step would raise the loss. Each step
    that is taken then multiplies it by `regrowth`, up to the rate that was asked for.
    """
    flat, highest = _flatten(start), rate
    current, gradient = _with_gradient(objective, start, flat)
    while True:
        yield current
        for _ in range(_HALVINGS):
            moved = flat - rate * gradient
            if floor is not None:
                np.maximum(moved, floor, out=moved)
            trial, slope = _with_gradient(objective, start, moved)
            if not guarded or trial.loss <= current.loss:
                flat, current, gradient = moved, trial, slope
                rate = min(rate * regrowth, highest)
                break
            rate /= 2


@kernel
def _add_scaled(target: np.ndarray, scale: float, source: np.ndarray) -> None:
    for index in range(len(target)):
        target[index] += scale * source[index]


def lbfgs(objective: Objective, start: Blocks, curvature: Blocks) -> Iterator[Iterate]:
    """Limited-memory BFGS with backtracking. It needs no learning rate, and the loss never rises.

    `curvature` is a rough positive diagonal of the Hessian, broadcastable to each block. It gives
    each row a step length of its own. One length for all would be far too short for users with few ratings.
    """
    flat = _flatten(start)
    inverse_diagonal = 1 / _flatten(
        {name: np.broadcast_to(curvature[name], block.shape) for name, block in start.items()}
    )
    current, gradient = _with_gradient(objective, start, flat)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_MEMORY)
    scale = 1.0
    while True:
        yield current
        direction, weights = -gradient, []
        for step, change, overlap in reversed(history):
            weights.append(inner(step, direction) / overlap)
            _add_scaled(direction, -weights[-1], change)
        direction *= inverse_diagonal
        direction *= scale
        for (step, change, overlap), weight in zip(history, reversed(weights), strict=True):
            _add_scaled(direction, weight - inner(change, direction) / overlap, step)
        expected_change = inner(direction, gradient)
        for _ in range(_HALVINGS):
            moved = flat + direction
            trial, slope = _with_gradient(objective, start, moved)
            if trial.loss <= current.loss + 1e-4 * min(expected_change, 0):
                change = slope - gradient
                if (overlap := inner(direction, change)) > 1e-12:
                    history.append((direction, change, overlap))
                    scale = overlap / inner(change, inverse_diagonal * change)
                else:
                    # The loss curves downward here, as it does near all-zero factors. The remembered
                    # curvature no longer applies, and a longer step is safe.
                    history.clear()
                    scale *= 2
                flat, current, gradient = moved, trial, slope
                break
            direction, expected_change = direction / 2, expected_change / 2
