import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.ids import UNSEEN, Ids

IDS = Ids(["1", "007", "2.0", "ann", "2.5", "9007199254740993", "03", "003"])


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (1.0, [0]),
        (np.array(1), [0]),
        (np.array([1, 2.5, 4], np.float32), [0, 4, UNSEEN]),
        ([7, 2, 5], [1, 2, UNSEEN]),
        (["7", "1.0", "ann"], [UNSEEN, UNSEEN, 3]),
        (["ann", 1.0, 7, 9007199254740993], [3, 0, 1, 5]),
        ([1.0, 9007199254740993], [0, 5]),
        (pd.Series([1.0, 7.0], dtype="category"), [0, 1]),
        (pd.Series([1, 7], dtype="Int64"), [0, 1]),
        (iter(["ann"]), [3]),
        ([], []),
    ],
)
def test_a_number_finds_the_id_that_spells_it(asked, expected):
    assert IDS.positions(asked).tolist() == expected


@pytest.mark.parametrize(
    "asked", [None, [np.nan], [["1"]], [("1", "2")], {"1": 5}, np.ones((2, 2)), 2.0**53, 3]
)
def test_what_names_no_single_id_is_refused(asked):
    with pytest.raises(sr.ParameterError):
        IDS.positions(asked)


@pytest.mark.parametrize("asked", [["1"], {"1": 5}, np.array(["1"]), None])
def test_several_ids_are_not_one(asked):
    with pytest.raises(sr.ParameterError, match="An id is one"):
        IDS.position(asked)


def test_search_puts_the_exact_id_first_then_exact_names_then_merit():
    ids = Ids(["17", "7", "a", "b", "c"], ["Ann", "Bo", "7", "Se7en", "Di"])
    merit = np.array([3, 0, 1, 9, 5])
    assert ids.search(" 7 ", merit).tolist() == [1, 2, 3, 0]
    assert ids.search("ANN", merit).tolist() == [0]
    assert ids.search(" ", merit).tolist() == ids.search(".*", merit).tolist() == []
