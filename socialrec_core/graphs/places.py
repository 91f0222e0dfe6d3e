"""Distances between places, and MRNMF's two similarities: of users by their friends, and of places."""

import numpy as np
from scipy.sparse import csr_array
lazy from scipy.spatial import KDTree

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    entry_rows,
    from_entries,
    row_sizes,
    scale_rows,
    transpose,
    unit_rows,
    with_values,
)
from socialrec_core.graphs.similarity import nearest_rows, tag_neighbours, tag_weights

EARTH_RADIUS_KM = 6371.0


def on_globe(coordinates: np.ndarray) -> np.ndarray:
    """Latitude and longitude in degrees as x, y, z in kilometres."""
    latitude, longitude = np.moveaxis(np.radians(coordinates), -1, 0)
    ring = np.cos(latitude)
    return EARTH_RADIUS_KM * np.stack(
        [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], -1
    )


def _arc(chord: np.ndarray) -> np.ndarray:
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1))


def kilometres(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The great-circle distance between arrays of (latitude, longitude)."""
    return _arc(np.linalg.norm(on_globe(a) - on_globe(b), axis=-1))


def nearest_points(coordinates: np.ndarray, k: int) -> csr_array:
    """Row i holds the kilometres to its `k` nearest rows. NaN rows have none."""
    shape, known = (len(coordinates),) * 2, np.flatnonzero(~np.isnan(coordinates).any(axis=1))
    k = min(k, len(known) - 1)
    if k < 1:
        return csr_array(shape)
    # A tree cannot divide points that coincide and would compare them all, so each moves by a millimetre.
    points = on_globe(coordinates[known]) + np.random.default_rng(0).uniform(0, 1e-6, (len(known), 3))
    chords, others = KDTree(points).query(points, range(2, k + 2))
    return from_entries(np.repeat(known, k), known[others.ravel()], _arc(chords.ravel()), shape)


@cached
def nearest_places(data: Dataset, k: int) -> csr_array:
    """Row i holds the kilometres to the `k` places nearest to place i."""
    return nearest_points(data.coordinates, k)


@cached
def unit_tags(data: Dataset) -> csr_array:
    """items × tags: tf-idf rows of length one, so that their products are cosines."""
    return unit_rows(tag_weights(data))


@cached
def _neighbours_and_tags(data: Dataset, k: int) -> tuple[csr_array, np.ndarray]:
    """`nearest_places`, and each pair's tag cosine: one where either place has no tags."""
    near, tags = nearest_places(data, k), unit_tags(data)
    rows, untagged = entry_rows(near), row_sizes(tags) == 0
    cosines = (tags[rows] * tags[near.indices]).sum(axis=1)
    return near, np.where(untagged[rows] | untagged[near.indices], 1, cosines)


@cached
def place_similarity(data: Dataset, k: int, scale: float, floor: float) -> csr_array:
    """items × items, symmetric: ``s / (1 + kilometres / scale)`` between each place and its `k` nearest.

    s is the cosine of their tags, and at least `floor`. An item without coordinates is joined to the `k`
    with the most similar tags, by s alone.
    """
    near, alike = _neighbours_and_tags(data, k)
    similar = with_values(near, np.maximum(alike, floor) / (1 + near.data / scale))
    if data.has("tags") and not data.located.all():
        similar = similar + scale_rows(tag_neighbours(data, k), ~data.located)
    return similar.maximum(transpose(similar))


@cached
def sorgenfrei(data: Dataset, k: int) -> csr_array:
    """users × users, symmetric: ``|Nᵢ∩Nⱼ|² / (|Nᵢ||Nⱼ|)`` between each user and their `k` most similar.

    That is the squared cosine of their rows of friends. All pairs would be quadratic in a hub's friends.
    """
    cosines = nearest_rows(data.friends, k)
    squares = with_values(cosines, cosines.data**2)
    return squares.maximum(transpose(squares))
