"""The signals that Social EASE draws from each source: popularity, items, users, friends, tags and so on.

Each signal's usual weight was chosen on validation parts of Last.fm, Foursquare, Gowalla and Yelp. It is
only where the mix starts: the training data moves it.

A source reads `data`, which is either `whole` or a share of it. Which signals there are depends on
`whole` alone, so that a mix fitted to the share's signals suits those of the whole.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    column_sizes,
    entry_rows,
    normalise_rows,
    pattern,
    row_sizes,
    select_entries,
    transpose,
    with_values,
)
from socialrec_core.graphs.places import nearest_places, on_globe, unit_tags
from socialrec_core.graphs.similarity import nearest_rows, pair_cosines, strongest, tag_neighbours
from socialrec_core.models.known import Known, known_of
from socialrec_core.models.parts import friend_paths
from socialrec_core.models.social_ease import profiles
from socialrec_core.models.social_ease.profiles import CONFIDENCE, Profiles, power
from socialrec_core.models.social_ease.signals import Match, Nearness, SharedTags, Signal, Trait, Walk
from socialrec_core.solvers.item_weights import item_weights
from socialrec_core.solvers.nominees import strongest_cells
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.products import Columns
from socialrec_core.solvers.spectral import main_axes, unit_rows

# Sweeps of coordinate descent on the item-to-item weights. More change the lists very little.
_SWEEPS = 3
# A cosine between items with n users in common is multiplied by n / (n + this).
_ITEM_SHRINKAGE = 3
_TAG_AXES, _TAG_RIDGE = 96, 2.0
# How many of the nearest places, and of the most similarly tagged items, a walk may step to.
_NEAR = 50
# In kilometres. It is added to each distance, so that two places at one address are not infinitely close.
_SAME_ADDRESS = 0.05
# A tag on fewer items ties too little together to be worth a row of factors.
_FEWEST_TAGGED = 3
# The scale of a walk is measured on about this many users.
_SAMPLE = 100


@dataclass(frozen=True, eq=False)
class Source:
    for_items: list[Signal]
    for_friends: list[Signal]
    for_newcomers: dict[str, Any] = field(default_factory=dict)
    """Fields of `Profiler`."""


def _nomination(usual: float, paths: Paths, excluded: csr_array) -> float:
    """A walk nominates in proportion to `usual`, once it is scaled so that a typical top ten scores one."""
    if not usual:
        return 0.0
    sample = np.arange(0, excluded.shape[0], 1 + excluded.shape[0] // _SAMPLE)
    best = np.maximum(paths.top(sample, 10, excluded, np.zeros(excluded.shape[1])).scores, 0).mean()
    return float(usual / best) if best else 0.0


def _to_items(data: Dataset, own: Profiles, routes: list[tuple[str, float, str, csr_array]]) -> list[Signal]:
    """A route is a reason, its usual weight, the profile that it starts from, and the step onward.

    Only a source's first route nominates. The others reach much the same items, at as much cost again.
    """
    walks: list[Signal] = []
    for reason, usual, name, onward in routes:
        nomination = 0.0 if walks else _nomination(usual, Paths(own[name], onward), data.matrix)
        walks.append(Walk(reason, usual, own[name], onward, nomination, profile=name))
    return walks


def _to_friends(data: Dataset, routes: list[tuple[str, float, Paths]]) -> list[Signal]:
    excluded = friend_paths.self_and_friends(known_of(data))
    return [
        Walk(reason, usual, paths.first, paths.second, _nomination(usual, paths, excluded))
        for reason, usual, paths in routes
    ]


def _trait(reason: str, usual: float, *values: np.ndarray) -> Trait:
    return Trait(reason, usual, None, np.array(values, np.float32))


@cached
def history(data: Dataset) -> Profiles:
    return profiles.of_history(known_of(data), data.matrix)


def _likes(data: Dataset) -> csr_array:
    """The choices that were liked. Every walk through other people ends in these."""
    choices = history(data)["choices"]
    return (
        select_entries(choices, data.matrix.data >= data.like_threshold) if _has_dislikes(data) else choices
    )


def _has_dislikes(data: Dataset) -> bool:
    return data.liked.nnz < data.matrix.nnz


def from_popularity(data: Dataset, whole: Dataset) -> Source:
    likes = _likes(data)
    audience, activity = column_sizes(likes), np.log1p(row_sizes(likes))
    # How active an item's fans are, and how keen, each shrunk toward the average by one imagined user.
    regulars = (pattern(likes).T @ activity + activity.mean()) / (audience + 1)
    keenness = (likes.sum(axis=0) + 1) / (audience + 1)
    for_items: list[Signal] = [
        _trait("popularity", 0.5, np.log1p(audience)),
        _trait("popularity", 0, regulars, keenness, audience / max(audience.max(), 1)),
    ]
    if _has_dislikes(whole):
        dislikes = column_sizes(data.matrix) - audience
        for_items.append(_trait("popularity", 0, np.log1p(dislikes), dislikes / (audience + dislikes + 1)))
    degrees = np.log1p(row_sizes(data.friends))
    return Source(for_items, [_trait("popularity", 0.3, degrees), _trait("popularity", 0, activity)])


@cached
def _item_steps(data: Dataset, neighbours: int, ridge: float) -> tuple[csr_array, csr_array, csr_array]:
    """From each item: its weights in predicting others, its neighbours, and those whose neighbour it is."""
    choices = history(data)["choices"]
    # An item with one user resembles just what that user chose, and a long tail is mostly such items.
    shared = select_entries(choices, column_sizes(choices)[choices.indices] > 1)
    similar = nearest_rows(transpose(pattern(shared)), neighbours, shrinkage=_ITEM_SHRINKAGE)
    return item_weights(choices, similar, ridge, _SWEEPS), normalise_rows(similar), transpose(similar)


def from_items(data: Dataset, whole: Dataset, neighbours: int, ridge: float) -> Source:
    weights, onward, backward = _item_steps(data, neighbours, ridge)
    own = history(data)
    routes = [
        ("item-to-item weights", 0.4, "shares", weights),
        ("item-to-item weights", 0.1, "shares", onward),
        ("item-to-item weights", 0.0, "shares", backward),
    ]
    if _has_dislikes(whole):
        routes.append(("items rated but not liked", 0.0, "dislikes", weights))
    shared = [
        friend_paths.shared_items(known_of(data), damping) for damping in (0, 0.5) if whole.has("links")
    ]
    return Source(
        _to_items(data, own, routes), _to_friends(data, [("shared items", 0.1, each) for each in shared])
    )


def _comparable(data: Dataset) -> csr_array:
    choices = history(data)["choices"]
    return profiles.by_rarity(choices, column_sizes(choices))


@cached
def _similar_users(data: Dataset) -> tuple[csr_array, Profiles]:
    similar = nearest_rows(_comparable(data), profiles.SIMILAR_USERS)
    return similar, profiles.of_similar_users(similar)


def from_users(data: Dataset, whole: Dataset) -> Source:
    likes, (similar, own) = _likes(data), _similar_users(data)
    routes = [
        ("similar users", 0.3, "similar users", pattern(likes)),
        ("similar users", 0.1, "closest users", likes),
    ]
    if not whole.has("links"):
        return Source(_to_items(data, own, routes), [])
    closest = strongest(similar, profiles.CLOSEST_USERS)
    alike = Paths(eye_array(len(data.users), format="csr"), closest + transpose(closest))
    return Source(_to_items(data, own, routes), _to_friends(data, [("shared items", 0.1, alike)]))


@cached
def _three_steps(known: Known) -> Paths:
    two_steps = friend_paths.two_steps(known)
    return Paths(strongest_cells(two_steps, friend_paths.SECOND_STEPS), two_steps.second)


def from_friends(data: Dataset, whole: Dataset) -> Source:
    known, likes, (similar, by_similar) = known_of(data), _likes(data), _similar_users(data)
    cosines = pair_cosines(_comparable(data), entry_rows(data.friends), data.friends.indices)
    alike, three_steps = profiles.like_minded(data.friends, cosines), _three_steps(known)
    own, chosen, onward = profiles.of_friends(alike, three_steps.first), pattern(likes), normalise_rows(alike)
    to_items = [
        ("friends", 0.15, "friends", chosen),
        ("friends", 0.1, "like-minded friends", likes),
        ("friends of friends", 0.1, "friends of friends", chosen),
    ]
    to_friends = [
        ("friends of friends", 0.4, friend_paths.shared_friends(known)),
        ("friends of friends", 0.2, friend_paths.two_steps(known)),
        ("friends of friends", 0.4, three_steps),
        ("friends of friends", 0.1, Paths(onward, onward)),
        ("friends of similar users", 0.1, Paths(by_similar["similar users"], data.friends)),
        ("like the user's friends", 0.0, Paths(own["friends"], similar)),
    ]
    if data.directed:
        ways = [normalise_rows(each) for each in (pattern(data.links), transpose(pattern(data.links)))]
        to_friends += [("friends of friends", 0.0, Paths(first, second)) for first in ways for second in ways]
    return Source(_to_items(data, own, to_items), _to_friends(data, to_friends))


@cached
@serial_blas()
def _tag_regression(data: Dataset) -> tuple[np.ndarray, np.ndarray, Columns]:
    """The main axes of users' tags, each user's taste on them, and every item's ridge regression on that."""
    choices, tags = history(data)["choices"], unit_tags(data)
    axes = main_axes([choices, tags], _TAG_AXES, 2, np.random.default_rng(0)).astype(np.float32)
    tastes = profiles.of_tags(choices, tags, axes)["tag taste"]
    inverse = np.linalg.inv((tastes.T @ tastes).astype(float) + _TAG_RIDGE * np.eye(tastes.shape[1]))
    return axes, tastes, Columns((choices.T.astype(np.float32) @ tastes) @ inverse.astype(np.float32))


