"""What the hand-written vector instructions buy over plain numba: ``python -m benchmarks.intrinsics``.

Each plain kernel here does the same sums in ordinary loops, as well as we could write them. Everything
runs on one thread, first for this processor and then for one without AVX-512.
"""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator

import numba
import numpy as np

from benchmarks.measure import duration, fastest, header, row
from socialrec_core.compute.csr import arrays
from socialrec_core.compute.lanes import lane_zeros, to_lanes
from socialrec_core.compute.threads import kernel, threads
from socialrec_core.compute.top import Top, insert
from socialrec_core.data.sparse import entry_rows, transpose
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.graphs.kernels import _add_cell
from socialrec_core.solvers.feature_prior import OVERSHOOT, _draw_weights
from socialrec_core.solvers.products import sparse_product, top_products
from socialrec_core.solvers.propagation import _product
from socialrec_core.solvers.row_solve import solve_rows
from socialrec_core.solvers.sampled_pairs import _learn

WITHOUT_AVX512 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+lzcnt,+popcnt"}


@kernel
def plain_solve(cells, design, size, out):
    indptr, indices, values = cells
    gram, target = np.empty((size, size), np.float32), np.empty(size, np.float32)
    for user in range(len(out)):
        # With a row's vectors gathered side by side, each sum is one long loop that numba vectorises.
        count = np.int64(indptr[user + 1] - indptr[user])
        own = np.empty((size + 1, count), np.float32)
        for entry in range(count):
            own[size, entry] = values[indptr[user] + entry]
            for a in range(size):
                own[a, entry] = design[indices[indptr[user] + entry], a]
        for a in range(size + 1):
            for b in range(min(a + 1, size)):
                total = np.float32(a == b)
                for entry in range(count):
                    total += own[a, entry] * own[b, entry]
                for c in range(b):
                    total -= (gram[a, c] if a < size else target[c]) * gram[b, c]
                if a == size:
                    target[b] = total / gram[b, b]
                else:
                    gram[a, b] = np.sqrt(total) if a == b else total / gram[b, b]
        for a in range(size - 1, -1, -1):
            for b in range(a + 1, size):
                target[a] -= gram[b, a] * out[user, b]
            out[user, a] = target[a] / gram[a, a]


@kernel
def plain_top(left, by_factor, positions, scores):
    sums = np.empty(by_factor.shape[1], np.float32)
    for user in range(len(left)):
        sums[:] = 0
        for factor in range(left.shape[1]):
            weight = left[user, factor]
            for item in range(len(sums)):
                sums[item] += weight * by_factor[factor, item]
        worst = -np.inf
        for item in range(len(sums)):
            if sums[item] > worst:
                worst = insert(positions, scores, user, item, sums[item])


@kernel
def plain_pairs(triples, users, items, bias, rates):
    rate, bias_rate, decay = rates
    for at in range(len(triples)):
        u, i, j = triples[at, 0], triples[at, 1], triples[at, 2]
        gap = bias[i] - bias[j]
        for k in range(users.shape[1]):
            gap += users[u, k] * (items[i, k] - items[j, k])
        slope = np.float32(1) / (np.float32(1) + np.exp(gap))
        for k in range(users.shape[1]):
            taste, good, bad = users[u, k], items[i, k], items[j, k]
            users[u, k] = decay * taste + rate * slope * (good - bad)
            items[i, k], items[j, k] = decay * good + rate * slope * taste, decay * bad - rate * slope * taste
        bias[i], bias[j] = decay * bias[i] + bias_rate * slope, decay * bias[j] - bias_rate * slope


@kernel
def vector_pairs(triples, users, items, bias, rates):
    slopes = np.zeros(64, np.float32)
    for first in range(0, len(triples) - 63, 64):
        _learn(triples[first:], 64, slopes, users, items, bias, 32, rates)


