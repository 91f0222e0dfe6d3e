import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.sparse import from_entries
from socialrec_core.graphs.describe import neighbour_table, typical
from socialrec_core.graphs.layout import arrange, node_radii


def arranged(net, previous=None, labels=None):
    nodes = np.flatnonzero(net.degree)
    labels = net.community if labels is None else labels
    return arrange(net.adjacency, labels, nodes, node_radii(net.degree[nodes]), 10, previous)


@pytest.mark.parametrize("settings", [{}, {"neighbours": 1}, {"communities": 1}, {"source": "links"}])
def test_discs_do_not_overlap_and_hold_their_nodes(settings):
    layout = arranged(sr.network(sr.load("films"), **settings))
    first, second = np.triu_indices(len(layout.radii), 1)
    apart = np.abs(layout.centres[first] - layout.centres[second])
    assert np.all(apart >= layout.radii[first] + layout.radii[second])
    assert np.abs(layout.offset).max() < 1
    assert pdist(np.column_stack([layout.places.real, layout.places.imag])).min() > 1


def test_renumbering_communities_keeps_colours_and_places():
    net = sr.network(sr.load("films"))
    before = arranged(net)
    after = arranged(net, before, labels=net.community.max() - net.community)
    np.testing.assert_array_equal(after.colours[after.disc], before.colours[before.disc])
    assert np.abs(after.places - before.places).max() < 0.05 * np.ptp(before.places.real)


@pytest.mark.parametrize("change", [{"threshold": 0.2}, {"neighbours": 9}, {"communities": 5}])
def test_one_notch_of_a_slider_leaves_most_nodes_in_place(change):
    data = sr.load("films")
    before = arranged(sr.network(data))
    after = arranged(sr.network(data, **change), before)
    _, old, new = np.intersect1d(before.nodes, after.nodes, return_indices=True)
    assert np.mean(before.colours[before.disc[old]] == after.colours[after.disc[new]]) > 0.8
    assert np.median(np.abs(before.places[old] - after.places[new])) < 0.08 * np.ptp(before.places.real)
    assert len(set(after.colours)) == min(len(after.colours), 10)


def test_what_everybody_has_is_not_typical():
    holdings = from_entries([0, 1, 2, 3, 0, 1, 3], [0, 0, 0, 0, 1, 1, 2], np.ones(7), (4, 3))
    assert typical(np.array([0, 0, 2, 2]), holdings, pd.Index(["all", "ours", "odd"]), 1) == [
        "ours",
        "",
        "odd",
    ]


def test_neighbours_say_which_way_trust_runs():
    ratings = pd.DataFrame({"user": list("abcd"), "item": "x", "value": [1, 2, 3, 4]})
    links = pd.DataFrame({"user": list("aabd"), "friend": list("bcaa")})
    data = from_frames(ratings, kind="ratings", links=links)
    table = neighbour_table(sr.network(data), data.users.positions("a")[0])
    assert table.set_index("Neighbour").Edge.to_dict() == {
        "b": "mutual trust",
        "c": "trusts",
        "d": "trusted by",
    }
