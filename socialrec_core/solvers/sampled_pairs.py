"""BPR's stochastic ascent, in parallel and repeatable.

Users and items are each dealt into the same number of groups, which depends on the data alone. Threads
work at once only on group pairs that share no user and no item, so no update can race another.
"""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import LANES, load, splat, store, to_lanes, total
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import entry_rows

_CELLS_PER_GROUP = 30_000
_MOST_GROUPS = 8
_BATCH = 64
_FILTER_BITS_PER_CELL = 32
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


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
    rate: np.float32,
    bias_rate: np.float32,
    decay: np.float32,
) -> None:
    width, keep, one = users.shape[1], splat(decay), np.float32(1)
    rivals, slopes = np.empty(_BATCH, np.int32), np.empty(_BATCH, np.float32)
    for group in range(start, stop):
        other = (group + turn) % len(ends)
        state, choices = seeds[group, turn], np.uint64(arcs[other + 1] - arcs[other])
        for first in range(ends[group, other], ends[group, other + 1], _BATCH):
            count = min(_BATCH, ends[group, other + 1] - first)
            # The unseen items are drawn in a loop of their own, so that their cache misses overlap.
            for at in range(count):
                state = state * np.uint64(6364136223846793005) + _GOLDEN
                user = np.uint32(cells[first + at, 0])
                rival = ring[np.uint64(arcs[other]) + ((state >> np.uint64(32)) * choices >> np.uint64(32))]
                slot = _slot(user, rival, shift)
                if bits[slot >> np.uint64(6)] >> (slot & np.uint64(63)) & np.uint64(1):
                    low, size = indptr[user], indptr[user + 1] - indptr[user]
                    while size > 1:
                        low += size // 2 * (indices[np.uint32(low + size // 2)] <= rival)
                        size -= size // 2
                    rival = -1 if indices[low] == rival else rival
                rivals[at] = rival
            # The whole batch is scored before any update, so that no sample waits for the one before it.
            for at in range(count):
                liked, unseen = np.uint32(cells[first + at, 1]), np.uint32(max(rivals[at], 0))
                u, i, j = cells[first + at, 0] * width, liked * width, unseen * width
                gap = splat(0)
                for k in range(0, width, LANES):
                    gap = gap + load(users, u + k) * (load(items, i + k) - load(items, j + k))
                slopes[at] = total(gap) + bias[liked] - bias[unseen]
            for at in range(count):
                # exp(x) as (1 + x / 1024)^1024, which the compiler can do sixteen at a time.
                odds = max(one + slopes[at] * np.float32(1 / 1024), np.float32(0.97))
                for _ in range(10):
                    odds *= odds
                slopes[at] = one / (one + odds)
            for at in range(count):
                if rivals[at] < 0:
                    continue
                liked, unseen, slope = np.uint32(cells[first + at, 1]), np.uint32(rivals[at]), slopes[at]
                u, i, j = cells[first + at, 0] * width, liked * width, unseen * width
                push = splat(rate * slope)
                for k in range(0, width, LANES):
                    taste, good, bad = load(users, u + k), load(items, i + k), load(items, j + k)
                    store(users, u + k, keep * taste + push * (good - bad))
                    store(items, i + k, keep * good + push * taste)
                    store(items, j + k, keep * bad - push * taste)
                bias[liked] = decay * bias[liked] + bias_rate * slope
                bias[unseen] = decay * bias[unseen] - bias_rate * slope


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
        rates = np.array([rate, rate * biased, 1 - rate * ridge], np.float32)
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
                *rates,
                cost=10 * share / groups,
            )
