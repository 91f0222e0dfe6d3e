"""LightGCN's arithmetic: vectors averaged over a graph, BPR's loss on the result, and its gradient.

Every matrix of vectors here is float32 and laid out by `lane_zeros`, with the users' rows before the items'.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import block_array, csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.lanes import LANES, lane_zeros, load, splat, store, total
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import column_sizes, entry_rows, pattern, row_sizes, transpose, with_values
from socialrec_core.solvers.products import inner


@kernel
def _multiply(
    start: int,
    stop: int,
    matrix: Arrays,
    vectors: np.ndarray,
    base: np.ndarray,
    scale: float,
    out: np.ndarray,
) -> None:
    indptr, indices, values = matrix
    width = vectors.shape[1]
    for row in range(start, stop):
        for k in range(0, width, LANES):
            sums = load(base, row * width + k) if len(base) else splat(0)
            for cell in range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])):
                sums = sums + splat(values[cell]) * load(vectors, indices[cell] * width + k)
            store(out, row * width + k, sums * splat(scale))


def _product(
    matrix: csr_array, vectors: np.ndarray, out: np.ndarray, base: np.ndarray | None = None, scale: float = 1
) -> np.ndarray:
    """``out = scale · (base + matrix @ vectors)``. Whole lanes make it faster than `sparse_product`."""
    added = out[:0] if base is None else base
    over_rows(
        _multiply, matrix.indptr, arrays(matrix), vectors, added, float(scale), out, cost=out.shape[1] / 16
    )
    return out


@kernel
def _compare(
    start: int,
    stop: int,
    liked: Arrays,
    users: np.ndarray,
    items: np.ndarray,
    compared: np.ndarray,
    slopes: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Each user's loss, and its slope in the score of each item of `compared`.

    A row of `compared` is a liked item and then the items drawn against it. A drawn item that the user
    likes too is skipped.
    """
    indptr, indices, _ = liked
    width, draws = users.shape[1], compared.shape[1] - 1
    last_fan = np.full(len(items), -1, np.int32)
    for user in range(start, stop):
        cells = range(np.uint64(indptr[user]), np.uint64(indptr[user + 1]))
        for cell in cells:
            last_fan[indices[cell]] = user
            for place in range(draws + 1):
                sums = splat(0)
                for k in range(0, width, LANES):
                    sums = sums + load(users, user * width + k) * load(
                        items, compared[cell, place] * width + k
                    )
                slopes[cell, place] = total(sums)
        for cell in cells:
            own, slopes[cell, 0] = slopes[cell, 0], 0
            for place in range(1, draws + 1):
                gap, weight = own - slopes[cell, place], (last_fan[compared[cell, place]] != user) / draws
                odds = np.exp(-abs(gap))
                losses[user] += weight * (np.log(1 + odds) + max(-gap, 0))
                slopes[cell, place] = weight * (odds if gap > 0 else 1) / (1 + odds)
                slopes[cell, 0] -= slopes[cell, place]


@dataclass(frozen=True, eq=False)
class Graph:
    """The graph of users and the items that they like, and LightGCN's loss on it."""

    liked: csr_array
    adjacency: csr_array
    """Â: each edge weighs one over the root of both its ends' degrees."""
    layers: int
    uses: np.ndarray
    """How many triples of a step each node is expected to be in. The ridge grows with this."""

    @classmethod
    def of(cls, liked: csr_array, friends: csr_array | None, layers: int) -> Graph:
        edges = block_array([[friends, pattern(liked)], [pattern(liked).T, None]], format="csr")
        degrees = row_sizes(edges).astype(float)
        adjacency = with_values(edges, (degrees[entry_rows(edges)] * degrees[edges.indices]) ** -0.5)
        uses = np.concatenate([row_sizes(liked), column_sizes(liked) + liked.nnz / liked.shape[1]])
        return cls(liked, adjacency, layers, uses.astype(np.float32)[:, None])

    def propagate(self, vectors: np.ndarray) -> np.ndarray:
        """The mean of E, ÂE, Â²E and so on, summed as E + Â(E + Â(…))."""
        result = vectors
        for layer in range(1, self.layers + 1):
            scale = 1 / (layer + 1) if layer == self.layers else 1
            result = _product(self.adjacency, result, lane_zeros(*vectors.shape), vectors, scale)
        return result

    def loss(
        self, vectors: np.ndarray, drawn: np.ndarray, ridge: float
    ) -> tuple[dict[str, float], np.ndarray]:
        """The loss by term, and its gradient. `drawn` has a row of random items for each liked cell."""
        liked, count = self.liked, self.liked.shape[0]
        final, gradient = self.propagate(vectors), lane_zeros(*vectors.shape)
        compared = np.column_stack([liked.indices, drawn]).astype(np.int32, copy=False)
        slopes, losses, per_cell = np.empty(compared.shape), np.zeros(count), compared.shape[1]
        sides = final[:count], final[count:]
        over_rows(_compare, liked.indptr, arrays(liked), *sides, compared, slopes, losses, cost=10 * per_cell)
        by_user = csr_array((slopes.ravel(), compared.ravel(), liked.indptr * per_cell), shape=liked.shape)
        _product(by_user, sides[1], gradient[:count])
        _product(transpose(by_user), sides[0], gradient[count:])
        # Propagation is linear and symmetric, so the chain rule is the same propagation again.
        gradient, shrinking = self.propagate(gradient), ridge * self.uses * vectors
        gradient += shrinking
        return {"ranking loss": float(losses.sum()), "ridge": inner(shrinking, vectors) / 2}, gradient
