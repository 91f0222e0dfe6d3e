from dataclasses import replace
from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import entropy

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.splits import Holdout, split
from socialrec_core.evaluation.protocols import score
from socialrec_core.graphs.places import nearest_places
from socialrec_core.models.method import method

COMMUNITY_MODELS = ["mrnmf", "nmtf", "nmf", "fcm"]
MODELS = [*COMMUNITY_MODELS, "adamic-adar", "social-ease"]


def nmi(a, b):
    table = pd.crosstab(a, b).to_numpy()
    apart = entropy(table.sum(axis=0)) + entropy(table.sum(axis=1))
    return 2 * (apart - entropy(table.ravel())) / apart


def held_out(name, data, **values):
    parts = split(data, Holdout(hide_links=True))
    return score(sr.fit(name, parts.train, **values), parts, ["top-n", "friends", "communities"])


@pytest.fixture(scope="module")
def city():
    return sr.load("city")


def test_adamic_adar_equals_networkx(city):
    graph, model = nx.from_scipy_sparse_array(city.friends), sr.fit("adamic-adar", city)
    user = max(graph, key=graph.degree)
    strangers = [(user, other) for other in nx.non_neighbors(graph, user)]
    expected = sorted((value for *_, value in nx.adamic_adar_index(graph, strangers)), reverse=True)
    listed = model.recommend_friends(city.users.labels[user], 30)
    assert listed["score"].tolist() == pytest.approx(expected[:30], abs=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_lists_are_the_highest_scores_and_parts_add_up(name, city):
    model, users = sr.fit(name, city), np.arange(-1, 40, dtype=np.int32)
    rows, top = model.item_rows(users), model.top_items(users, 10)
    rows[1:][city.matrix[:40].toarray() > 0] = -np.inf
    assert top.scores == pytest.approx(-np.sort(-rows)[:, :10], rel=1e-4, abs=1e-6)
    assert model.score(users.repeat(10), top.positions.ravel()) == pytest.approx(
        top.scores.ravel(), rel=1e-4, abs=1e-6
    )
    rows = sum(model.friend_parts(users).values())
    rows[1:][city.friends[:40].toarray() + np.eye(40, len(city.users)) > 0] = -np.inf
    assert model.top_friends(users, 10).scores == pytest.approx(-np.sort(-rows)[:, :10], rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("preset", ["recommended", "paper"])
@pytest.mark.parametrize("visits", [[("a", "x")], [("a", "x"), ("a", "y"), ("b", "x"), ("b", "y")]])
def test_the_smallest_datasets_train(name, preset, visits):
    data = from_frames(
        pd.DataFrame(visits, columns=["user", "place"]),
        kind="counts",
        links=pd.DataFrame([("a", "c")]),
        places=pd.DataFrame({"place": ["x"], "latitude": 0, "longitude": 0, "category": "cafe"}),
    )
    model = sr.fit(name, data, preset)
    assert np.isfinite(model.predict(["a", "c", "new", "a"], ["x", "x", "x", "new"])).all()
    assert "x" in model.recommend("c")["item"].tolist()
    assert model.recommend("a").empty
    assert set(model.recommend_friends("a")["user"]) <= {"b"}


@pytest.mark.parametrize("name", ["mrnmf", "social-ease"])
@pytest.mark.parametrize(("links", "tags", "places"), list(product([True, False], repeat=3)))
def test_any_of_links_tags_and_coordinates_may_be_missing(name, links, tags, places, city):
    data = replace(
        city,
        links=city.links if links else csr_array(city.links.shape),
        tags=city.tags if tags else city.tags[:, :0],
        tag_names=city.tag_names if tags else (),
        coordinates=np.where(
            places & (np.arange(len(city.items)) % 5 > 0)[:, None], city.coordinates, np.nan
        ),
    )
    parts = split(data, Holdout())
    ours, popular = (score(sr.fit(each, parts.train), parts, ["top-n"]) for each in (name, "popular"))
    assert ours["recall@10"] > 1.5 * popular["recall@10"]


def test_mrnmf_recovers_the_planted_communities_and_clusters(city):
    model = sr.fit("mrnmf", city)
    assert nmi(city.planted["users"], model.shares().argmax(axis=1)) >= 0.8
    assert nmi(city.planted["items"], model.cluster_shares().argmax(axis=1)) >= 0.8
    assert model.flows().sum() == pytest.approx(city.matrix.nnz, rel=0.02)


def test_clusters_follow_the_map_where_visits_say_little(city):
    anywhere = np.random.default_rng(0).random(city.matrix.shape) < 0.02
    aimless = replace(city, matrix=csr_array(anywhere * 1.0))
    mrnmf, nmtf = (sr.fit(name, aimless).cluster_shares().argmax(axis=1) for name in ("mrnmf", "nmtf"))
    assert nmi(city.planted["items"], mrnmf) >= 0.8
    assert nmi(city.planted["items"], nmtf) < 0.1


@pytest.mark.parametrize("preset", ["recommended", "paper"])
def test_each_repair_alone_keeps_the_loss_falling_and_the_factors_positive(preset, city):
    specs = method("mrnmf").params.specs().values()
    other = "paper" if preset == "recommended" else "recommended"
    for spec in (each for each in specs if each.is_repair):
        steps = list(sr.train("mrnmf", city, preset, iterations=8, **{spec.name: spec.preset(other)}))
        assert (np.diff([step.loss for step in steps]) < 0).all(), spec.name
        assert min(getattr(steps[-1].model, name).min() for name in "UHL") > 0


@pytest.mark.parametrize("sample", ["classroom", "films", "city"])
def test_the_default_rate_descends_on_the_samples(sample):
    assert (np.diff([step.loss for step in sr.train("mrnmf", sr.load(sample), "paper")]) < 0).all()


def test_too_high_a_rate_names_the_slider(city):
    with pytest.raises(sr.DivergenceError, match="learning rate"):
        sr.fit("mrnmf", city, "paper", learning_rate=100)


def test_fuzzy_means_on_raw_rows_collapses_and_says_so(city):
    assert "collapsed" in list(sr.train("fcm", city, "paper"))[-1].notice
    assert not list(sr.train("fcm", city))[-1].notice


def test_social_ease_gives_real_friends_more_weight_than_shuffled_ones(city):
    def weight_of_friends(data):
        ranker = sr.fit("social-ease", data, factors=0, use_tags=False, use_distance=False).items
        reasons = np.array([each.reason for each in ranker.evidence.signals])[ranker.signal_of]
        return (ranker.usual + ranker.weights[0])[np.char.startswith(reasons, "friends")].sum()

    order = np.random.default_rng(0).permutation(len(city.users))
    shuffled = replace(city, links=city.links[order][:, order].sorted_indices())
    assert weight_of_friends(shuffled) < weight_of_friends(city) - 0.1


def test_social_ease_gives_a_newcomer_popular_items_and_lists_past_its_shortlist(city):
    model = sr.fit("social-ease", city)
    assert set(model.recommend("new")["item"]) <= set(sr.fit("popular", city).recommend("new", 30)["item"])
    user = city.users.labels[0]
    everything = model.recommend(user, len(city.items))
    assert len(everything) == len(city.items) - city.matrix[[0]].nnz
    assert everything["item"][:10].tolist() == model.recommend(user)["item"].tolist()


def test_real_places_and_friends_beat_the_baselines(real):
    data = real("foursquare-nyc")
    trivial, mrnmf, ease = (held_out(name, data) for name in ("adamic-adar", "mrnmf", "social-ease"))
    for metric in ("precision@10", "recall@10", "friend_precision@10", "friend_recall@10"):
        assert mrnmf[metric] > trivial[metric]
    assert mrnmf["modularity"] >= 0.5
    assert ease["topn_ndcg@10"] >= 1.1 * trivial["topn_ndcg@10"]
    assert ease["friend_recall@10"] >= 1.1 * trivial["friend_recall@10"]


def test_real_clusters_are_districts_that_communities_share(real):
    data = real("foursquare-nyc")
    model, near = sr.fit("mrnmf", data), nearest_places(data, 10).tocoo()
    labels, flows = model.cluster_shares().argmax(axis=1), model.flows()
    assert (labels[near.row] == labels[near.col]).mean() > 0.75
    assert flows.max(axis=1).sum() < 0.6 * flows.sum()


@pytest.mark.parametrize("name", ["filmtrust", "foursquare-nyc", "lastfm"])
def test_the_default_rate_descends_on_real_data(name, real):
    assert (np.diff([step.loss for step in sr.train("mrnmf", real(name), "paper", iterations=30)]) < 0).all()
