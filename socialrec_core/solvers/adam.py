"""Adam (Kingma and Ba, 2015): gradient steps scaled by each unknown's own recent gradients."""

import numpy as np

from socialrec_core.compute.threads import kernel, over_rows

# How much of the running mean of the gradient, and of its square, each step keeps.
_MEAN_KEPT, _SQUARE_KEPT = np.float32(0.9), np.float32(0.99)
_TINY = np.float32(1e-8)


@kernel
def _step(
    start: int,
    stop: int,
    point: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    rate: np.float32,
) -> None:
    for at in range(np.uint64(start), np.uint64(stop)):
        mean[at] = gradient[at] + _MEAN_KEPT * (mean[at] - gradient[at])
        square[at] = gradient[at] ** 2 + _SQUARE_KEPT * (square[at] - gradient[at] ** 2)
        point[at] -= rate * mean[at] / (np.sqrt(square[at]) + _TINY)


class Adam:
    """Moves `point`, a contiguous float32 array, in place."""

    def __init__(self, point: np.ndarray) -> None:
        self.point, self.count = point, 0
        self.mean, self.square = np.zeros((2, point.size), np.float32)

    def step(self, gradient: np.ndarray, rate: float) -> None:
        self.count += 1
        # Both running means start at zero, and this undoes that bias.
        unbiased = rate * (1 - _SQUARE_KEPT**self.count) ** 0.5 / (1 - _MEAN_KEPT**self.count)
        flat = self.point.ravel(), gradient.ravel(), self.mean, self.square
        over_rows(_step, self.point.size, *flat, np.float32(unbiased), cost=1 / 8)
