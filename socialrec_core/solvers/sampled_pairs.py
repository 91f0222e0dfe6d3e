"""BPR's stochastic ascent, in parallel and repeatable.

Users and items are each dealt into the same number of groups, which depends on the data alone. Threads
work at once only on group pairs that share no user and no item, so no update can race another.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import LANES, load, splat, store, to_lanes, total
from socialrec_core.compute.threads import inlined, kernel, over_rows
from socialrec_core.data.sparse import entry_rows

# With smaller groups, moving the items' vectors between the cores' caches costs more than a thread saves.
_CELLS_PER_GROUP = 60_000
_MOST_GROUPS = 8
_BATCH = 64
# BPR's default number of factors.
_USUAL_WIDTH = 32
# A table of hashed bits says which cells may be liked. At this size, it is wrong for 3% of the others.
_FILTER_BITS_PER_CELL = 32
# The constants of Fibonacci hashing and of Knuth's linear congruential generator.
_GOLDEN, _MULTIPLIER = np.uint64(0x9E3779B97F4A7C15), np.uint64(6364136223846793005)


@kernel
def _slot(user: int, item: int, shift: int) -> np.uint64:
    return ((np.uint64(user) << np.uint64(32) | np.uint64(item)) * _GOLDEN) >> np.uint64(shift)


@kernel
def _mark(cells: np.ndarray, shift: int, bits: np.ndarray) -> None:
    for cell in range(len(cells)):
        slot = _slot(cells[cell, 0], cells[cell, 1], shift)
        bits[slot >> np.uint64(6)] |= np.uint64(1) << (slot & np.uint64(63))


@kernel
def _deal(
    start: int,
    stop: int,
    cells: np.ndarray,
    bounds: np.ndarray,
    group_of: np.ndarray,
    dealt: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Sort each user group's cells by item group: a pair's lie from ``ends[u, g]`` to ``ends[u, g + 1]``."""
    for group in range(start, stop):
        cursor = np.zeros(ends.shape[1], np.int64)
        cursor[0] = bounds[group]
        for cell in range(bounds[group], bounds[group + 1]):
            cursor[group_of[np.uint32(cells[cell, 1])] + 1] += 1
        for other in range(len(cursor)):
            cursor[other] += cursor[other - 1] if other else 0
            ends[group, other] = cursor[other]
        for cell in range(bounds[group], bounds[group + 1]):
            other = group_of[np.uint32(cells[cell, 1])]
            dealt[cursor[other], 0], dealt[cursor[other], 1] = cells[cell, 0], cells[cell, 1]
            cursor[other] += 1


@inlined
def _learn(
    triples: np.ndarray,
    count: int,
    slopes: np.ndarray,
    users: np.ndarray,
    items: np.ndarray,
    bias: np.ndarray,
    width: int,
    rates: tuple[np.float32, np.float32, np.float32],
) -> None:
    """One step for each of the first `count` triples of a user, a liked item and another."""
    (rate, bias_rate, decay), one = rates, np.float32(1)
    # The whole batch is scored before any update, so that no sample waits for the one before it.
    for at in range(count):
        user, liked, rival = triples[at, 0], triples[at, 1], triples[at, 2]
        u, i, j, gap = user * width, liked * width, rival * width, splat(0)
        for k in range(0, width, LANES):
            gap = gap + load(users, u + k) * (load(items, i + k) - load(items, j + k))
        slopes[at] = total(gap) + bias[liked] - bias[rival]
    for at in range(_BATCH):
        # This computes exp(x) as (1 + x / 1024)^1024, which the compiler can do for many samples at once.
        odds = min(max(one + slopes[at] * np.float32(1 / 1024), np.float32(0.97)), np.float32(1.03))
        for _ in range(10):
            odds *= odds
        slopes[at] = one / (one + odds)
    for at in range(count):
        user, liked, rival = triples[at, 0], triples[at, 1], triples[at, 2]
        u, i, j, keep, push = (
            user * width,
            liked * width,
            rival * width,
            splat(decay),
            splat(rate * slopes[at]),
        )
        for k in range(0, width, LANES):
            taste, good, bad = load(users, u + k), load(items, i + k), load(items, j + k)
            store(users, u + k, keep * taste + push * (good - bad))
            store(items, i + k, keep * good + push * taste)
            store(items, j + k, keep * bad - push * taste)
        bias[liked] = decay * bias[liked] + bias_rate * slopes[at]
        bias[rival] = decay * bias[rival] - bias_rate * slopes[at]


