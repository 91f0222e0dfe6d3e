"""Seeded generators of synthetic data with planted communities."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.random import Generator

from socialrec_core.data import words
from socialrec_core.data.build import from_frames
from socialrec_core.data.dataset import Dataset, Side


@dataclass(frozen=True)
class Generated:
    tables: dict[str, pd.DataFrame]
    """By their file names in a plain folder."""
    planted: dict[Side, dict[str, int]]
    """The community of each id."""


def classroom(seed: int = 0) -> Generated:
    """Twelve users rate twelve places. Each group of four loves one kind of place and dislikes another."""
    rng = np.random.default_rng(seed)
    users = np.array(words.ANIMALS[:12])
    items, kinds, features = map(np.array, zip(*words.CLASSROOM_PLACES, strict=True))
    group, seat = np.divmod(np.arange(12), 4)
    distance = (group[None, :] - group[:, None]) % 3
    ratings = np.array([4.6, 2.7, 1.4])[distance] + rng.normal(0, 0.4, (12, 12))
    # Everyone skips a place of each other kind. All but a group's first also skip a favourite.
    skipped = (seat[None, :] == (seat[:, None] + distance) % 4) & ((distance > 0) | (seat[:, None] > 0))
    rows, columns = np.nonzero(~skipped)
    inside = [(1, 0), (2, 0), (3, 0), (0, 1), (1, 2), (2, 3)]
    trust = np.array([(4 * g + a, 4 * g + b) for g in range(3) for a, b in inside] + [(3, 5), (7, 9)])
    centres = np.array([[48.010, 10.000], [48.000, 10.025], [47.992, 9.995]])
    spots = (centres[group] + rng.normal(0, 0.002, (12, 2))).round(5)
    stars = ratings[rows, columns].round().clip(1, 5).astype(int)
    tables = {
        "ratings": pd.DataFrame({"user": users[rows], "item": items[columns], "rating": stars}),
        "trust": pd.DataFrame({"user": users[trust[:, 0]], "trusted": users[trust[:, 1]]}),
        "tags": pd.DataFrame({"item": items, "tag": features}),
        "places": _places(items, spots, kinds),
    }
    return _generated(tables, users, group, items, group)


def films(seed: int = 0) -> Generated:
    """Half-star ratings made of biases, a community's taste, personal taste and noise, on a long tail."""
    rng = np.random.default_rng(seed)
    genres = list(words.GENRES)
    user_group = rng.choice(6, 1500, p=[0.24, 0.2, 0.17, 0.15, 0.13, 0.11])
    item_group = np.arange(2070) % 6
    users, items = _user_names(rng, 1500), np.array([f"film-{n:04}" for n in range(1, 2071)])
    popularity = (np.arange(2070) + 12.0) ** -1.15
    activity = rng.lognormal(2.8, 0.9, 1500).astype(int).clip(1, 250)
    rows, columns = _choices(rng, activity, user_group, item_group, popularity, loyalty=4)
    taste = np.eye(6)[user_group] + rng.normal(0, 0.2, (1500, 6))
    opinions = 0.9 * np.eye(6) + rng.normal(-0.15, 0.35, (6, 6))
    appeal = opinions[item_group] + rng.normal(0, 0.2, (2070, 6))
    quality = rng.normal(0, 0.35, 2070) + 0.06 * np.log(popularity / popularity.mean())
    scores = 3.1 + rng.normal(0, 0.4, 1500)[rows] + quality[columns] + (taste[rows] * appeal[columns]).sum(1)
    stars = ((scores + rng.normal(0, 0.6, len(rows))) * 2).round().clip(1, 10) / 2
    outgoing = (rng.random(1500) < 0.7) * (1 + rng.poisson(np.sqrt(activity) / 2))
    truster, trusted = _choices(rng, outgoing, user_group, user_group, activity, loyalty=30)
    other, seen = truster != trusted, np.unique(columns)
    titles = [iter(_pairs(rng, words.TITLE_WORDS, words.GENRES[genre][0].split(), 345)) for genre in genres]
    tags = []
    for item in seen:
        own, stray = (words.GENRES[genres[group]][1].split() for group in (item_group[item], rng.integers(6)))
        chosen = {genres[item_group[item]], *rng.choice(own, 2), rng.choice(stray)}
        tags += [(items[item], str(tag)) for tag in sorted(chosen)]
    tables = {
        "ratings": pd.DataFrame({"user": users[rows], "item": items[columns], "rating": stars}),
        "trust": pd.DataFrame({"user": users[truster[other]], "trusted": users[trusted[other]]}),
        "tags": pd.DataFrame(tags, columns=["item", "tag"]),
        "items": pd.DataFrame(
            {"item": items[seen], "name": [f"The {next(titles[g])}" for g in item_group[seen]]}
        ),
    }
    return _generated(tables, users, user_group, items[seen], item_group[seen])


