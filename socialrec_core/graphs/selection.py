"""The best few of one row's matches, chosen without a heap, whose branches a processor cannot predict."""

import numpy as np

from socialrec_core.compute.threads import kernel

# Scores closer than this tie.
_GRAIN = 2.0**-40


@kernel
def _drop_hopeless(others: np.ndarray, scores: np.ndarray, k: int) -> int:
    """Deal the scores into `k` piles: the weakest pile's best is a bar that at least `k` reach."""
    bar, pile = np.inf, len(scores) // k
    for first in range(0, k * pile, pile):
        best = 0.0
        for position in range(np.uint64(first), np.uint64(first + pile)):
            best = max(best, scores[position])
        bar = min(bar, best - _GRAIN)
    kept = 0
    for position in range(len(scores)):
        other, score = others[position], scores[position]
        others[np.uint64(kept)], scores[np.uint64(kept)] = other, score
        kept += score >= bar
    return kept


@kernel
def kth_largest(keys: np.ndarray, k: int) -> tuple[float, int]:
    """That key, and how many of its equals are among the `k` largest. Quickselect, which spoils `keys`."""
    count = len(keys)
    while True:
        a, b, c = keys[0], keys[count >> 1], keys[count - 1]
        pivot, above, equal, kept = max(min(a, b), min(max(a, b), c)), 0, 0, 0
        for position in range(count):
            above += keys[position] > pivot
            equal += keys[position] == pivot
        if above < k <= above + equal or not equal:  # Only NaN has no equal.
            return pivot, k - above
        upward = k <= above
        for position in range(count):
            key = keys[position]
            keys[np.uint64(kept)] = key
            kept += key > pivot if upward else key < pivot
        count, k = kept, k if upward else k - above - equal


@kernel
def keep_best(row: int, others: np.ndarray, scores: np.ndarray, k: int, room: np.ndarray) -> int:
    """Move the `k` highest positive `scores` and their `others` to the front, and count them.

    `room` is working space for twice as many as there are scores.
    """
    if len(scores) <= k:
        return len(scores)
    count = _drop_hopeless(others, scores, k) if len(scores) > 10 * k else len(scores)
    keys, spare = room[:count], room[count : 2 * count]
    for position in range(count):
        # Ties fall to a hash of the pair: by position, the first rows would become hubs.
        mixed = (row * 0x2545F491 + np.int64(others[position]) * 0x61C88647) & 0x7FFFFFFF
        mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D >> 11) & 0xFFFFF
        keys[position] = spare[position] = (np.int64(scores[position] / _GRAIN + 0.5) << 20) | mixed
    (bar, ties), kept = kth_largest(spare, k), 0
    for position in range(count):
        others[np.uint64(kept)], scores[np.uint64(kept)] = others[position], scores[position]
        ties -= keys[position] == bar
        kept += (keys[position] > bar) | ((keys[position] == bar) & (ties >= 0))
    return kept
