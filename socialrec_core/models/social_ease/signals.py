"""The evidence that Social EASE weighs, source by source."""

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    column_sizes,
    entry_rows,
    normalise_rows,
    pattern,
    row_sizes,
    scale_rows,
    select_entries,
    transpose,
    with_values,
)
from socialrec_core.graphs.places import nearest_places, on_globe, unit_tags
from socialrec_core.graphs.similarity import nearest_rows, pair_similarity, tag_neighbours
from socialrec_core.models.parts.friend_paths import (
    self_and_friends,
    shared_friends,
    shared_items,
    three_steps,
    two_steps,
)
from socialrec_core.models.scoring import gather_rows
from socialrec_core.models.social_ease.shortlist import Signal
from socialrec_core.solvers.item_weights import item_weights
from socialrec_core.solvers.matches import closeness, tag_matches
from socialrec_core.solvers.paths import Paths
from socialrec_core.solvers.spectral import embed_rows, unit_rows

Signals = tuple[list[Signal], list[Signal]]
"""For items, and for friends."""
Route = tuple[str, Paths, float]
"""A reason, its paths and their usual weight."""

_SWEEPS = 3
_SIMILAR_USERS = 100
_TAG_AXES = 96


@cached
def strengths(data: Dataset) -> csr_array:
    """users × items: how much each choice says, averaging one for each user, whatever the scale of values."""
    if data.kind == "counts":
        values = data.matrix.data**0.4
    else:
        values = 1 + 2 * (data.matrix.data - data.scale[0]) / (np.ptp(data.scale) or 1)
    return scale_rows(normalise_rows(with_values(data.matrix, values)), row_sizes(data.matrix))


def _power(matrix: csr_array, exponent: float) -> csr_array:
    return with_values(matrix, matrix.data**exponent)


@cached
def _similar_items(data: Dataset, neighbours: int) -> csr_array:
    # An item with one user resembles just what that user chose, and a long tail is mostly such items.
    shared = select_entries(data.matrix, column_sizes(data.matrix)[data.matrix.indices] > 1)
    return nearest_rows(transpose(pattern(shared)), neighbours, shrinkage=3)


@cached
def _item_weights(data: Dataset, neighbours: int, ridge: float) -> csr_array:
    return item_weights(strengths(data), _similar_items(data, neighbours), ridge, _SWEEPS)


@cached
def _similar_users(data: Dataset) -> csr_array:
    chosen = strengths(data)
    rarity = (column_sizes(chosen) + 1.0) ** -0.25
    return nearest_rows(with_values(chosen, chosen.data * rarity[chosen.indices]), _SIMILAR_USERS)


@cached
def _shares_of_similar_users(data: Dataset) -> csr_array:
    return normalise_rows(_similar_users(data))


def _of_paths(data: Dataset, for_items: list[Route], for_friends: list[Route]) -> Signals:
    return (
        [Signal.of_paths(*each, data.matrix) for each in for_items],
        [Signal.of_paths(*each, self_and_friends(data)) for each in for_friends],
    )


def from_popularity(data: Dataset) -> Signals:
    audience, activity = column_sizes(data.matrix), np.log1p(row_sizes(data.matrix))
    # Who chose an item, and how keenly, each shrunk toward the average by one imagined user.
    regulars = (pattern(data.matrix).T @ activity + activity.mean()) / (audience + 1)
    keenness = (strengths(data).sum(axis=0) + 1) / (audience + 1)
    return (
        [
            Signal.of_candidates("popularity", np.log1p(audience), 0.5),
            Signal.of_candidates(
                "popularity", np.column_stack([regulars, keenness, audience / audience.max()])
            ),
        ],
        [
            Signal.of_candidates("popularity", np.log1p(row_sizes(data.friends)), 0.3),
            Signal.of_candidates("popularity", activity),
        ],
    )


def from_items(data: Dataset, neighbours: int, ridge: float) -> Signals:
    own, items = normalise_rows(strengths(data)), _similar_items(data, neighbours)
    for_items = [
        ("item-to-item weights", Paths(own, _item_weights(data, neighbours, ridge)), 0.4),
        ("item-to-item weights", Paths(own, normalise_rows(items)), 0.1),
        ("item-to-item weights", Paths(own, transpose(items)), 0),
    ]
    for_friends = [("shared items", shared_items(data, damping), 0.1) for damping in (0, 0.5)]
    return _of_paths(data, for_items, for_friends)


def from_users(data: Dataset) -> Signals:
    users = _similar_users(data)
    for_items = [
        ("similar users", Paths(_shares_of_similar_users(data), pattern(data.matrix)), 0.3),
        ("similar users", Paths(normalise_rows(_power(users, 3)), strengths(data)), 0.1),
    ]
    alike = Paths(eye_array(len(data.users), format="csr"), users + transpose(users))
    return _of_paths(data, for_items, [("shared items", alike, 0.1)])


