"""Why a model suggests what it does: the parts of its score, and the evidence in the data."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.compute.top import NOTHING
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, pattern, row_sizes, transpose
from socialrec_core.graphs.places import kilometres
from socialrec_core.models.known import Newcomer
from socialrec_core.models.scoring import NEGLIGIBLE, Model

INTERVAL_LEVEL = 0.9
# Of a heavy user's items, only the best liked are searched for neighbours.
_MOST_OWN_ITEMS = 300
# One person who liked two items is a coincidence.
_FEWEST_COMMON_FANS = 2


@dataclass(frozen=True)
class ItemSuggestion:
    """Users, items and tags are positions, the strongest evidence first."""

    item: int
    score: float
    parts: dict[str, float]
    """They add up to the score."""
    interval: tuple[float, float] | None
    """Where the rating lies with probability `INTERVAL_LEVEL`, if the model says."""
    fans: int
    """How many people liked it."""
    ratings: tuple[int, float] | None
    """How many people rated it, and their mean rating."""
    friends: list[int]
    """The user's friends who liked it."""
    near: list[int]
    """Items that the user liked, and whose fans liked this one too."""
    tags: list[int]
    """Its tags that the user's liked items have too."""
    nearest_place: tuple[int, float] | None
    """The closest of the user's own places, and the kilometres to it."""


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


@cached
def _by_item(data: Dataset) -> tuple[csr_array, csr_array]:
    """Each item's ratings, and its fans."""
    return transpose(data.matrix), transpose(pattern(data.liked))


def _nearest_place(data: Dataset, item: int, own: np.ndarray) -> tuple[int, float] | None:
    distances = kilometres(data.coordinates[own], data.coordinates[item])
    if np.isnan(distances).all():
        return None
    return int(own[np.nanargmin(distances)]), float(np.nanmin(distances))


def suggest_items(model: Model, data: Dataset, user: int | Newcomer, n: int) -> list[ItemSuggestion]:
    """The list that `model.recommend` gives, with reasons from `data`, on which it was trained."""
    if isinstance(user, Newcomer):
        model, likes, circle, user = model.for_newcomer(user), user.liked, user.friends, 0
    else:
        likes, circle = data.liked, data.friends
    top = model.top_items(np.array([user], np.int32), min(n, len(data.items)))
    listed = top.positions[0] != NOTHING
    items, scores = top.positions[0, listed], model.clip(top.scores[0, listed])
    if not len(items):
        return []
    users = np.full(len(items), user, np.int32)
    parts, bounds = model.parts(users, items), model.bounds(users, items, INTERVAL_LEVEL)
    if (excess := scores - top.scores[0, listed]).any():
        parts["end of the scale"] = excess
    friends, own = row(circle, user)[0], row(likes, user)[0][:_MOST_OWN_ITEMS]
    ratings, fans = _by_item(data)
    common = (fans[items] @ fans[own].T).toarray()
    likeness = common * (common >= _FEWEST_COMMON_FANS) / np.sqrt(np.maximum(row_sizes(fans)[own], 1))
    # How often the user's items have each tag, against how common the tag is.
    tag_taste = column_sizes(data.tags[own]) * np.log1p(len(data.items) / (1 + column_sizes(data.tags)))
    suggestions = []
    for place, item in enumerate(items.tolist()):
        tags, its_fans, values = row(data.tags, item)[0], row(fans, item)[0], row(ratings, item)[1]
        suggestions.append(
            ItemSuggestion(
                item,
                float(scores[place]),
                {name: float(each[place]) for name, each in parts.items()},
                None if bounds is None else (float(bounds[0][place]), float(bounds[1][place])),
                len(its_fans),
                (len(values), float(values.mean())) if data.has("ratings") and len(values) else None,
                np.intersect1d(friends, its_fans).tolist(),
                _strongest(own, likeness[place]),
                _strongest(tags, tag_taste[tags]),
                _nearest_place(data, item, own),
            )
        )
    return suggestions


def suggest_friends(model: Model, data: Dataset, user: int, n: int) -> list[FriendSuggestion]:
    """The list that `model.recommend_friends` gives, with reasons, less anyone who scores nothing."""
    (top, parts), likes = model.friend_list(user, n), data.liked
    friends, own, audience = row(data.friends, user)[0], row(likes, user)[0], column_sizes(data.matrix)
    suggestions = []
    for other, score in zip(top.positions[0].tolist(), top.scores[0].tolist(), strict=True):
        if other != NOTHING and abs(score) >= NEGLIGIBLE:
            both = np.intersect1d(own, row(likes, other)[0])
            common = np.intersect1d(friends, row(data.friends, other)[0]).tolist()
            shares = {name: float(values[0, other]) for name, values in parts.items()}
            suggestions.append(
                FriendSuggestion(other, score, shares, common, _strongest(both, 1 / audience[both]))
            )
    return suggestions