def city(seed: int = 0) -> Generated:
    """Six neighbourhoods, each with its own kinds of place and its own crowd. One user in ten has two."""
    rng = np.random.default_rng(seed)
    districts = list(words.DISTRICTS)
    user_group, item_group = rng.integers(6, size=600), np.arange(480) % 6
    users, items = _user_names(rng, 600), np.array([f"place-{n:03}" for n in range(1, 481)])
    haunts = np.eye(6)[user_group]
    haunts[np.arange(0, 600, 10), (user_group[::10] + 1) % 6] = 0.45
    popularity = rng.lognormal(0, 0.9, 480)
    activity = rng.lognormal(2.85, 0.5, 600).astype(int).clip(5, 70)
    rows, columns = _choices(rng, activity, haunts, item_group, popularity, loyalty=25)
    visits = rng.geometric(np.where(user_group[rows] == item_group[columns], 0.35, 0.8))
    ends = _choices(rng, 1 + rng.poisson(3, 600), haunts, user_group, activity**1.5, loyalty=50)
    friends = np.unique(np.sort(np.column_stack(ends)[ends[0] != ends[1]]), axis=0)
    angle = np.arange(6) * np.pi / 3 + rng.normal(0, 0.15, 6)
    centres = np.column_stack([np.sin(angle), np.cos(angle)]) * rng.uniform(0.02, 0.04, (6, 1))
    spots = ([48, 10] + (centres[item_group] + rng.normal(0, 0.005, (480, 2))) * [1, 1.5]).round(5)
    on_offer = [typical + words.EVERYWHERE for typical in words.DISTRICTS.values()]
    kinds = np.array([rng.choice(on_offer[group], p=[0.3, 0.25, 0.2, 0.15, 0.1]) for group in item_group])
    names = [
        f"{words.COLOURS[n // 6 % 40]} {words.ANIMALS[n * 7 % 41]} {kind}" for n, kind in enumerate(kinds)
    ]
    names = [f"{name}, {districts[group]}" for name, group in zip(names, item_group, strict=True)]
    seen = np.unique(columns)
    tables = {
        "checkins": pd.DataFrame({"user": users[rows], "place": items[columns], "visits": visits}),
        "friends": pd.DataFrame({"user": users[friends[:, 0]], "friend": users[friends[:, 1]]}),
        "places": _places(items[seen], spots[seen], kinds[seen]),
        "items": pd.DataFrame({"item": items[seen], "name": np.array(names)[seen]}),
    }
    return _generated(tables, users, user_group, items[seen], item_group[seen])


def long_tailed(ratings: int, seed: int = 0) -> Dataset:
    """Exactly this many ratings, with trust and tags, a few very popular items and a few hub users."""
    rng = np.random.default_rng(seed)
    user_count, item_count, groups = max(ratings // 40, 200), max(ratings // 100, 200), 20

    def draw(count: int, size: int, near: np.ndarray | None = None) -> np.ndarray:
        """Zipf-like positions, mostly in the community of `near`: its position modulo `groups`."""
        drawn = (10 * (count / 10 + 1) ** rng.random(size) - 10).astype(np.int64)
        if near is not None:
            drawn = np.where(rng.random(size) < 0.6, drawn - drawn % groups + near % groups, drawn)
        return drawn.clip(max=count - 1)

    activity = rng.lognormal(0, 1.2, user_count)
    cells = np.empty(0, np.int64)
    while len(cells) < ratings:
        wanted = 2 * (ratings - len(cells)) if len(cells) else ratings
        rows = np.repeat(np.arange(user_count), rng.multinomial(wanted, activity / activity.sum()))
        cells = np.sort(np.concatenate([cells, rows * item_count + draw(item_count, wanted, rows)]))
        cells = cells[np.diff(cells, prepend=-1) > 0]
    cells = np.delete(cells, rng.choice(len(cells), len(cells) - ratings, replace=False))
    rows, columns = np.divmod(cells, item_count)
    scores = 3.4 + rng.normal(0, 0.4, user_count)[rows] + rng.normal(0, 0.4, item_count)[columns]
    scores += rng.normal(0, 0.5, (groups, groups))[rows % groups, columns % groups]
    stars = (scores + rng.normal(0, 0.7, ratings)).round().clip(1, 5)
    truster, tagged = rng.integers(user_count, size=ratings // 8), np.tile(np.unique(columns), 3)
    return from_frames(
        pd.DataFrame({"user": rows, "item": columns, "value": stars}),
        kind="ratings",
        links=pd.DataFrame({"user": truster, "trusted": draw(user_count, len(truster), truster)}),
        tags=pd.DataFrame({"item": tagged, "tag": draw(500, len(tagged), tagged)}),
        name=f"synthetic-{ratings}",
        synthetic=True,
    )


def _choices(
    rng: Generator,
    counts: np.ndarray,
    home: np.ndarray,
    group: np.ndarray,
    weight: np.ndarray,
    loyalty: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Each user picks `counts` distinct things by `weight`, favouring those whose `group` is their `home`.

    `home` is a community for each user, or a row of shares.
    """
    shares = np.eye(group.max() + 1)[home] if home.ndim == 1 else home
    picks = []
    for count, share in zip(counts, shares, strict=True):
        chance = weight * (1 + (loyalty - 1) * share[group])
        picks.append(np.sort(rng.choice(len(group), count, replace=False, p=chance / chance.sum())))
    return np.repeat(np.arange(len(counts)), counts), np.concatenate(picks)


def _pairs(rng: Generator, first: list[str], second: list[str], count: int) -> np.ndarray:
    return rng.permutation([f"{a} {b}" for a, b in product(first, second)])[:count]


def _user_names(rng: Generator, count: int) -> np.ndarray:
    return np.sort(_pairs(rng, words.COLOURS, words.ANIMALS, count))


def _places(items: np.ndarray, spots: np.ndarray, kinds: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {"place": items, "latitude": spots[:, 0], "longitude": spots[:, 1], "category": kinds}
    )


def _generated(
    tables: dict[str, pd.DataFrame],
    users: np.ndarray,
    user_group: np.ndarray,
    items: np.ndarray,
    item_group: np.ndarray,
) -> Generated:
    of_user = dict(zip(users.tolist(), user_group.tolist(), strict=True))
    of_item = dict(zip(items.tolist(), item_group.tolist(), strict=True))
    return Generated(tables, {"users": of_user, "items": of_item})
