"""A synthetic world with dials, in which the true communities and tastes are known."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from socialrec_core.compute.cache import cached
from socialrec_core.data import words
from socialrec_core.data.build import from_frames
from socialrec_core.data.dataset import Dataset, Origin, Side
from socialrec_core.data.spec import Spec, unknown

NAME = "world"

DIALS = {
    dial.name: dial
    for dial in (
        Spec(
            "choice",
            "ratings",
            "kind",
            "Whether people rate films or check in at places.",
            options=("ratings", "check-ins"),
            name="kind",
        ),
        Spec(
            "integer",
            600,
            "users",
            "How many people there are. The number of items follows it.",
            low=30,
            high=20_000,
            log=True,
            name="users",
        ),
        Spec(
            "integer",
            30,
            "items a user",
            "How many items a typical person has rated or visited. Fewer make the data sparser.",
            low=3,
            high=100,
            log=True,
            name="activity",
        ),
        Spec(
            "number",
            0.5,
            "noise",
            "How far chance moves a rating, in stars, or blurs the choice of a place.",
            low=0,
            high=2,
            name="noise",
        ),
        Spec(
            "integer",
            6,
            "communities",
            "How many communities of people, and kinds of item, are planted.",
            low=2,
            high=12,
            name="communities",
        ),
        Spec(
            "number",
            0.9,
            "likeness of friends",
            "How much of a person's taste is shared with their friends, and of an item's appeal with the "
            "items tagged like it. The rest is their own.",
            name="likeness",
        ),
        Spec(
            "number",
            0.2,
            "close circle",
            "Where shared taste comes from: at 0 the whole community, at 1 a close circle of about eight.",
            name="circle",
        ),
        Spec(
            "integer",
            0,
            "world seed",
            "Another seed gives another world with the same dials.",
            low=0,
            high=999_999,
            name="seed",
        ),
    )
}
"""What can be turned, by the keyword of `world`."""

_CREDIT = "Synthetic data from socialrec's generator. Its communities are planted."
_CIRCLE_SIZE = 8
_FRIENDS_CHOSEN = 5
# Of a person's chosen friends: the shares from their circle, from their community, and from anywhere.
_FRIEND_SOURCES = (0.68, 0.28, 0.04)
# Choices are drawn from a dense block of users × items, so the catalogue stops growing here.
_MOST_ITEMS = 3000
_USERS_AT_ONCE = 500
# In stars: the spread that taste gives a rating, and that of a user's or an item's bias.
_TASTE_SPREAD, _BIAS_SPREAD = 0.8, 0.3
# How much taste raises the log-odds of choosing an item, beside its popularity.
_TASTE_IN_CHOICE = {"ratings": 0.5, "check-ins": 2.0}


@dataclass(frozen=True, eq=False)
class _Population:
    """The users or the items. Each belongs to a circle, and each circle to a community."""

    community: np.ndarray
    circle: np.ndarray
    vectors: np.ndarray
    """Tastes or appeals, of length about one."""


def world(users: int = 600, communities: int = 6, seed: int = 0, **knobs: Any) -> Dataset:
    """A synthetic dataset whose truth is known, for seeing when a social model helps and why.

    People form communities, made of close circles in which most of their friends are. Items form kinds and
    series in the same way, and are tagged with both. A community favours its own kind of item.

    Parameters
    ----------
    users, communities, seed
        The size of the world, the number of planted communities, and which random world it is.
    **knobs
        ``kind``: "ratings" or "check-ins". ``activity``: the items that a typical user has. ``noise``: in
        stars. ``likeness``: the share of taste that friends have in common, from 0 to 1. ``circle``: how
        much of that follows the close circle and not the community, from 0 to 1.

    Returns
    -------
    Dataset
        With friends, tags and, for check-ins, coordinates. ``planted`` has the true communities.

    Examples
    --------
    >>> data = world(users=200, communities=4, likeness=0.5)
    >>> len(set(data.planted["users"]))
    4
    """
    return _world(
        tuple(checked_dials({"users": users, "communities": communities, "seed": seed} | knobs).items())
    )


def checked_dials(values: Mapping[str, Any]) -> dict[str, Any]:
    """Every dial's value, from those that are given. Text is parsed."""
    for name in values:
        if name not in DIALS:
            raise unknown("dial", name, DIALS)
    return {name: dial.check(values.get(name, dial.default)) for name, dial in DIALS.items()}


