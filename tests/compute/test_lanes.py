"""The vector instructions rest on numba's internals, so they are compiled afresh here, never from a cache."""

import os
import subprocess
import sys

import numba
import numpy as np

from socialrec_core.compute import lanes
from socialrec_core.compute.lanes import above, larger, load, load_one, lowest_bit, root, splat, store, total
from socialrec_core.graphs.kernels import _add_cell


@numba.njit
def every_operation(a, b, out):
    x, y = load(a, 1), load(b, 16)
    results = x + y, x - y, x * y, x / y, root(x), larger(x, y), load_one(a, 3), splat(2.5)
    for row, result in enumerate(results):
        store(out, row * 16, result)
    return total(x), above(x, y), lowest_bit(above(x, y))


def test_each_operation_agrees_with_numpy():
    (a, b), out = np.random.default_rng(0).random((2, 32), np.float32), lanes.lane_zeros(8, 16)
    x, y = a[1:17], b[16:]
    summed, mask, first = every_operation(a, b, out)
    expected = x + y, x - y, x * y, x / y, np.sqrt(x), np.maximum(x, y), [a[3]] * 16, [2.5] * 16
    np.testing.assert_allclose(out, expected, rtol=1e-6)
    np.testing.assert_allclose(summed, x.sum(), rtol=1e-6)
    assert (mask, first) == ((x > y) @ 2 ** np.arange(16), np.argmax(x > y))
    assert out.ctypes.data % 64 == 0


def test_pearsons_sums_are_added_to_one_row():
    sums = np.ones((3, 8))
    numba.njit(lambda sums: _add_cell(sums, np.uint64(1), 2.0, 3.0))(sums)
    assert sums.tolist() == [[1] * 8, [2, 7, 3, 4, 5, 10, 1, 1], [1] * 8]


def test_the_kernels_are_right_for_the_other_width_of_registers(tmp_path):
    """Whichever of its two sizes `SUMS` has here, a new process checks the kernels with the other."""
    program = f"""
import numpy as np
from scipy.sparse import csr_array
from socialrec_core.compute import lanes
lanes.SUMS = {12 - lanes.SUMS}
from socialrec_core.solvers.products import top_products
from socialrec_core.solvers.row_solve import solve_rows

rng = np.random.default_rng(0)
for size in (1, 5, 6, 9, 16, 17, 33):
    cells, design = rng.random((19, 150)), rng.standard_normal((150, size))
    found = solve_rows(csr_array(cells), lanes.to_lanes(design), np.ones((19, size)))
    expected = np.linalg.solve(design.T @ design + np.eye(size), (cells @ design).T).T
    np.testing.assert_allclose(found, expected, atol=1e-5)
    top = top_products(expected, design, csr_array(cells.shape), 3)
    np.testing.assert_array_equal(top.positions, np.argsort(-expected @ design.T)[:, :3])
"""
    subprocess.run(
        [sys.executable, "-c", program], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True
    )
