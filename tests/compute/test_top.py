import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from socialrec_core.compute.top import best_entries, best_places


@pytest.mark.parametrize("levels", [1, 3, 10**6])
@pytest.mark.parametrize("count", [0, 1, 7, 8, 71, 1000])
@pytest.mark.parametrize("k", [0, 1, 7, 50])
def test_the_best_places_are_those_of_a_stable_sort(levels, count, k):
    shuffled = np.random.default_rng(count).integers(-levels, levels, count) / levels
    for keys in (shuffled, np.sort(shuffled), np.where(shuffled < 0.5, -np.inf, shuffled)):
        places = np.empty(count, np.uint32)
        found = best_places(keys, k, np.empty(count), places)
        assert places[:found].tolist() == sorted(np.argsort(-keys, kind="stable")[:k])


@given(seed=st.integers(0, 999), k=st.integers(1, 12))
def test_each_sparse_row_keeps_its_largest_entries(seed, k):
    rng = np.random.default_rng(seed)
    matrix = csr_array(rng.integers(-3, 4, (6, 40)) * (rng.random((6, 40)) < rng.random((6, 1))))
    rows = zip(
        *(np.split(each, matrix.indptr[1:-1]) for each in (matrix.data, best_entries(matrix, k))), strict=True
    )
    for values, kept in rows:
        assert np.flatnonzero(kept).tolist() == sorted(np.argsort(-values, kind="stable")[:k])
