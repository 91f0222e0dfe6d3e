import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.graphs.places import kilometres, nearest_points, place_similarity, sorgenfrei

DEGREE_KM = 111.195


@pytest.mark.parametrize(
    ("a", "b", "degrees"),
    [((0, 0), (1, 0), 1), ((0, 179.5), (0, -179.5), 1), ((60, 0), (60, 180), 60), ((90, 0), (-90, 0), 180)],
)
def test_great_circle_distance(a, b, degrees):
    assert kilometres(np.array(a), np.array(b)) == pytest.approx(degrees * DEGREE_KM, rel=1e-5)


def test_nearest_points_skip_themselves_and_the_unknown_even_when_they_coincide():
    near = nearest_points(np.array([[0, 0], [0, 0], [np.nan, np.nan], [1, 0], [1.5, 0]]), 1).tocoo()
    assert list(zip(near.row, near.col, strict=True)) == [(0, 1), (1, 0), (3, 4), (4, 3)]
    assert near.data == pytest.approx(np.array([0, 0, 0.5, 0.5]) * DEGREE_KM, abs=1e-3)


def test_place_similarity_worked_by_hand():
    places = pd.DataFrame(
        {
            "place": list("abcde"),
            "latitude": [0, 1, 2, 3, np.nan],
            "longitude": [0, 0, 0, 0, np.nan],
            "category": ["cafe", "cafe", "park", None, "park"],
        }
    )
    data = from_frames(pd.DataFrame({"user": "u", "place": list("abcde")}), kind="counts", places=places)
    similar = place_similarity(data, 3, DEGREE_KM, 0.3).toarray()
    assert similar[0] == pytest.approx([0, 1 / 2, 0.3 / 3, 1 / 4, 0], abs=1e-5)
    assert similar[4] == pytest.approx([0, 0, 1, 0, 0])
    assert (similar == similar.T).all()


def test_sorgenfrei_equals_its_definition():
    data = sr.load("classroom")
    friends = data.friends.toarray()
    sizes = np.maximum(friends.sum(axis=1), 1)
    expected = (friends @ friends) ** 2 / np.outer(sizes, sizes)
    np.fill_diagonal(expected, 0)
    assert sorgenfrei(data, 50).toarray() == pytest.approx(expected)
