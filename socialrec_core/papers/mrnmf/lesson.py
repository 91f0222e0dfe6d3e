"""MRNMF's lesson: check-ins, the two similarities, training, the three factors, and suggestions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import pattern, select_entries
from socialrec_core.graphs.places import EARTH_RADIUS_KM, nearest_points
from socialrec_core.models.clustering.coclustering import CoClusterModel
from socialrec_core.models.clustering.mrnmf import MrnmfParams
from socialrec_core.models.method import method
from socialrec_core.models.training import train
from socialrec_core.papers import classroom
from socialrec_core.papers.charts import blank_chart, loss_terms, ring
from socialrec_core.papers.classroom import data_table, learned_table, listed, shares_of
from socialrec_core.papers.exercises import Exercise, OnSlide, OnTrainPage
from socialrec_core.papers.slide import Chart, Lesson, Slide, Table, VectorMap
from socialrec_core.papers.sums import ONE, Number, Sum, constant, cosine, dot, given, larger, length, total
from socialrec_core.plots.style import colour
from socialrec_core.solvers.nonnegative import LEAST_DEGREE

_LIKED = 4
_COMMUNITIES = "Community", ("A", "B", "C")
_CLUSTERS = "Cluster", ("X", "Y", "Z")
# Three shares that sum to one are a point in a triangle with these corners.
_CORNERS = np.array([[0, 1], [-(0.75**0.5), -0.5], [0.75**0.5, -0.5]])
_LEARNED = "Found by training, in step 4."


@cache
def visits() -> Dataset:
    rated = classroom.classroom()
    return replace(
        rated, kind="counts", matrix=pattern(select_entries(rated.matrix, rated.matrix.data >= _LIKED))
    )


@cache
def _check_ins() -> Table:
    return data_table(
        "Check-ins R", visits().matrix, classroom.users(), classroom.places(), "{} visited the {}."
    )


@cache
def _friends() -> Table:
    return data_table(
        "Friendships", visits().friends, classroom.users(), classroom.users(), "{} and {} are friends."
    )


@cache
def _positions() -> Table:
    degrees = visits().coordinates
    north, along = (degrees - degrees.mean(axis=0)).T * np.radians(EARTH_RADIUS_KM)
    east, note = along * np.cos(np.radians(degrees[:, 0].mean())), "Kilometres from the middle of the town."
    rows = {
        place: {"East": given(x, note, 2), "North": given(y, note, 2)}
        for place, x, y in zip(classroom.places()[1], east, north, strict=True)
    }
    return Table.of_rows("Positions", "Place", rows)


def _town(title: str, groups: np.ndarray) -> Chart:
    def draw() -> go.Figure:
        east, north = _positions().array().T
        chart = blank_chart("Kilometres east", "Kilometres north")
        # A name goes on the side away from the nearest other place.
        nearest = nearest_points(visits().coordinates, 1).indices
        by_side = np.where(east < east[nearest], "middle left", "middle right")
        marker = {"size": 13, "color": [colour(group) for group in groups]}
        names = _positions().rows[1]
        chart.add_scatter(
            x=east, y=north, mode="markers+text", text=names, textposition=by_side, marker=marker
        )
        return chart.update_xaxes(range=[east.min() - 0.6, east.max() + 0.6])

    return Chart(title, draw)


def _social_slide(params: MrnmfParams) -> Slide:
    friends = _friends()

    def similarity(first: str, second: str) -> Number | None:
        own, other = friends.row(first), friends.row(second)
        common, direct = [name for name in own if name in other], params.friendships and second in own
        if first == second or not (common or direct):
            return None
        alike = constant(len(common)).squared() / (constant(len(own)) * constant(len(other)))
        note = (
            f"{first} has {len(own)} friends and {second} has {len(other)}, of whom they share {len(common)}."
        )
        return (
            (alike + ONE).shown(2, f"{note} Their own friendship adds 1.") if direct else alike.shown(2, note)
        )

    social = Table.of("V", friends.rows, friends.columns, similarity)
    example = social[friends.rows[1][0], friends.rows[1][1]]
    return Slide(
        "Social similarity",
        f"Users are alike if they share friends. {example.note} That gives {example.working} ="
        f" **{example}**.",
        [ring("Friends", friends), friends],
        [social],
        r"v_{ij}=|N_i\cap N_j|^2\big/(|N_i|\,|N_j|)"
        + r"+[i\text{ and }j\text{ are friends}]" * params.friendships,
    )


def _place_slide(params: MrnmfParams) -> Slide:
    positions, tags, places = _positions(), classroom.tag_similarity(), classroom.places()

    def distance(first: str, second: str) -> Number | None:
        gaps = (positions[first, axis] - positions[second, axis] for axis in ("East", "North"))
        return None if first == second else length(gaps).shown(2, "In kilometres, by Pythagoras.")

    def similarity(first: str, second: str, apart: Number) -> Number | None:
        alike: Sum = tags.cells.get((first, second), constant(0))
        note = "Their tag similarity s, over 1 + their distance f."
        if params.tag_floor:
            alike, note = (
                larger(alike, constant(params.tag_floor)),
                f"{note} s counts as at least {params.tag_floor:g}.",
            )
        return (alike / (ONE + apart)).shown(2, note) if alike.value else None

    distances = Table.of("Distances f", places, places, distance)
    near, (first, second) = distances.mapped("O", similarity), places[1][:2]
    floor = (
        f" The repair counts s as at least {params.tag_floor:g}, so that any two neighbours are a little"
        " alike."
    )
    return Slide(
        "Place similarity",
        "Places are alike if their tags are, by the cosine s, and if they lie close, f kilometres apart. The"
        f" {first} and the {second} get {near[first, second].working} = **{near[first, second]}**."
        + floor
        * bool(params.tag_floor),
        [_town("The town", np.full(len(places[1]), -1)), positions, distances, classroom.tag_weights(), tags],
        [near],
        "o_{ij}="
        + (rf"\max(s_{{ij}},{params.tag_floor:g})" if params.tag_floor else "s_{ij}")
        + r"\big/(1+f_{ij})",
    )


def _modularity(shares: Table) -> Table:
    friends, rows = _friends(), {}
    ends, pairs = constant(len(friends.cells)), [(a, b) for a, b in friends.cells if a < b]
    for community in shares.columns[1]:
        own = shares.column(community)
        inside = (constant(2) * total(own[a] * own[b] for a, b in pairs)).shown(
            2, "Over all friendships, from both ends: the product of the two friends' shares."
        )
        whole = total(constant(len(friends.row(user))) * own[user] for user in own).shown(
            2, "Each user's number of friends, times their share."
        )
        note = (
            f"The share inside, less what chance gives. The {len(pairs)} friendships have {ends.text} ends."
        )
        rows[community] = {
            "Inside": inside,
            "Total": whole,
            "Q": (inside / ends - (whole / ends).squared()).shown(3, note),
        }
    quality = total(row["Q"] for row in rows.values()).shown(3, "The communities' parts, added up.")
    return Table.of_rows("Modularity", "Community", rows | {"All": {"Q": quality}})


def _product(title: str, left: Table, right: Table) -> Table:
    note = f"A row of {left.title} times a column of {right.title}."
    return Table.of(
        title,
        left.rows,
        right.columns,
        lambda a, b: dot(left.row(a).values(), right.column(b).values()).shown(3, note),
    )


def _triangle(shares: Table, liked_by: np.ndarray) -> VectorMap:
    """`liked_by` is places × communities."""
    users, places = shares.array(), liked_by / liked_by.sum(axis=1, keepdims=True)
    return VectorMap(users @ _CORNERS, places @ _CORNERS, users.argmax(axis=1))


def _suggestion_slide(fit: Table, shares: Table, params: MrnmfParams, earlier: list[Table]) -> Slide:
    seen, friends, weighed = _check_ins(), _friends(), fit
    words = "U·H·L rebuilds the check-ins, and a place's score is its share of the user's row."
    if params.degree_correction:
        words = (
            f"U·H·L is weighed by each place's visitors plus {LEAST_DEGREE}, and a score is a share of the"
            " row."
        )
        weighed = fit.mapped(
            "Weighed",
            lambda user, place, value: (
                value * (constant(len(seen.column(place))) + constant(LEAST_DEGREE))
            ).shown(3, f"U·H·L, times the {place}'s number of visitors plus {LEAST_DEGREE}."),
        )
    scores = shares_of("Place scores", weighed, digits=3).marking(lambda *cell: cell not in seen)

    def likeness(user: str, other: str) -> Number | None:
        alike = cosine(list(shares.row(user).values()), list(shares.row(other).values()))
        return None if user == other else alike.shown(2, "The cosine of their memberships.")

    people = Table.of("Friend scores", friends.rows, friends.rows, likeness).marking(
        lambda *cell: cell not in friends
    )
    user = friends.rows[1][1]
    offers = []
    for table in (scores, people):
        options = {name: each.value for name, each in table.row(user).items() if (user, name) in table.marked}
        offers.append(listed([name for name in options if options[name] == max(options.values())]))
    left_out = " The full model adds scores for nearby places and shared friends." * params.poisson
    return Slide(
        "Suggestions",
        f"{words} People score by the cosine of their memberships. What is new to a user is in bold: {user}"
        f" is offered **{offers[0]}**, and **{offers[1]}** as a friend.{left_out}",
        [scores, *([weighed] if params.degree_correction else []), fit, *earlier],
        [people, shares],
    )


def slides(params: MrnmfParams) -> Iterator[Slide]:
    yield Slide(
        "Check-ins",
        f"Let each user check in at the places they rated {_LIKED} or more, and call two users friends if"
        " either trusts the other. There are no dislikes now, only visits and blanks.",
        [_check_ins()],
        [ring("Friends", _friends()), _friends()],
    )
    yield _social_slide(params)
    yield _place_slide(params)
    steps = list(train("mrnmf", visits(), **vars(params)))
    model = steps[-1].model
    assert isinstance(model, CoClusterModel)
    yield Slide(
        "Training",
        "Find U, H and L, with nothing below zero, that rebuild R, V and O at once: here"
        f" {params.communities} communities and {params.clusters} clusters. α weighs the friends, and β the"
        f" places. {steps[-1].notice}",
        [loss_terms(steps)],
        [_town("Places, by main cluster", model.cluster_shares().argmax(axis=1))],
        method("mrnmf").formula(params),
    )
    users = learned_table("U", model.U, classroom.users(), _COMMUNITIES, _LEARNED, 3)
    middle = learned_table("H", model.H, _COMMUNITIES, _CLUSTERS, _LEARNED, 3)
    places = learned_table("L", model.L, _CLUSTERS, classroom.places(), _LEARNED, 3)
    shares = shares_of("Memberships", users)
    quality = _modularity(shares)
    yield Slide(
        "U",
        "A row of U, scaled to sum to one, shares a user out among the communities, so they can overlap. On"
        " the map, each community is a corner of a triangle, and a place lies near those that visit it. The"
        f" overlapping modularity is **Q = {quality['All', 'Q']}**.",
        [shares, users, quality],
        [
            _triangle(shares, (model.H @ model.L).T),
            ring("Friends", _friends(), shares.array().argmax(axis=1)),
        ],
    )
    tastes = _product("U·H", users, middle)
    yield Slide(
        "H and L",
        "L shares each place out among the clusters, and H says how much each community visits each cluster."
        " So U·H says how much each user does.",
        [middle, tastes, users],
        [places, shares_of("L, as shares", places.transposed())],
    )
    yield _suggestion_slide(_product("U·H·L", tastes, places), shares, params, [tastes, places])


LESSON = Lesson(
    "mrnmf",
    slides,
    "alpha",
    (4, "Places, by main cluster"),
    # Twelve users are little evidence, so the ridges that suit a city would merge their communities.
    {
        "communities": 3,
        "clusters": 3,
        "ridge": 0.3,
        "place_ridge": 1,
        "nearby_places": False,
        "shared_friends": False,
        "shared_items": False,
    },
)

EXERCISES = (
    Exercise(
        "The Bakery and the Cafe have the same tags. Go from the published form to the repaired one, with its"
        " floor on tag similarity. What happens to their place similarity?",
        OnSlide(LESSON, "paper", 3, "O", ("Bakery", "Cafe")),
        OnSlide(LESSON, "recommended", 3, "O", ("Bakery", "Cafe")),
        "The floor lifts only tag similarities that lie below it, such as the Bakery's and the Gym's.",
    ),
    Exercise(
        "In the repaired form, turn α from 10 down to 0. What happens to the modularity of the communities?",
        OnSlide(LESSON, "recommended", 5, "Modularity", ("All", "Q")),
        OnSlide(LESSON, "recommended", 5, "Modularity", ("All", "Q"), dial=0),
        "At α = 0 the friendships have no say, and the check-ins alone draw the communities less sharply.",
    ),
    Exercise(
        "Train MRNMF on the synthetic city, first as published and then repaired. What happens to the"
        " precision of its ten suggested places?",
        OnTrainPage("city", "mrnmf", "paper", "precision@10"),
        OnTrainPage("city", "mrnmf", "recommended", "precision@10"),
        "The repairs treat visits as rare events, allow for popularity, and score nearby places too.",
    ),
)
