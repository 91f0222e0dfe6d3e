"""Why a model suggests what it does: the parts of its score, and the evidence in the data."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.top import NOTHING
from socialrec_core.data.sparse import column_sizes
from socialrec_core.graphs.similarity import pair_similarity
from socialrec_core.models.scoring import Model

INTERVAL_LEVEL = 0.9
# Of a heavy user's items, only the best liked are searched for neighbours.
_MOST_OWN_ITEMS = 300


@dataclass(frozen=True)
class ItemSuggestion:
    """Users, items and tags are positions, the strongest evidence first."""

    item: int
    score: float
    parts: dict[str, float]
    """They add up to the score."""
    interval: tuple[float, float] | None
    """Where the rating lies with probability `INTERVAL_LEVEL`, if the model says."""
    friends: list[int]
    """The user's friends who liked it."""
    near: list[int]
    """Items that the user liked, and that people rate or visit as they do this one."""
    tags: list[int]
    """Its tags that the user's liked items have too."""


@dataclass(frozen=True)
class FriendSuggestion:
    user: int
    score: float
    parts: dict[str, float]
    friends: list[int]
    """Friends in common."""
    items: list[int]
    """Items that both liked, the rarest first."""


def row(matrix: csr_array, position: int) -> tuple[np.ndarray, np.ndarray]:
    """One row's columns and values, the highest value first."""
    span = slice(matrix.indptr[position], matrix.indptr[position + 1])
    order = np.argsort(-matrix.data[span], kind="stable")
    return matrix.indices[span][order], matrix.data[span][order]


def _strongest(positions: np.ndarray, weights: np.ndarray) -> list[int]:
    """The positions that have a positive weight, the heaviest first."""
    order = np.argsort(-weights, kind="stable")
    return positions[order[weights[order] > 0]].tolist()


def suggest_items(model: Model, user: int, n: int) -> list[ItemSuggestion]:
    """The list that `model.recommend` gives, with reasons."""
    data, likes = model.data, model.data.liked
    top = model.top_items(np.array([user], np.int32), min(n, len(data.items)))
    listed = top.positions[0] != NOTHING
    items, scores = top.positions[0, listed], model.clip(top.scores[0, listed])
    if not len(items):
        return []
    users = np.full(len(items), user, np.int32)
    parts, bounds = model.parts(users, items), model.bounds(users, items, INTERVAL_LEVEL)
    if (excess := scores - top.scores[0, listed]).any():
        parts["end of the scale"] = excess
    friends, own = row(data.friends, user)[0], row(likes, user)[0][:_MOST_OWN_ITEMS]
    by_friends = likes[friends][:, items].T.tocsr()
    likeness = pair_similarity(
        data, "items", np.repeat(items, len(own)), np.tile(own, len(items)), min_overlap=2
    )
    # How often the user's items have each tag, against how common the tag is.
    tag_taste = column_sizes(data.tags[own]) * np.log1p(len(data.items) / (1 + column_sizes(data.tags)))
    suggestions = []
    for place, item in enumerate(items.tolist()):
        tags = row(data.tags, item)[0]
        suggestions.append(
            ItemSuggestion(
                item,
                float(scores[place]),
                {name: float(values[place]) for name, values in parts.items()},
                None if bounds is None else (float(bounds[0][place]), float(bounds[1][place])),
                friends[row(by_friends, place)[0]].tolist(),
                _strongest(own, likeness[place * len(own) : (place + 1) * len(own)]),
                _strongest(tags, tag_taste[tags]),
            )
        )
    return suggestions


def suggest_friends(model: Model, user: int, n: int) -> list[FriendSuggestion]:
    """The list that `model.recommend_friends` gives, with reasons."""
    data, likes, asked = model.data, model.data.liked, np.array([user], np.int32)
    top, parts = model.top_friends(asked, min(n, len(data.users))), model.friend_parts(asked)
    friends, own, audience = row(data.friends, user)[0], row(likes, user)[0], column_sizes(data.matrix)
    suggestions = []
    for other, score in zip(top.positions[0].tolist(), top.scores[0].tolist(), strict=True):
        if other != NOTHING:
            both = np.intersect1d(own, row(likes, other)[0])
            common = np.intersect1d(friends, row(data.friends, other)[0]).tolist()
            shares = {name: float(values[0, other]) for name, values in parts.items()}
            suggestions.append(
                FriendSuggestion(other, score, shares, common, _strongest(both, 1 / audience[both]))
            )
    return suggestions
