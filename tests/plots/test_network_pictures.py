import io
import json
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.ids import Ids
from socialrec_core.plots import network_scene
from socialrec_core.plots.maps import first_view, user_map
from socialrec_core.plots.network_files import to_graphml
from socialrec_core.plots.network_scene import community_map, node_scene


def test_a_scene_holds_the_networks_edges():
    net = sr.network(sr.load("classroom"), source="links")
    content = json.loads(json.dumps(node_scene(net, net.degree > 0).content))
    ids = net.ids.labels[content["nodes"]["key"]]
    drawn = zip(ids[content["edges"]["source"]], ids[content["edges"]["target"]], strict=True)
    assert set(drawn) == set(net.to_networkx().edges)


def test_a_cut_scene_keeps_cores_and_counts_the_rest(monkeypatch):
    monkeypatch.setattr(network_scene, "MOST_EDGES", 100)
    net = sr.network(sr.load("films"))
    scene = node_scene(net, net.degree > 0, limit=200)
    nodes = scene.content["nodes"]["key"]
    edges = net.adjacency[nodes][:, nodes].nnz // 2
    assert set(net.leaders) <= set(nodes) and set(scene.content["edges"]["declared"]) == {0, 1}
    assert scene.omitted == f"{net.sizes.sum() - 200:,} users of lower degree, {edges - 100:,} weaker edges"


@pytest.mark.parametrize("source", ["all", "links"])
def test_every_edge_of_the_selected_node_is_drawn_however_much_is_cut(monkeypatch, source):
    monkeypatch.setattr(network_scene, "MOST_EDGES", 10)
    net = sr.network(sr.load("films"), source=source)
    for node in (net.degree.argmax(), np.flatnonzero(net.degree == 3)[0]):
        content = node_scene(net, net.community == net.community[node], selected=node, limit=20).content
        keys = np.array(content["nodes"]["key"])
        ends = zip(keys[content["edges"]["source"]], keys[content["edges"]["target"]], strict=True)
        joined = {other for pair in ends if node in pair for other in pair} - {node}
        assert joined == set(net.adjacency[[node]].indices)


def test_a_community_map_counts_what_it_leaves_out():
    net = sr.network(sr.load("films"), communities=45)
    scene = community_map(net, [""] * 45)
    assert len(scene.content["nodes"]["key"]) == 40
    assert scene.omitted.startswith(f"5 smaller communities with {net.sizes[40:].sum()} users")


@pytest.mark.parametrize("source", ["all", "links"])
def test_graphml_reads_back_whatever_the_names(source):
    data = sr.load("classroom")
    names = ["<a & b>", "bell\x07", "中文", *data.users.names[3:]]
    labels = ["007", "7", '"it\'s" <{0}>\n&', *data.users.labels[3:]]
    net = sr.network(replace(data, users=Ids(labels, names)), source=source)
    graph = nx.read_graphml(io.BytesIO(to_graphml(net)))
    assert [name for _, name in graph.nodes(data="name")][:3] == ["<a & b>", r"bell\x07", "中文"]
    graph.nodes["7"]["name"] = names[1]
    expected = net.to_networkx()
    assert (graph.is_directed(), graph.nodes, graph.adj) == (net.directed, expected.nodes, expected.adj)


@pytest.mark.parametrize("count", [2, 10, 500])
def test_a_far_off_place_does_not_widen_the_first_view(count):
    city = np.random.default_rng(0).uniform([40.6, -74.1], [40.8, -73.9], (count, 2))
    low, high = first_view(np.vstack([city, [0, 0]]))
    assert np.all((low <= city) & (city <= high))
    assert np.all(high - low < 0.25)


def test_a_map_fetches_nothing_unasked_and_counts_unlocated_places():
    data = sr.load("city")
    coordinates = data.coordinates.copy()
    coordinates[0] = np.nan
    data = replace(data, coordinates=coordinates)
    chart = user_map(data, np.array([0, 1]), np.array([], int))
    assert {trace.type for trace in chart.data} == {"scatter"}
    assert chart.layout.annotations[0].text == "1 without coordinates"
    assert user_map(data, np.array([1]), np.array([2]), tiles=True).layout.map.style == "open-street-map"