def world_source(dials: Mapping[str, Any]) -> str:
    """The text from which `load` makes this world, such as ``world:noise=0.8``."""
    turned = [
        f"{name}={value}" for name, value in checked_dials(dials).items() if value != DIALS[name].default
    ]
    return f"{NAME}:{','.join(turned)}" if turned else NAME


def dials_in(source: str) -> dict[str, Any] | None:
    """Every dial's value in a `world_source`; None if the text does not name a world."""
    name, _, turned = source.partition(":")
    if name != NAME:
        return None
    return checked_dials(dict(each.partition("=")[::2] for each in turned.split(",") if each))


@cached
def _world(settings: tuple[tuple[str, Any], ...]) -> Dataset:
    dials = dict(settings)
    # Each part has its own random stream, so that turning one dial changes as little else as it can.
    of_users, of_items, of_choices, of_values, of_friends, of_names = np.random.default_rng(
        dials["seed"]
    ).spawn(6)
    users = _population(of_users, dials["users"], dials)
    items = _population(of_items, int(np.clip(0.8 * dials["users"], 120, _MOST_ITEMS)), dials)
    rows, columns, affinity = _choices(of_choices, users, items, dials)
    people = _names(of_names, words.COLOURS, words.ANIMALS, len(users.circle))
    rated = dials["kind"] == "ratings"
    if rated:
        biases = [of_values.normal(0, _BIAS_SPREAD, len(side.circle)) for side in (users, items)]
        stars = 3 + biases[0][rows] + biases[1][columns] + _TASTE_SPREAD * affinity
        values = (2 * (stars + dials["noise"] * of_values.normal(size=len(rows)))).round().clip(1, 10) / 2
    else:
        values = of_values.geometric(np.clip(0.7 - 0.15 * affinity, 0.2, 1))
    things, tags, places = (_films if rated else _places)(of_names, items)
    first, second = _friendships(of_friends, users)
    # An item that nobody chose is no part of the dataset.
    chosen = things[np.unique(columns)]
    data = from_frames(
        pd.DataFrame({"user": people[rows], "item": things[columns], "value": values}),
        kind="ratings" if rated else "counts",
        links=pd.DataFrame({"user": people[first], "friend": people[second]}),
        directed=False,
        tags=tags[tags["item"].isin(chosen)],
        places=None if places is None else places[places["item"].isin(chosen)],
        name=world_source(dials),
        synthetic=True,
    )
    planted: dict[Side, np.ndarray] = {
        "users": users.community[pd.Index(people).get_indexer(data.users.labels)],
        "items": items.community[pd.Index(things).get_indexer(data.items.labels)],
    }
    return replace(data, planted=planted, notes=(), credit=_CREDIT, origin=Origin((data.name,)))


