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
from socialrec_core.models.parts.friend_paths import SECOND_STEPS
from socialrec_core.models.storable import attributes, storable
from socialrec_core.solvers import spectral
from socialrec_core.solvers.paths import Paths

Profiles = dict[str, Any]
"""By name, matrices with a row for each user."""

# The numbers in this file were chosen on validation parts of Last.fm, Foursquare, Gowalla and Yelp.
SIMILAR_USERS = 100
# The closest of those get a signal of their own, in which each counts by the cube of the similarity.
CLOSEST_USERS = 30
# A friend who shares no item still counts as this similar.
_LEAST_LIKENESS = 0.02
# A hundred plays say more than one, but only about six times as much.
_COUNT_EXPONENT = 0.4
# The top of a rating scale says this many times as much as its bottom.
_TOP_RATING = 3
# Sharing a popular item says less about two users than sharing a rare one.
_RARITY_EXPONENT = -0.25
# In the joint factorisation, how much more a stored cell counts than an empty one.
CONFIDENCE = {"choices": 16.0, "friends": 4.0, "tags": 48.0}
FACTOR_RIDGE = 60.0


def power(matrix: csr_array, exponent: float) -> csr_array:
    return with_values(matrix, matrix.data**exponent)


def of_history(known: Known, ratings: csr_array) -> Profiles:
    """The "choices" say how much each rated item tells us, and average one for a user on any scale.

    A disliked item is among them, because choosing to try it still shows where the user's interests lie.
    """
    liked = ratings.data >= known.like_threshold
    if known.kind == "counts":
        values = ratings.data**_COUNT_EXPONENT
    else:
        values = 1 + (_TOP_RATING - 1) * (ratings.data - known.scale[0]) / (np.ptp(known.scale) or 1)
    shares = normalise_rows(with_values(ratings, values))
    return {
        "choices": scale_rows(shares, row_sizes(ratings)),
        "shares": shares,
        "dislikes": select_entries(shares, ~liked),
    }


def by_rarity(choices: csr_array, audience: np.ndarray) -> csr_array:
    """The rows whose cosine is the similarity of two users."""
    return with_values(choices, choices.data * (audience[choices.indices] + 1.0) ** _RARITY_EXPONENT)


def of_similar_users(similar: csr_array) -> Profiles:
    closest = power(strongest(similar, CLOSEST_USERS), 3)
    return {"similar users": normalise_rows(similar), "closest users": normalise_rows(closest)}


def like_minded(friends: csr_array, cosines: np.ndarray) -> csr_array:
    """Friendships, weighted by how alike the two choose."""
    return with_values(friends, cosines + _LEAST_LIKENESS)


def of_friends(alike: csr_array, two_steps: csr_array) -> Profiles:
    """`alike` is from `like_minded`, and `two_steps` holds the likeliest friends of friends."""
    return {
        "friends": normalise_rows(pattern(alike)),
        "like-minded friends": power(alike, 2),
        "friends of friends": normalise_rows(two_steps),
    }


def of_tags(choices: csr_array, tags: csr_array, axes: np.ndarray) -> Profiles:
    """`axes` is tags × k: the main directions in which users' tags differ."""
    return {"tag taste": spectral.unit_rows((choices @ tags).astype(np.float32) @ axes)}


def of_places(choices: csr_array, located: np.ndarray) -> Profiles:
    places = pattern(select_entries(choices, located[choices.indices]))
    return {"places": places, "place shares": normalise_rows(places)}


def confidence_of_users(choices: csr_array, friends: csr_array) -> csr_array:
    """users × (items, then users)."""
    return hstack([CONFIDENCE["choices"] * choices, CONFIDENCE["friends"] * friends], format="csr")


def traits(choices: csr_array, friends: np.ndarray, audience: np.ndarray) -> np.ndarray:
    """What the mix may depend on: how active, how sociable and how mainstream each user is."""
    mainstream = normalise_rows(pattern(choices)) @ np.log1p(audience)
    return np.column_stack([np.log1p(row_sizes(choices)), np.log1p(friends), mainstream])


@storable
@dataclass(frozen=True, eq=False)
class Profiler:
    """What it takes to work out a newcomer's profiles. A source that is not in use leaves its field None."""

    known: Known
    choices: csr_array
    use_friends: bool
    tags: tuple[csr_array, np.ndarray] | None = None
    located: np.ndarray | None = None
    factors: tuple[np.ndarray, np.ndarray] | None = None
    """The factors of each item, and of each user as a friend."""

    def __getstate__(self) -> dict[str, Any]:
        return attributes(self)

    @cached_property
    def audience(self) -> np.ndarray:
        return column_sizes(self.choices)

    @cached_property
    def _users_by_item(self) -> csr_array:
        return transpose(unit_rows(by_rarity(self.choices, self.audience)))

    @cached_property
    def _friends_onward(self) -> csr_array:
        return normalise_rows(self.known.friends)

    @cached_property
    def _empty_cells(self) -> np.ndarray:
        """The part of a user's least-squares system that does not depend on what they chose."""
        assert self.factors
        gram = sum((each.T @ each).astype(float) for each in self.factors)
        return gram + FACTOR_RIDGE * np.eye(self.factors[0].shape[1])

    def _taste(self, choices: csr_array, friends: csr_array) -> np.ndarray:
        assert self.factors
        chosen = np.vstack([self.factors[0][choices.indices], self.factors[1][friends.indices]]).astype(float)
        confidence = confidence_of_users(choices, friends).data
        system = self._empty_cells + (chosen.T * confidence) @ chosen
        return np.linalg.solve(system, (1 + confidence) @ chosen).astype(np.float32)[None]

    def profiles(self, person: Newcomer) -> Profiles:
        profiles = of_history(self.known, person.ratings)
        choices = profiles["choices"]
        friends = person.friends if self.use_friends else csr_array(person.friends.shape)
        cosines = Paths(unit_rows(by_rarity(choices, self.audience)), self._users_by_item).rows(np.arange(1))
        profiles |= of_similar_users(strongest(csr_array(cosines), SIMILAR_USERS))
        two_steps = strongest(
            csr_array(Paths(friends, self._friends_onward).rows(np.arange(1))), SECOND_STEPS
        )
        profiles |= of_friends(like_minded(friends, cosines[0, friends.indices]), two_steps)
        if self.tags is not None:
            profiles |= of_tags(choices, *self.tags)
        if self.located is not None:
            profiles |= of_places(choices, self.located)
        if self.factors is not None:
            profiles["taste"] = self._taste(choices, friends)
        return profiles | {"traits": traits(choices, row_sizes(friends), self.audience)}
