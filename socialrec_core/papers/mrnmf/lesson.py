"""MRNMF: check-ins, the two similarities, training, the three factors, suggestions."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import pattern, select_entries
from socialrec_core.graphs.communities import overlapping_modularity
from socialrec_core.graphs.places import (
    EARTH_RADIUS_KM,
    kilometres,
    nearest_points,
    place_similarity,
    sorgenfrei,
)
from socialrec_core.models.clustering.coclustering import CoClusterModel
from socialrec_core.models.clustering.mrnmf import MrnmfParams
from socialrec_core.models.method import method
from socialrec_core.models.training import train
from socialrec_core.papers.slide import (
    HEIGHT,
    Lesson,
    Slide,
    all_scores,
    item_axis,
    loss_terms,
    numbered,
    ring,
    table,
    user_axis,
    with_gaps,
)
from socialrec_core.plots.style import colour, figure

_LIKED = 4


def _town(data: Dataset, title: str, groups: np.ndarray) -> go.Figure:
    north, along = (data.coordinates - data.coordinates.mean(axis=0)).T * np.radians(EARTH_RADIUS_KM)
    east = along * np.cos(np.radians(data.coordinates[:, 0]))
    chart = figure("Kilometres east", "Kilometres north", title, HEIGHT, margin={"t": 34})
    # A name goes on the side away from the nearest other place.
    nearest = nearest_points(data.coordinates, 1).indices
    by_side = np.where(east < east[nearest], "middle left", "middle right")
    marker = {"size": 13, "color": [colour(group) for group in groups]}
    chart.add_scatter(
        x=east, y=north, mode="markers+text", text=data.items.labels, textposition=by_side, marker=marker
    )
    return chart.update_xaxes(range=[east.min() - 0.6, east.max() + 0.6])


def _inputs(data: Dataset, params: MrnmfParams) -> Iterator[Slide]:
    users, items, names = user_axis(data), item_axis(data), data.users.labels
    yield Slide(
        "Check-ins",
        f"Let each user check in at the places they rated {_LIKED} or more, and call two users friends if"
        " either trusts the other. There are no dislikes now, only visits and blanks.",
        lambda: [
            table("Check-ins R", with_gaps(data.matrix), users, items, 0),
            ring("Friends", data.friends, users[1], np.arange(len(names))),
        ],
    )
    alike, circles = sorgenfrei(data, params.neighbours), data.friends.toarray()[:2]
    social = alike + data.friends if params.friendships else alike
    added = " The repair adds 1 for each friendship itself." * params.friendships
    yield Slide(
        "Social similarity",
        f"Users are alike if they share friends. {names[0]} has {circles[0].sum():.0f} friends, {names[1]}"
        f" has {circles[1].sum():.0f}, and they have {circles[0] @ circles[1]:.0f} in common, which gives"
        f" **{alike[0, 1]:.2f}**.{added}",
        lambda: [
            ring("Friends", data.friends, users[1], np.arange(len(names))),
            table("V", with_gaps(social), users, users, 1),
        ],
        r"v_{ij}=|N_i\cap N_j|^2\big/(|N_i|\,|N_j|)",
    )
    near = place_similarity(data, params.neighbours, params.distance_scale, params.tag_floor)
    apart = float(kilometres(*data.coordinates[:2]))
    yield Slide(
        "Place similarity",
        f"Places are alike if their tags are (s) and they lie close (f, in kilometres). {items[1][0]} and"
        f" {items[1][1]} are {apart:.2f} km apart, and their similarity is **{near[0, 1]:.2f}**.",
        lambda: [
            _town(data, "The town", np.full(len(data.items), -1)),
            table("O", with_gaps(near), items, items),
        ],
        r"o_{ij}=s_{ij}\big/(1+f_{ij})",
    )


def _outputs(data: Dataset, model: CoClusterModel, scores: np.ndarray) -> Iterator[Slide]:
    users, items, first = user_axis(data), item_axis(data), data.users.labels[1]
    communities, clusters = numbered("Community", len(model.H)), numbered("Cluster", model.H.shape[1])
    shares, everyone = model.memberships.to_numpy(), np.arange(len(data.users), dtype=np.int32)
    yield Slide(
        "U",
        "A row of U, scaled to sum to one, shares a user out among the communities, so they can overlap."
        f" {data.users.labels[shares.max(axis=1).argmin()]} is the most divided. The overlapping modularity"
        f" is **Q = {overlapping_modularity(data.friends, shares):.2f}**.",
        lambda: [
            table("Memberships U", shares, users, communities),
            ring("Friends, by main community", data.friends, users[1], everyone, shares.argmax(axis=1)),
        ],
    )
    yield Slide(
        "H and L",
        "L shares each place out among the clusters, and H says how much each community visits each cluster.",
        lambda: [
            table("H", model.H, communities, clusters),
            table("L, as shares", model.cluster_shares(), items, clusters),
        ],
    )
    seen, known = data.matrix.toarray() > 0, (data.friends.toarray() > 0) | np.eye(len(everyone), dtype=bool)
    friends = np.asarray(sum(model.friend_parts(everyone).values()))
    yield Slide(
        "Suggestions",
        "U·H·L scores the places that a user has not visited, and likeness of memberships scores the people"
        f" who are not yet friends; the repaired form adds what the two have in common. {first} is offered"
        f" **{model.recommend(first, 1)['item'][0]}** and"
        f" **{model.recommend_friends(first, 1)['user'][0]}**.",
        lambda: [
            table("Scores of unvisited places", np.where(seen, np.nan, scores), users, items),
            table(
                "Scores of new friends",
                np.where(known, np.nan, friends),
                users,
                ("Possible friend", users[1]),
                1,
            ),
        ],
    )


def slides(rated: Dataset, params: MrnmfParams) -> Iterator[Slide]:
    visits = pattern(select_entries(rated.matrix, rated.matrix.data >= _LIKED))
    data = replace(rated, kind="counts", matrix=visits)
    yield from _inputs(data, params)
    steps = list(train("mrnmf", data, **vars(params)))
    model = steps[-1].model
    assert isinstance(model, CoClusterModel)
    yield Slide(
        "Training",
        "Find U, H and L, with nothing below zero, that rebuild R, V and O at once: here"
        f" {params.communities} communities and {params.clusters} clusters. α weighs the friends, and β the"
        f" places. {steps[-1].notice}",
        lambda: [
            loss_terms(steps),
            _town(data, "Places, by main cluster", model.cluster_shares().argmax(axis=1)),
        ],
        method("mrnmf").formula(params),
    )
    yield from _outputs(data, model, all_scores(steps[-1]))


LESSON = Lesson(
    "mrnmf", slides, {"communities": 3, "clusters": 3, "place_ridge": 1}, "alpha", ("Training", 1)
)
