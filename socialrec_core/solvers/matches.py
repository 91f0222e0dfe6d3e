"""How well each candidate matches a user's own items, in tags and in place."""

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.csr import Arrays, arrays
from socialrec_core.compute.threads import kernel, over_rows
from socialrec_core.data.sparse import column_sizes

# The distances, in kilometres, at which two places count as in one building, one block and one town.
_DOOR, _BLOCK, _TOWN = 0.05, 0.2, 5.0
# Added to each tag's number of items, so that a tag on one or two items does not count for too much.
_EXTRA_ITEMS = 5.0


@kernel
def _tags(
    start: int,
    stop: int,
    owned: Arrays,
    tags: Arrays,
    rarity: np.ndarray,
    candidates: np.ndarray,
    out: np.ndarray,
) -> None:
    counts, lengths = np.zeros(len(rarity)), np.zeros(len(rarity))
    for user in range(start, stop):
        for cell in range(owned[0][user], owned[0][user + 1]):
            for entry in range(tags[0][owned[1][cell]], tags[0][owned[1][cell] + 1]):
                counts[tags[1][entry]] += 1
                lengths[tags[1][entry]] += tags[2][entry]
        size = max(1.0, float(owned[0][user + 1] - owned[0][user]))
        for slot in range(candidates.shape[1]):
            item = candidates[user, slot]
            if item >= 0:
                cosine = repeated = owned_share = 0.0
                for entry in range(tags[0][item], tags[0][item + 1]):
                    tag = tags[1][entry]
                    cosine += lengths[tag] * tags[2][entry]
                    repeated += counts[tag] * counts[tag] * rarity[tag]
                    owned_share += (counts[tag] * rarity[tag]) ** 2
                out[user, slot, 0], out[user, slot, 1] = cosine / size, repeated / size
                out[user, slot, 2] = owned_share
        for cell in range(owned[0][user], owned[0][user + 1]):
            for entry in range(tags[0][owned[1][cell]], tags[0][owned[1][cell] + 1]):
                counts[tags[1][entry]] = lengths[tags[1][entry]] = 0


def tag_matches(owned: csr_array, tags: csr_array, candidates: np.ndarray) -> np.ndarray:
    """users × candidates × 3, for unit rows of `tags`.

    The mean cosine to the user's items; ``Σ n² / df`` per item of theirs; and ``Σ (n / df)²``, which finds
    rare tags that the user nearly has to themselves. Sums are over the candidate's tags: n of the user's
    items carry the tag, and df is five more than the number of all items that do.
    """
    out = np.zeros((*candidates.shape, 3))
    rarity = 1 / (column_sizes(tags) + _EXTRA_ITEMS)
    over_rows(
        _tags, len(out), arrays(owned), arrays(tags), rarity, candidates, out, cost=10 * candidates.shape[1]
    )
    return out


@kernel
def _closeness(
    start: int,
    stop: int,
    owned: Arrays,
    own_points: np.ndarray,
    points: np.ndarray,
    candidates: np.ndarray,
    out: np.ndarray,
) -> None:
    for user in range(start, stop):
        first, last = np.uint64(owned[0][user]), np.uint64(owned[0][user + 1])
        for slot in range(candidates.shape[1]):
            item = candidates[user, slot]
            if item >= 0 and last > first and not np.isnan(points[item, 0]):
                x, y, z = points[item, 0], points[item, 1], points[item, 2]
                door = block = town = 0.0
                for cell in range(first, last):
                    gap = np.sqrt(
                        (own_points[0, cell] - x) ** 2
                        + (own_points[1, cell] - y) ** 2
                        + (own_points[2, cell] - z) ** 2
                    )
                    door += (_DOOR / (gap + _DOOR)) ** 2
                    block += _BLOCK / (gap + _BLOCK)
                    town += _TOWN / (gap + _TOWN)
                out[user, slot, 0], out[user, slot, 1] = door, block / (last - first)
                out[user, slot, 2] = town / (last - first)


def closeness(
    owned: csr_array, own_points: np.ndarray, points: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """users × candidates × 3: how near a candidate's point is to the user's own, at three ranges.

    Points are x, y, z in kilometres. `owned` picks only known `own_points`; an unknown candidate gets zeros.
    """
    out = np.zeros((*candidates.shape, 3))
    mine = np.ascontiguousarray(own_points[owned.indices].T)
    over_rows(
        _closeness, owned.indptr, arrays(owned), mine, points, candidates, out, cost=candidates.shape[1]
    )
    return out