@kernel
def _ascend(
    start: int,
    stop: int,
    turn: int,
    cells: np.ndarray,
    ends: np.ndarray,
    ring: np.ndarray,
    arcs: np.ndarray,
    seeds: np.ndarray,
    indptr: np.ndarray,
    indices: np.ndarray,
    bits: np.ndarray,
    shift: int,
    users: np.ndarray,
    items: np.ndarray,
    bias: np.ndarray,
    rates: tuple[np.float32, np.float32, np.float32],
) -> None:
    triples, slopes = np.empty((_BATCH, 3), np.uint32), np.zeros(_BATCH, np.float32)
    for group in range(start, stop):
        other = (group + turn) % len(ends)
        state, rivals = seeds[group, turn], ring[arcs[other] : arcs[other + 1]]
        for first in range(ends[group, other], ends[group, other + 1], _BATCH):
            count = 0
            # The rivals are drawn in a loop of their own, so that their cache misses overlap.
            for cell in range(np.uint64(first), np.uint64(min(first + _BATCH, ends[group, other + 1]))):
                state = state * _MULTIPLIER + _GOLDEN
                user = np.uint32(cells[cell, 0])
                rival = rivals[(state >> np.uint64(32)) * np.uint64(len(rivals)) >> np.uint64(32)]
                place, slot = np.uint64(count), _slot(user, rival, shift)
                triples[place, 0], triples[place, 1], triples[place, 2] = user, cells[cell, 1], rival
                count += 1
                # A set bit means that the user may like the rival too, and a binary search then decides.
                if bits[slot >> np.uint64(6)] >> (slot & np.uint64(63)) & np.uint64(1):
                    low, size = indptr[user], indptr[user + 1] - indptr[user]
                    while size > 1:
                        low += size // 2 * (indices[np.uint32(low + size // 2)] <= rival)
                        size -= size // 2
                    count -= indices[low] == rival
            # With the width as a constant, the compiler removes the inner loops.
            if users.shape[1] == _USUAL_WIDTH:
                _learn(triples, count, slopes, users, items, bias, _USUAL_WIDTH, rates)
            else:
                _learn(triples, count, slopes, users, items, bias, users.shape[1], rates)


class PairAscent:
    """Owns the factors, which each `run_pass` changes in place."""

    def __init__(
        self, seen: csr_array, users: np.ndarray, items: np.ndarray, rng: np.random.Generator
    ) -> None:
        self.seen, self.rng = seen, rng
        self.users, self.items, self.bias = to_lanes(users), to_lanes(items), np.zeros(len(items), np.float32)
        groups = min(_MOST_GROUPS, max(1, seen.nnz // (2 * _CELLS_PER_GROUP) * 2), seen.shape[1])
        # Users are grouped in runs of equal work, which keeps two threads off one cache line.
        self.bounds = seen.indptr[np.searchsorted(seen.indptr, np.linspace(0, seen.nnz, groups + 1))]
        order = np.concatenate([low + rng.permutation(high - low) for low, high in pairwise(self.bounds)])
        self.cells = np.column_stack([entry_rows(seen)[order], seen.indices[order]])
        self.dealt, self.ends = self.cells.copy(), np.tile(self.bounds.astype(np.int64), (groups, 1))
        self.ring = rng.permutation(len(items)).astype(np.int32)
        self.arcs = np.arange(groups + 1) * len(items) // groups
        self.group_at = np.repeat(np.arange(groups, dtype=np.uint8), np.diff(self.arcs))
        self.shift = 64 - (_FILTER_BITS_PER_CELL * seen.nnz + 64).bit_length()
        self.bits = np.zeros(2 ** (64 - self.shift - 6), np.uint64)
        _mark(self.cells, self.shift, self.bits)

    def run_pass(self, rate: float, ridge: float, biased: bool) -> None:
        """One step for each seen cell, against a random unseen item of the same group."""
        groups, share = len(self.ends), self.seen.nnz / len(self.ends)
        ring = self.ring
        if groups > 1:
            # Item groups are arcs of a ring that turns between passes, so no two items stay apart for good.
            ring, group_of = np.roll(ring, self.rng.integers(len(ring))), np.empty_like(self.group_at)
            group_of[ring] = self.group_at
            over_rows(_deal, groups, self.cells, self.bounds, group_of, self.dealt, self.ends, cost=share)
        draws = (
            self.dealt,
            self.ends,
            ring,
            self.arcs,
            self.rng.integers(2**64, size=(groups, groups), dtype=np.uint64),
        )
        seen = self.seen.indptr, self.seen.indices, self.bits, self.shift
        rates = tuple(map(np.float32, (rate, rate * biased, 1 - rate * ridge)))
        for turn in range(groups):
            over_rows(
                _ascend,
                groups,
                turn,
                *draws,
                *seen,
                self.users,
                self.items,
                self.bias,
                rates,
                cost=10 * share / groups,
            )
