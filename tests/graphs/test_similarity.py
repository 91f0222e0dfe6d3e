import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.compute.cache import clear_cache
from socialrec_core.compute.threads import threads
from socialrec_core.data.build import from_frames
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.graphs import search
from socialrec_core.graphs.similarity import nearest, nearest_rows, pair_similarity, tag_neighbours
from socialrec_core.graphs.social import trust_weights


def random_data(seed, kind, shift=0):
    """Uneven rows, with one user who rated everything. Ratings include zero."""
    rng = np.random.default_rng(seed)
    seen = rng.random((14, 70)) < rng.choice([0.04, 0.3, 0.6], (14, 1))
    seen[0] = True
    users, items = np.nonzero(seen)
    values = rng.integers(0, 5, len(users)) + (shift if kind == "ratings" else 1)
    frame = pd.DataFrame({"user": users.astype(str), "item": items.astype(str), "value": values})
    return from_frames(frame, kind=kind)


def by_definition(data, side, min_overlap, shrinkage):
    matrix = (data.grades if side == "users" else data.grades.T).tocoo()
    dense = np.full(matrix.shape, np.nan)
    dense[matrix.row, matrix.col] = matrix.data
    result = np.zeros((len(dense), len(dense)))
    for i, j in np.ndindex(result.shape):
        both = ~np.isnan(dense[i] + dense[j])
        x, y, n = dense[i, both], dense[j, both], both.sum()
        if n < min_overlap:
            continue
        if data.kind == "counts":
            result[i, j] = x @ y / np.sqrt(np.nansum(dense[i] ** 2) * np.nansum(dense[j] ** 2))
        elif np.ptp(x) and np.ptp(y):
            result[i, j] = np.corrcoef(x, y)[0, 1]
        result[i, j] *= n / (n + shrinkage)
    return result


@pytest.mark.parametrize(("kind", "shift"), [("ratings", 0), ("ratings", -(10**7)), ("counts", 0)])
@given(
    seed=st.integers(0, 999),
    k=st.integers(1, 20),
    min_overlap=st.integers(1, 4),
    shrinkage=st.integers(0, 10),
)
def test_neighbours_and_pairs_match_the_definition(kind, shift, seed, k, min_overlap, shrinkage):
    data = random_data(seed, kind, shift)
    expected = by_definition(data, "users", min_overlap, shrinkage)
    rows, columns = np.indices(expected.shape).reshape(2, -1)[:, ::-1]
    pairs = pair_similarity(data, "users", rows, columns, min_overlap=min_overlap, shrinkage=shrinkage)
    np.testing.assert_allclose(pairs, expected[rows, columns], atol=1e-8)

    found = nearest(data, "users", k, min_overlap=min_overlap, shrinkage=shrinkage).toarray()
    np.testing.assert_allclose(found[found > 0], expected[found > 0], atol=1e-8)
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(np.sort(found)[:, -k:], np.sort(expected.clip(0))[:, -k:], atol=1e-8)
    assert (found > 0).sum(axis=1).max() <= k


def test_items_are_compared_over_their_raters():
    data = random_data(0, "ratings")
    expected = by_definition(data, "items", 3, 10).clip(0)
    np.fill_diagonal(expected, 0)
    np.testing.assert_allclose(nearest(data, "items", 100).toarray(), expected, atol=1e-8)


@pytest.mark.parametrize("name", ["films", "city"])
def test_a_bounded_search_returns_exact_values_and_most_of_the_similarity(name, monkeypatch):
    data = sr.load(name)
    exact = nearest.__wrapped__(data, "users", 10)
    lengths = np.bincount(data.matrix.indices)
    monkeypatch.setattr(search, "EXACT_STEPS", int(lengths @ lengths) // 2)
    monkeypatch.setattr(search, "STEPS_PER_ENTRY", 0)
    bounded = nearest.__wrapped__(data, "users", 10).tocoo()
    np.testing.assert_allclose(bounded.data, pair_similarity(data, "users", bounded.row, bounded.col))
    assert 0.8 * exact.sum() < bounded.sum() < exact.sum()
    assert np.bincount(bounded.row).max() == 10


def test_a_pool_of_active_users_finds_most_of_the_similarity_exactly(monkeypatch):
    data = long_tailed(60_000)
    exact = nearest.__wrapped__(data, "users", 10)
    monkeypatch.setattr(search, "POOL_FROM_STEPS", 0)
    monkeypatch.setattr(search, "POOL_STEPS_PER_ENTRY", 110)
    pooled = nearest.__wrapped__(data, "users", 10).tocoo()
    np.testing.assert_allclose(pooled.data, pair_similarity(data, "users", pooled.row, pooled.col))
    assert 0.93 * exact.sum() < pooled.sum() < exact.sum()
    assert len(set(pooled.col)) < len(data.users) / 2
    assert not (pooled.row == pooled.col).any()


def test_a_pool_is_not_used_where_neighbours_are_local(monkeypatch):
    """Each of 100 towns has its own items, so no few users can be everyone's neighbours."""
    users, items = np.indices((1000, 6)).reshape(2, -1)
    values = np.random.default_rng(0).integers(1, 6, len(users))
    frame = pd.DataFrame({"user": users, "item": users // 10 * 6 + items, "value": values})
    data = from_frames(frame, kind="ratings")
    exact = nearest.__wrapped__(data, "users", 3)
    monkeypatch.setattr(search, "POOL_FROM_STEPS", 0)
    monkeypatch.setattr(search, "POOL_STEPS_PER_ENTRY", 3)
    assert (nearest.__wrapped__(data, "users", 3) != exact).nnz == 0


def test_a_column_that_every_row_shares_makes_no_hubs_and_is_not_read_whole(monkeypatch):
    monkeypatch.setattr(search, "EXACT_STEPS", 0)
    found = nearest_rows(csr_array(np.ones((200_000, 1))), 3)
    assert found.nnz == 600_000
    assert np.bincount(found.indices).max() < 25


def test_ties_make_no_hubs():
    assert np.bincount(nearest_rows(csr_array(np.ones((1000, 2))), 5).indices).max() < 20


def test_neighbours_do_not_depend_on_threads():
    results = []
    for count in (1, 3):
        clear_cache()
        with threads(count):
            results.append(nearest(sr.load("films"), "users", 5))
    assert (results[0] != results[1]).nnz == 0


def test_tag_similarity_is_the_cosine_of_tf_idf():
    ratings = pd.DataFrame({"user": "u", "item": list("abcd"), "value": 1})
    tags = pd.DataFrame({"item": list("aabcabcd"), "tag": list("xyxzwwww")})
    data = from_frames(ratings, kind="counts", tags=tags)
    a, b = data.items.positions(["a", "b"])
    found = tag_neighbours(data, 3)
    assert found.nnz == 2
    assert found[a, b] == pytest.approx(np.log(2) / np.hypot(np.log(2), np.log(4)))


def test_trust_weights_by_hand():
    ratings = pd.DataFrame({"user": list("abc"), "item": "x", "value": [1, 2, 3]})
    links = pd.DataFrame({"user": list("aab"), "friend": list("bcc"), "weight": [1, 1, 0.5]})
    data = from_frames(ratings, kind="ratings", links=links)
    a, b, c = data.users.positions(list("abc"))
    weights = trust_weights(data)
    np.testing.assert_allclose(weights[[a, a, b], [b, c, c]], np.sqrt([1 / 3, 2 / 4, 2 / 3]) * [1, 1, 0.5])