def from_tags(data: Dataset, whole: Dataset) -> Source:
    own, tags, (axes, tastes, weights) = history(data), unit_tags(data), _tag_regression(data)
    # Unless users gave the tags, a share has the same ones, and their neighbours are found once for both.
    alike = tag_neighbours(data if len(whole.taggings) else whole, _NEAR)
    for_items = [
        *_to_items(data, own, [("tags", 0.1, "shares", power(alike, 2))]),
        SharedTags("tags", 0.1, own["choices"], tags, profile="choices"),
        Match("tags", 0, tastes, weights, profile="tag taste"),
        _trait("tags", 0, np.log1p(data.tags.sum(axis=1))),
    ]
    return Source(for_items, [Match("similar tags", 0, tastes, Columns(tastes))], {"tags": (tags, axes)})


def from_distance(data: Dataset, whole: Dataset) -> Source:
    """The places of `data` are those of `whole`, so their neighbours are found once for both."""
    points, near, choices = on_globe(data.coordinates), nearest_places(whole, _NEAR), history(data)["choices"]
    own = profiles.of_places(choices, data.located)
    around = normalise_rows(with_values(near, 1 / (near.data + _SAME_ADDRESS)))
    # A user's base is the place that they visit most.
    most = select_entries(choices, data.located[choices.indices]).argmax(axis=1)
    bases = np.where(row_sizes(own["places"])[:, None] > 0, points[most], np.nan)
    for_items = [
        *_to_items(data, own, [("distance", 0.15, "place shares", around)]),
        Nearness("distance", 0.2, own["places"], points, points, profile="places"),
    ]
    return Source(
        for_items, [Nearness("distance", 0.2, own["places"], points, bases)], {"located": data.located}
    )