@cached
def _like_minded(data: Dataset) -> csr_array:
    """Friendships, weighted by how alike the two choose."""
    alike = pair_similarity(data, "users", entry_rows(data.friends), data.friends.indices, shrinkage=0)
    return with_values(data.friends, np.maximum(alike, 0) + 0.02)


def from_friends(data: Dataset) -> Signals:
    seen, friends, alike = pattern(data.matrix), normalise_rows(data.friends), _like_minded(data)
    for_items = [
        ("friends", Paths(friends, seen), 0.15),
        ("friends", Paths(_power(alike, 2), strengths(data)), 0.1),
        ("friends", Paths(normalise_rows(three_steps(data).first), seen), 0.1),
    ]
    for_friends = [
        ("shared friends", shared_friends(data), 0.4),
        ("shared friends", two_steps(data), 0.2),
        ("shared friends", three_steps(data), 0.4),
        ("shared friends", Paths(normalise_rows(alike), normalise_rows(alike)), 0.1),
        ("friends of similar users", Paths(_shares_of_similar_users(data), data.friends), 0.1),
        ("like the user's friends", Paths(friends, _similar_users(data)), 0),
    ]
    if data.directed:
        follows, followed = (
            normalise_rows(pattern(data.links)),
            normalise_rows(transpose(pattern(data.links))),
        )
        for_friends += [
            ("shared friends", Paths(a, b), 0) for a in (follows, followed) for b in (follows, followed)
        ]
    return _of_paths(data, for_items, for_friends)


@cached
@serial_blas()
def _tag_regression(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Each user's taste in tags, on its main axes, and the ridge regression of every item on that."""
    chosen = strengths(data)
    tastes = unit_rows(embed_rows([chosen, unit_tags(data)], _TAG_AXES, 2, np.random.default_rng(0)))
    weights = (chosen.T @ tastes) @ np.linalg.inv(tastes.T @ tastes + 2 * np.eye(tastes.shape[1]))
    return tastes.astype(np.float32), weights.astype(np.float32)


def from_tags(data: Dataset) -> Signals:
    tags, (tastes, weights) = unit_tags(data), _tag_regression(data)
    alike = Paths(normalise_rows(strengths(data)), _power(tag_neighbours(data, 50), 2))
    return (
        [
            Signal.of_paths("tags", alike, 0.1, data.matrix),
            Signal(
                "tags", lambda users, items: tag_matches(gather_rows(data.matrix, users), tags, items), 0.1
            ),
            Signal.of_factors("tags", tastes, weights, 0, nominates=False),
            Signal.of_candidates("tags", np.log1p(data.tags.sum(axis=1))),
        ],
        [Signal.of_factors("similar tags", tastes, tastes, 0, nominates=False)],
    )


def from_distance(data: Dataset) -> Signals:
    points, near = on_globe(data.coordinates), nearest_places(data, 50)
    visited = pattern(select_entries(data.matrix, data.located[data.matrix.indices]))
    around = Paths(normalise_rows(visited), normalise_rows(with_values(near, 1 / (near.data + 0.05))))
    # A user's base is the place they visit most.
    most = with_values(visited, data.matrix.data[data.located[data.matrix.indices]])
    most = with_values(most, most.data - most.data.min() + 1).argmax(axis=1)
    bases = np.where(row_sizes(visited)[:, None] > 0, points[most], np.nan)

    def close_to(targets: np.ndarray) -> Signal:
        return Signal(
            "distance", lambda users, some: closeness(gather_rows(visited, users), points, targets, some), 0.2
        )

    return [Signal.of_paths("distance", around, 0.15, data.matrix), close_to(points)], [close_to(bases)]


def joint_confidence(data: Dataset, friends: bool, tags: bool) -> csr_array:
    """(users, then tags) × (items, then users): choices, friendships and tags in one matrix."""
    tagged = transpose(unit_tags(data))
    tagged = tagged[(row_sizes(tagged) > 2) & tags]
    linked = data.friends if friends else csr_array(data.friends.shape)
    return 16 * block_array([[strengths(data), 0.25 * linked], [3 * tagged, None]], format="csr")


def from_factors(data: Dataset, rows: np.ndarray, columns: np.ndarray) -> Signals:
    """`rows` and `columns` factorise `joint_confidence`."""
    users, items, as_friends = rows[: len(data.users)], columns[: len(data.items)], columns[len(data.items) :]
    directions = unit_rows(users)
    match, fame = (
        Signal.of_factors("taste match", users, items, 0.4, nominates=True),
        np.log1p(column_sizes(data.matrix)),
    )

    def bent(some: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """A match levels off, and says more of an obscure item than of one that everybody chose."""
        matched = match.at(some, candidates)
        return np.stack([matched**2, matched * fame[candidates]], axis=2)

    return (
        [match, Signal("taste match", bent, squashed=False), Signal.of_candidates("popularity", fame**2)],
        [
            Signal.of_factors("taste match", users, as_friends, 0.1, nominates=True),
            Signal.of_factors("taste match", as_friends, users, 0.1, nominates=False),
            Signal.of_factors("taste match", directions, directions, 0.1, nominates=False),
        ],
    )