def _population(rng: Generator, count: int, dials: Mapping[str, Any]) -> _Population:
    communities = dials["communities"]
    community = np.arange(count) % communities
    circle = community + communities * (np.arange(count) // (communities * _CIRCLE_SIZE))
    # Circles need a few dimensions to differ in, however few communities there are.
    width = max(communities, 4)
    corners = np.eye(communities, width) - np.eye(communities, width).mean(axis=0)
    corners /= np.linalg.norm(corners, axis=1, keepdims=True)
    of_circle, own = rng.normal(0, width**-0.5, (2, count, width))
    shared = np.sqrt(1 - dials["circle"]) * corners[community] + np.sqrt(dials["circle"]) * of_circle[circle]
    return _Population(
        community, circle, np.sqrt(dials["likeness"]) * shared + np.sqrt(1 - dials["likeness"]) * own
    )


def _choices(
    rng: Generator, users: _Population, items: _Population, dials: Mapping[str, Any]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The user, the item and their affinity, of spread about one, for each pair that meets."""
    user_count, item_count = len(users.circle), len(items.circle)
    counts = (dials["activity"] * rng.lognormal(0, 0.6, user_count)).round().clip(1, 0.8 * item_count)
    popularity = rng.normal(0, 1, item_count)
    weight = _TASTE_IN_CHOICE[dials["kind"]] / (1 if dials["kind"] == "ratings" else 0.5 + dials["noise"])
    found = []
    for start in range(0, user_count, _USERS_AT_ONCE):
        span = slice(start, start + _USERS_AT_ONCE)
        affinity = np.sqrt(users.vectors.shape[1]) * np.einsum(
            "uk,ik->ui", users.vectors[span], items.vectors
        )
        # The largest log-odds plus Gumbel noise are a draw without replacement.
        order = np.argsort(-(popularity + weight * affinity + rng.gumbel(size=affinity.shape)), axis=1)
        rows, places = np.nonzero(np.arange(item_count) < counts[span, None])
        found.append((start + rows, order[rows, places], affinity[rows, order[rows, places]]))
    rows, columns, affinity = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, affinity


def _friendships(rng: Generator, users: _Population) -> tuple[np.ndarray, np.ndarray]:
    choosers = np.repeat(np.arange(len(users.circle)), _FRIENDS_CHOSEN)

    def fellows(group: np.ndarray) -> np.ndarray:
        """For each chooser, a random member of their own group."""
        members, sizes = np.argsort(group, kind="stable"), np.bincount(group)
        own = group[choosers]
        return members[(np.cumsum(sizes) - sizes)[own] + rng.integers(sizes[own])]

    options = [fellows(group) for group in (users.circle, users.community, np.zeros_like(users.circle))]
    friends = np.choose(rng.choice(len(options), len(choosers), p=_FRIEND_SOURCES), options)
    return choosers[choosers != friends], friends[choosers != friends]


def _names(rng: Generator, first: list[str], second: list[str], count: int) -> np.ndarray:
    """Distinct names of two words, numbered once the pairs run out."""
    pairs = rng.permutation([f"{a} {b}" for a, b in product(first, second)])
    return np.array([_numbered(pairs, number) for number in range(count)], object)


def _numbered(names: Any, number: int) -> str:
    rounds, place = divmod(number, len(names))
    return f"{names[place]} {rounds + 1}" if rounds else str(names[place])


def _named_by_kind(
    rng: Generator, items: _Population, first: list[str], nouns: list[list[str]]
) -> np.ndarray:
    """Names whose noun suits the item's kind. Kinds beyond the lists of `nouns` share them."""
    names, lists = np.empty(len(items.circle), object), items.community % len(nouns)
    for number, own in enumerate(nouns):
        names[lists == number] = _names(rng, first, own, int((lists == number).sum()))
    return names


def _tags(names: np.ndarray, items: _Population, kinds: list[str], series: str) -> pd.DataFrame:
    tags = [_numbered(kinds, kind) for kind in items.community] + [f"{series} {n + 1}" for n in items.circle]
    return pd.DataFrame({"item": np.tile(names, 2), "tag": tags})


def _films(rng: Generator, items: _Population) -> tuple[np.ndarray, pd.DataFrame, None]:
    nouns = [titles.split() for titles, _ in words.GENRES.values()]
    names = "The " + _named_by_kind(rng, items, words.TITLE_WORDS, nouns)
    return names, _tags(names, items, list(words.GENRES), "series"), None


def _places(rng: Generator, items: _Population) -> tuple[np.ndarray, pd.DataFrame, pd.DataFrame]:
    """A kind is a district on a ring about 3 km in radius, and a series is a street in it."""
    names = _named_by_kind(rng, items, words.COLOURS, list(words.DISTRICTS.values()))
    angle = 2 * np.pi * items.community / (items.community.max() + 1)
    of_street, own = rng.normal(size=(2, len(names), 2))
    offsets = (
        0.03 * np.column_stack([np.sin(angle), np.cos(angle)]) + 0.004 * of_street[items.circle] + 0.001 * own
    )
    spots = ([48, 10] + offsets * [1, 1.5]).round(5)
    places = pd.DataFrame({"item": names, "latitude": spots[:, 0], "longitude": spots[:, 1]})
    return names, _tags(names, items, list(words.DISTRICTS), "street"), places
