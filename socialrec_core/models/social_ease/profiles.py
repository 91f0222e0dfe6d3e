"""The users' side of the signals for items. Trained users and newcomers get theirs from the same code."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from socialrec_core.data.sparse import (
    column_sizes,
    normalise_rows,
    pattern,
    row_sizes,
    scale_rows,
    select_entries,
    transpose,
    unit_rows,
    with_values,
)
from socialrec_core.graphs.similarity import strongest
from socialrec_core.models.known import Known, Newcomer
from socialrec_core.models.storable import attributes, storable
from socialrec_core.solvers import spectral
from socialrec_core.solvers.paths import Paths

Profiles = dict[str, Any]
"""By name, matrices with a row for each user."""

# The numbers in this file were chosen on validation parts of Last.fm, Foursquare, Gowalla and Yelp.
SIMILAR_USERS = 100
# The closest of those get a signal of their own, in which each counts by the cube of the similarity.
_CLOSEST_USERS = 30
# A friend who shares no item still counts as this similar.
_LEAST_LIKENESS = 0.02
FRIENDS_OF_FRIENDS = 50
# A hundred plays say more than one, but only about six times as much.
_COUNT_EXPONENT = 0.4
# The top of a rating scale says this many times as much as its bottom.
_TOP_RATING = 3
# Sharing a popular item says less about two users than sharing a rare one.
_RARITY_EXPONENT = -0.25
# In the joint factorisation, how much more a stored cell counts than an empty one.
CONFIDENCE = {"likes": 16.0, "friends": 4.0, "tags": 48.0}
FACTOR_RIDGE = 60.0


def power(matrix: csr_array, exponent: float) -> csr_array:
    return with_values(matrix, matrix.data**exponent)


def of_history(known: Known, ratings: csr_array) -> Profiles:
    """The "likes" say how much each liked item tells us. They average one for a user on any scale."""
    liked = ratings.data >= known.like_threshold
    likes = select_entries(ratings, liked)
    if known.kind == "counts":
        values = likes.data**_COUNT_EXPONENT
    else:
        values = 1 + (_TOP_RATING - 1) * (likes.data - known.scale[0]) / (np.ptp(known.scale) or 1)
    shares = normalise_rows(with_values(likes, values))
    return {
        "likes": scale_rows(shares, row_sizes(likes)),
        "like shares": shares,
        "dislikes": select_entries(normalise_rows(pattern(ratings)), ~liked),
    }


def by_rarity(likes: csr_array, audience: np.ndarray) -> csr_array:
    """The rows whose cosine is the similarity of two users."""
    return with_values(likes, likes.data * (audience[likes.indices] + 1.0) ** _RARITY_EXPONENT)


def of_similar_users(similar: csr_array) -> Profiles:
    closest = power(strongest(similar, _CLOSEST_USERS), 3)
    return {"similar users": normalise_rows(similar), "closest users": normalise_rows(closest)}


def like_minded(friends: csr_array, cosines: np.ndarray) -> csr_array:
    """Friendships, weighted by how alike the two choose."""
    return with_values(friends, cosines + _LEAST_LIKENESS)


def of_friends(alike: csr_array, two_steps: csr_array) -> Profiles:
    """`alike` is from `like_minded`, and `two_steps` holds the likeliest friends of friends."""
    return {
        "friends": normalise_rows(pattern(alike)),
        "like-minded friends": power(alike, 2),
        "friends of friends": normalise_rows(strongest(two_steps, FRIENDS_OF_FRIENDS)),
    }


def of_tags(likes: csr_array, tags: csr_array, axes: np.ndarray) -> Profiles:
    """`axes` is tags × k: the main directions in which users' tags differ."""
    return {"tag taste": spectral.unit_rows((likes @ tags).astype(np.float32) @ axes)}


def of_places(likes: csr_array, located: np.ndarray) -> Profiles:
    places = pattern(select_entries(likes, located[likes.indices]))
    return {"places": places, "place shares": normalise_rows(places)}


def confidence_of_users(likes: csr_array, friends: csr_array) -> csr_array:
    """users × (items, then users)."""
    return hstack([CONFIDENCE["likes"] * likes, CONFIDENCE["friends"] * friends], format="csr")


def traits(likes: csr_array, friends: np.ndarray, audience: np.ndarray) -> np.ndarray:
    """What the mix may depend on: how active, how sociable and how mainstream each user is."""
    mainstream = normalise_rows(pattern(likes)) @ np.log1p(audience)
    return np.column_stack([np.log1p(row_sizes(likes)), np.log1p(friends), mainstream])


@storable
@dataclass(frozen=True, eq=False)
class Profiler:
    """What it takes to work out a newcomer's profiles. A source that is not in use leaves its field None."""

    known: Known
    likes: csr_array
    use_friends: bool
    tags: tuple[csr_array, np.ndarray] | None = None
    located: np.ndarray | None = None
    factors: tuple[np.ndarray, np.ndarray] | None = None
    """The factors of each item, and of each user as a friend."""

    def __getstate__(self) -> dict[str, Any]:
        return attributes(self)

    @cached_property
    def audience(self) -> np.ndarray:
        return column_sizes(self.likes)

    @cached_property
    def _users_by_item(self) -> csr_array:
        return transpose(unit_rows(by_rarity(self.likes, self.audience)))

    @cached_property
    def _friends_onward(self) -> csr_array:
        return normalise_rows(self.known.friends)

    @cached_property
    def _empty_cells(self) -> np.ndarray:
        """The part of a user's least-squares system that does not depend on what they chose."""
        assert self.factors
        gram = sum((each.T @ each).astype(float) for each in self.factors)
        return gram + FACTOR_RIDGE * np.eye(self.factors[0].shape[1])

    def _taste(self, likes: csr_array, friends: csr_array) -> np.ndarray:
        assert self.factors
        chosen = np.vstack([self.factors[0][likes.indices], self.factors[1][friends.indices]]).astype(float)
        confidence = confidence_of_users(likes, friends).data
        system = self._empty_cells + (chosen.T * confidence) @ chosen
        return np.linalg.solve(system, (1 + confidence) @ chosen).astype(np.float32)[None]

    def profiles(self, person: Newcomer) -> Profiles:
        profiles = of_history(self.known, person.ratings)
        likes = profiles["likes"]
        friends = person.friends if self.use_friends else csr_array(person.friends.shape)
        cosines = Paths(unit_rows(by_rarity(likes, self.audience)), self._users_by_item).rows(np.arange(1))
        profiles |= of_similar_users(strongest(csr_array(cosines), SIMILAR_USERS))
        two_steps = csr_array(Paths(friends, self._friends_onward).rows(np.arange(1)))
        profiles |= of_friends(like_minded(friends, cosines[0, friends.indices]), two_steps)
        if self.tags is not None:
            profiles |= of_tags(likes, *self.tags)
        if self.located is not None:
            profiles |= of_places(likes, self.located)
        if self.factors is not None:
            profiles["taste"] = self._taste(likes, friends)
        return profiles | {"traits": traits(likes, row_sizes(friends), self.audience)}