@kernel
def plain_weights(indptr, rows, values, precision, ridge, noise, weights, gaps):
    change = np.empty(gaps.shape[1], np.float32)
    for feature in range(len(weights)):
        entries, mass, change[:] = range(np.uint64(indptr[feature]), np.uint64(indptr[feature + 1])), 0.0, 0
        for entry in entries:
            value, user = values[entry], np.uint32(rows[entry])
            mass += value * value
            for k in range(len(change)):
                change[k] += value * gaps[user, k]
        for k in range(len(change)):
            old, certainty = weights[feature, k], precision[k] * mass + ridge[k]
            change[k] = (1 + OVERSHOOT) * (precision[k] * (change[k] + mass * old) / certainty - old)
            change[k] += np.sqrt((1 - OVERSHOOT**2) / certainty) * noise[feature, k]
            weights[feature, k] += change[k]
        for entry in entries:
            value, user = values[entry], np.uint32(rows[entry])
            for k in range(len(change)):
                gaps[user, k] -= value * change[k]


@numba.njit(fastmath={"contract"})
def plain_cell(sums, other, x, y):
    for place, amount in enumerate((1.0, x * y, x, y, x * x, y * y)):
        sums[other, place] += amount


def meeting(add: Callable) -> Callable:
    @numba.njit
    def meet(by_row, by_column, sums):
        for cell in range(by_row[0][len(by_row[0]) // 10]):
            x, item = by_row[2][cell], by_row[1][cell]
            for entry in range(np.uint64(by_column[0][item]), np.uint64(by_column[0][item + 1])):
                add(sums, by_column[1][entry], x, by_column[2][entry])

    return meet


def contests() -> Iterator[tuple[str, Callable[[], object], Callable[[], object]]]:
    """A job, with plain numba and with the intrinsics."""
    matrix, rng = long_tailed(200_000).matrix, np.random.default_rng(0)
    (users, items), cells, by_item = matrix.shape, arrays(matrix), transpose(matrix)

    def random(rows: int, columns: int) -> np.ndarray:
        return to_lanes(0.1 * rng.standard_normal((rows, columns)))

    design, ridge = random(items, 17), np.ones((users, 17), np.float32)
    yield (
        "ALS rows, k = 16",
        lambda: plain_solve(cells, design, 17, ridge.copy()),
        lambda: solve_rows(matrix, design, ridge),
    )
    left, right = random(users, 32), random(items, 32)
    yield (
        "everyone's top 10, k = 32",
        lambda: plain_top(left, right.T.copy(), *Top.empty(users, 10)),
        lambda: top_products(left, right, matrix, 10),
    )
    triples = np.column_stack([entry_rows(matrix), matrix.indices, rng.integers(items, size=matrix.nnz)])
    rates = tuple(map(np.float32, (0.05, 0.05, 0.999)))
    state = rng.permutation(triples).astype(np.uint32), left, right, np.zeros(items, np.float32), rates
    yield "BPR's steps, k = 32", lambda: plain_pairs(*state), lambda: vector_pairs(*state)
    vectors = random(items, 64)
    yield (
        "LightGCN's propagation, k = 64",
        lambda: sparse_product(matrix, vectors),
        lambda: _product(matrix, vectors, lane_zeros(users, 64)),
    )
    features, ones = (
        (by_item.indptr, by_item.indices, by_item.data.astype(np.float32)),
        np.ones(16, np.float32),
    )
    prior = *features, ones, ones, random(items, 16), random(items, 16), random(users, 16)
    yield "`bayes-social`'s feature weights", lambda: plain_weights(*prior), lambda: _draw_weights(*prior)
    sums = cells, arrays(by_item), lane_zeros(users, 16).view(np.float64)
    plain, vector = meeting(plain_cell), meeting(_add_cell)
    yield "Pearson's sums", lambda: plain(*sums), lambda: vector(*sums)


def main() -> None:
    narrow = "NUMBA_CPU_NAME" in os.environ
    header("without AVX-512" if narrow else "this processor", "plain numba", "intrinsics", "ratio")
    with threads(1):
        for name, *both in contests():
            plain, vector = (fastest(each, repeats=10) for each in both)
            row(name, duration(plain), duration(vector), f"{plain / vector:.1f}×")
    if not narrow and platform.machine() in ("x86_64", "AMD64"):
        subprocess.run([sys.executable, "-m", __spec__.name], env=os.environ | WITHOUT_AVX512, check=True)


if __name__ == "__main__":
    main()
