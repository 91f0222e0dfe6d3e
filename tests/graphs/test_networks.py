from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.graphs.communities import find_communities, modularity, overlapping_modularity
from socialrec_core.graphs.social import trust_weights


def random_graph(seed, nodes=40, density=0.05):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((nodes, nodes)) * (rng.random((nodes, nodes)) < density), 1)
    return csr_array(upper + upper.T)


def groups(keys, labels):
    return [set(members) for _, members in pd.Series(keys).groupby(np.asarray(labels))]


@given(seed=st.integers(0, 999), count=st.integers(0, 45))
def test_communities_are_as_many_as_asked_and_score_as_in_networkx(seed, count):
    graph = random_graph(seed)
    labels = find_communities(graph, count, seed)
    linked = np.diff(graph.indptr) > 0
    assert np.array_equal(labels >= 0, linked)
    sizes = np.bincount(labels[linked])
    assert np.all(np.diff(sizes) <= 0)
    assert not count or len(sizes) == min(count, linked.sum())
    expected = nx.community.modularity(nx.from_scipy_sparse_array(graph), groups(range(40), labels))
    assert modularity(graph, labels) == pytest.approx(expected)
    assert overlapping_modularity(graph, np.eye(41)[labels]) == pytest.approx(expected)


@given(seed=st.integers(0, 999))
def test_overlapping_modularity_matches_the_dense_formula(seed):
    graph, memberships = random_graph(seed), np.random.default_rng(seed).random((40, 3))
    shares, degree = memberships / memberships.sum(axis=1, keepdims=True), graph.sum(axis=1)
    surplus = graph.toarray() - np.outer(degree, degree) / degree.sum()
    expected = np.einsum("ij,ic,jc", surplus, shares, shares) / degree.sum()
    assert overlapping_modularity(graph, memberships) == pytest.approx(expected)


def test_cliques_are_found_and_merged_whole():
    graph = nx.to_scipy_sparse_array(nx.ring_of_cliques(6, 5), dtype=float)
    for count, expected in ((0, 6), (3, 3)):
        labels = find_communities(graph, count).reshape(6, 5)
        assert (labels == labels[:, :1]).all()
        assert len(np.unique(labels)) == expected


def test_threads_do_not_share_randomness():
    graph = random_graph(0, 600, 0.02)
    alone = [find_communities(graph, 0, seed) for seed in range(8)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda seed: find_communities(graph, 0, seed), range(8)))
    np.testing.assert_array_equal(alone, together)
    assert not np.array_equal(alone[0], alone[1])


@pytest.mark.parametrize("side", ["users", "items"])
@pytest.mark.parametrize("name", ["classroom", "films", "city"])
def test_a_network_agrees_with_its_networkx_graph(name, side):
    net = sr.network(sr.load(name), side, cores=2)
    graph, nodes = net.to_networkx(), net.nodes
    assert list(nodes.columns) == ["id", "community", "core", "degree"]
    assert dict(graph.degree) == dict(zip(nodes.id, nodes.degree, strict=True))
    assert net.modularity == pytest.approx(nx.community.modularity(graph, groups(nodes.id, nodes.community)))
    assert net.modularity > 0.2
    for _, members in nodes[nodes.community >= 0].groupby("community"):
        inside = pd.Series(dict(graph.subgraph(members.id).degree))
        assert sorted(inside[members.id[members.core]]) == sorted(inside)[-2:]


def test_the_threshold_spares_trust_and_neighbours_bound_the_edges():
    data = sr.load("films")
    edges = sr.network(data, "users", threshold=0.3).edges
    assert edges[edges.kind == "similarity"].weight.min() >= 0.3
    assert (edges.kind == "trust").sum() == data.friends.nnz // 2
    assert edges.weight.min() >= 0.1
    items = sr.network(data, "items", neighbours=2, threshold=0).edges
    assert set(items.kind) == {"similarity", "tag"}
    assert len(items) <= 2 * len(data.items)


def test_a_share_of_cores_leaves_every_community_one():
    net = sr.network(sr.load("films"), "users", core_share=0.1)
    np.testing.assert_array_equal(
        np.bincount(net.community[net.core]), np.maximum(1, np.round(0.1 * net.sizes))
    )


def test_the_trust_network_keeps_directions_and_the_papers_weights():
    data = sr.load("films")
    graph = sr.network(data, "users", source="links").to_networkx()
    assert graph.is_directed()
    assert (nx.to_scipy_sparse_array(graph, data.users.labels.tolist()) != trust_weights(data)).nnz == 0


def test_data_without_edges_gives_isolated_nodes():
    data = from_frames(
        pd.DataFrame({"user": ["a", "b"], "item": ["x", "y"], "value": [1, 2]}), kind="ratings"
    )
    net = sr.network(data, "users", communities=3)
    assert net.nodes.community.tolist() == [-1, -1]
    assert (net.modularity, len(net.edges), net.core.any()) == (0, 0, False)
    with pytest.raises(sr.DataError, match="item tags"):
        sr.network(data, "items", source="tags")


@pytest.mark.parametrize(
    "settings",
    [{"side": "user"}, {"threshold": np.nan}, {"neighbours": 2.5}, {"cores": 0}, {"source": "tags"}],
)
def test_bad_settings_are_refused(settings):
    with pytest.raises(sr.ParameterError):
        sr.network(sr.load("classroom"), **settings)
