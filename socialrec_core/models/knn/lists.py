"""Each user's best items under a neighbour model, without counting the votes for every item.

Items are visited in blocks, the highest bias first. A user is done once even the strongest vote that
their ratings could cast would not lift the next item into their list.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.compute.top import NOTHING, Top, insert
from socialrec_core.data.sparse import entry_rows, transpose
from socialrec_core.models.parts.votes import Ballot

# The first block has this many items, and each later one half as many as all before it.
_FIRST_BLOCK = 32


@kernel
def _largest_shift(voters: np.ndarray, votes: np.ndarray, strongest: np.ndarray, damping: float) -> float:
    """The most that these votes can add to a score: each one above the result counts at its full weight."""
    shift = 0.0
    while True:
        total, weight = 0.0, damping
        for place in range(len(votes)):
            if votes[place] > shift:
                total += strongest[voters[place]] * votes[place]
                weight += strongest[voters[place]]
        if not total / weight > shift:
            return shift
        shift = total / weight


@kernel
def _best(
    start: int,
    stop: int,
    users: np.ndarray,
    first: Arrays,
    second: Arrays,
    seen: Arrays,
    ranks: np.ndarray,
    biases: np.ndarray,
    offsets: np.ndarray,
    strongest: np.ndarray,
    damping: float,
    relative: bool,
    positions: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Items go by their `ranks` here. `first` holds the votes if `strongest` is given, else the weights."""
    count, by_items = len(biases), len(strongest) > 0
    # For each item, the weighted sum of its votes and the sum of their weights.
    sums, is_seen = np.zeros((count, 2)), np.zeros(count, np.bool_)
    voted_on, cursors = np.empty(count + 1, np.uint32), np.empty(len(second[0]), np.uint64)
    for place in range(start, stop):
        user = users[place]
        # An unknown user has empty rows.
        row, end = max(user, 0), user + 1
        begin, finish = first[0][row], first[0][end]
        voters, amounts = first[1][begin:finish], first[2][begin:finish]
        own = seen[1][seen[0][row] : seen[0][end]]
        ceiling = _largest_shift(voters, amounts, strongest, damping) if by_items and relative else np.inf
        for item in own:
            is_seen[ranks[item]] = True
        for slot in range(len(voters)):
            cursors[slot] = second[0][voters[slot]]
        low, worst, offset = 0, -np.inf, offsets[place]
        while low < count and offset + biases[low] + ceiling > worst:
            high, found = min(low + max(low // 2, _FIRST_BLOCK), count), 0
            for slot in range(len(voters)):
                cell, last, amount = cursors[slot], second[0][voters[slot] + 1], amounts[slot]
                while cell < last and second[1][cell] < high:
                    rank = second[1][cell]
                    value, weight = second[2][cell], sums[rank, 1]
                    voted_on[np.uint64(found)] = rank
                    found += weight == 0
                    sums[rank, 0] += amount * value
                    sums[rank, 1] = weight + (value if by_items else amount)
                    cell += np.uint64(1)
                cursors[slot] = cell
            for plain in range(low, high):
                if offset + biases[plain] <= worst:
                    break
                if sums[plain, 1] == 0 and not is_seen[plain]:
                    worst = insert(positions, scores, place, plain, offset + biases[plain])
            for rank in voted_on[:found]:
                usual, total, weight = offset + biases[rank], sums[rank, 0], sums[rank, 1]
                score = usual + (total if relative else total - weight * usual) / (weight + damping)
                if score > worst and not is_seen[rank]:
                    worst = insert(positions, scores, place, np.int64(rank), score)
                sums[rank, 0] = sums[rank, 1] = 0
            low = high
        for item in own:
            is_seen[ranks[item]] = False


@dataclass(frozen=True, eq=False)
class RankedBallot:
    """A ballot with its items renumbered by falling bias."""

    ballot: Ballot
    order: np.ndarray
    biases: np.ndarray
    first: csr_array
    """users × voters."""
    second: csr_array
    """voters × items, with each row in the new order."""
    strongest: np.ndarray
    """Each item's largest weight as a voter; empty if the voters are users."""

    @classmethod
    def of(cls, ballot: Ballot, biases: np.ndarray) -> RankedBallot:
        order = np.argsort(-biases, kind="stable")
        if ballot.side == "users":
            second = transpose(transpose(ballot.ratings)[order])
            return cls(ballot, order, biases[order], ballot.near, second, np.empty(0))
        second, strongest = transpose(ballot.near[order]), np.zeros(len(order))
        np.maximum.at(strongest, entry_rows(second), second.data)
        return cls(ballot, order, biases[order], ballot.ratings, second, strongest)

    def top(self, users: np.ndarray, offsets: np.ndarray, seen: csr_array, n: int) -> Top:
        """The `n` best unseen items of these users, whose own part of the score is `offsets`."""
        top, ranks = Top.empty(len(users), n), np.argsort(self.order)
        matrices = map(arrays, (self.first, self.second, seen))
        settings = self.strongest, float(self.ballot.damping), self.ballot.relative
        steps = self.first.nnz * self.second.nnz / (self.first.shape[0] * max(self.first.shape[1], 1))
        inputs = users.astype(np.int32), *matrices, ranks, self.biases, offsets, *settings
        over_rows(_best, len(users), *inputs, *top, cost=100 + steps)
        items = np.where(top.positions == NOTHING, NOTHING, self.order[top.positions])
        return Top(items.astype(np.int32), top.scores)