def joint_confidence(data: Dataset, friends: bool, tags: bool) -> csr_array:
    """(users, then tags) × (items, then users): choices, friendships and tags in one matrix.

    Every tag has a row, even if it is left empty, so that two parts of one dataset give the same shape.
    """
    linked = data.friends if friends else csr_array(data.friends.shape)
    tagged = transpose(unit_tags(data)) if tags else csr_array((0, len(data.items)))
    tagged = select_entries(tagged, row_sizes(tagged)[entry_rows(tagged)] >= _FEWEST_TAGGED)
    below = hstack([CONFIDENCE["tags"] * tagged, csr_array((tagged.shape[0], len(data.users)))], format="csr")
    return vstack([profiles.confidence_of_users(history(data)["choices"], linked), below], format="csr")


def from_factors(data: Dataset, rows: np.ndarray, columns: np.ndarray) -> Source:
    """`rows` and `columns` factorise `joint_confidence`."""
    users, items, as_friends = rows[: len(data.users)], columns[: len(data.items)], columns[len(data.items) :]
    directions, fame = unit_rows(users), np.log1p(column_sizes(data.matrix))
    for_items = [
        Match("taste match", 0.4, users, Columns(items), nominates=True, fame=fame, profile="taste"),
        _trait("popularity", 0, fame**2),
    ]
    for_friends: list[Signal] = [
        Match("taste match", 0.1, users, Columns(as_friends), nominates=True),
        Match("taste match", 0.1, as_friends, Columns(users)),
        Match("taste match", 0.1, directions, Columns(directions)),
    ]
    return Source(for_items, for_friends, {"factors": (items, as_friends)})
