"""How well found communities agree with those that a synthetic dataset's generator planted."""

from dataclasses import dataclass

import numpy as np

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.layout import best_match


@dataclass(frozen=True)
class Recovery:
    side: Side
    planted: int
    """How many communities were planted."""
    share: float
    """Of all users or items, those placed right once each planted community is paired with one found."""
    score: float
    """The adjusted Rand index, which is 1 for the planted partition and about 0 for a random one."""

    @property
    def sentence(self) -> str:
        return (
            f"The generator planted {self.planted} communities, and {self.share:.0%} of the {self.side} were"
            f" put in the right one. The adjusted Rand index is {self.score:.2f}: 1 is perfect, 0 is chance."
        )


def recovery(data: Dataset, side: Side, labels: np.ndarray) -> Recovery | None:
    """Compare each node's community in `labels` with the truth; None if nothing was planted.

    A node without a community counts as wrongly placed, and as a group of its own.
    """
    if side not in data.planted:
        return None
    truth, placed = np.unique(data.planted[side], return_inverse=True)[1], labels != ISOLATED
    shared = np.zeros((truth.max() + 1, max(labels.max(), 0) + 1))
    np.add.at(shared, (truth[placed], labels[placed]), 1)
    right = sum(shared[row, column] for row, column in enumerate(best_match(shared)) if column >= 0)
    both, in_truth, in_found = (_pairs(sizes) for sizes in (shared, np.bincount(truth), shared.sum(axis=0)))
    by_chance = in_truth * in_found / max(_pairs(np.array(len(truth))), 1)
    room = (in_truth + in_found) / 2 - by_chance
    return Recovery(side, len(shared), float(right / len(truth)), (both - by_chance) / room if room else 1.0)


def _pairs(sizes: np.ndarray) -> float:
    """How many pairs lie inside groups of these sizes."""
    return float((sizes * (sizes - 1) / 2).sum())
