"""What a dataset holds beside its matrix: times, who gave each tag, given parts, and what is liked."""

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.filters import filtered

RATINGS = "user,item,rating,time\na,x,5,2021-03-01\na,x,1,2020-01-01\na,y,2,2020-01-02\nb,x,3,2020-01-03\n"


def tags_by_item(data):
    cells = data.tags.tocoo()
    return {
        (data.items.labels[i], data.tag_names[t]): n
        for i, t, n in zip(*cells.coords, cells.data, strict=True)
    }


def days(data):
    return np.datetime_as_string(data.times.astype("datetime64[s]"), "D").tolist()


def test_the_newest_rating_wins_and_keeps_its_time(load_files):
    data = load_files(ratings_csv=RATINGS)
    assert (data.matrix.data.tolist(), days(data)) == ([5, 2, 3], ["2021-03-01", "2020-01-02", "2020-01-03"])
    assert list(data.interactions) == ["user", "item", "value"]


def test_a_place_has_the_time_of_its_first_visit(load_files):
    data = load_files(checkins_csv="user,place,time\na,x,2020-02-01\na,x,\na,x,2020-01-01\na,x,2020-03-01\n")
    assert (data.matrix.data.tolist(), days(data)) == ([4], ["2020-01-01"])


def test_a_tag_leaves_with_the_pair_of_its_giver(load_files):
    tags = "user,item,tag\na,x,noir\nb,x,noir\nb,x,slow\nstranger,x,long\n"
    data = load_files(ratings_csv=RATINGS, tags_csv=tags)
    assert tags_by_item(data.keeping(np.array([True, True, False]))) == {("x", "noir"): 1, ("x", "long"): 1}


def test_a_tag_on_rows_of_ratings_stays_while_one_giver_does(load_files):
    data = load_files(ratings_csv="user,item,rating,tag\na,x,5,noir\nb,x,4,noir|slow\nc,x,1,\n")
    assert tags_by_item(data) == {("x", "noir"): 1, ("x", "slow"): 1}
    assert tags_by_item(data.keeping(np.array([True, False, True]))) == {("x", "noir"): 1}
    assert tags_by_item(data.keeping(np.array([False, False, True]))) == {}


def test_a_genre_on_every_row_of_an_item_is_nobodys_tag(load_files):
    data = load_files(
        ratings_csv="user,item,rating,genre\na,x,5,noir\na,y,3,farce\nb,x,4,noir\nb,y,4,farce\n"
    )
    assert (len(data.taggings), tags_by_item(data)) == (0, {("x", "noir"): 1, ("y", "farce"): 1})


def test_given_parts_are_disjoint_and_take_their_tags_along(load_files):
    data = load_files(
        train_csv="user,item,rating\na,x,5\na,y,2\nb,x,3\nb,z,1\n",
        valid_csv="user,item,rating\nb,z,1\nb,y,4\n",
        test_csv="user,item,rating\na,y,4\nb,y,4\nc,w,1\n",
        tags_csv="user,item,tag\na,y,seen\nb,z,seen\na,x,kept\n",
    )
    assert data.interactions.to_numpy().tolist() == [["a", "x", 5], ["b", "x", 3]]
    assert data.table(data.given["validation"]).to_numpy().tolist() == [["b", "z", 1]]
    assert data.test.to_numpy().tolist() == [["a", "y", 4], ["b", "y", 4], ["c", "w", 1]]
    assert tags_by_item(data) == {("x", "kept"): 1}
    assert "1 pair in both the training and the test part: kept only for test." in data.notes


def test_a_filter_carries_times_taggings_given_parts_and_what_is_liked(load_files):
    data = load_files(
        train_csv="user,item,rating,time\na,w,1,1970-01-01\nb,x,2,1970-01-02\nb,y,3,1970-01-03\nc,y,4,1970-01-04\n"
        "c,z,5,1970-01-05\n",
        test_csv="user,item,rating\na,x,1\nc,x,2\n",
        tags_csv="user,item,tag\na,w,first\nc,y,second\n",
    )
    part = filtered(data.with_liked(3), min_per_user=2)
    assert (part.times / 86_400).tolist() == [1, 2, 3, 4]
    assert (part.taggings.tolist(), part.tag_names) == ([[1, 1, 0]], ("second",))
    assert part.test.to_numpy().tolist() == [["c", "x", 2]]
    again = filtered(sr.load(part.origin.source, liked=part.origin.liked), **part.origin.filters)
    assert again.fingerprint == part.fingerprint


@pytest.mark.parametrize(
    ("liked", "values", "sentence"),
    [("middle", [5], "Ratings of 5 count"), ("any", [5, 2, 3], "Any rating"), ("3", [5, 3], "of 3 or more")],
)
def test_what_is_liked_is_a_setting(load_files, liked, values, sentence):
    whole = load_files(ratings_csv=RATINGS)
    data = whole.with_liked(liked)
    assert data.liked.data.tolist() == values
    assert sentence in data.liked_sentence
    assert data.with_liked("middle").fingerprint == whole.fingerprint


@pytest.mark.parametrize("liked", ["top", None, True, float("nan"), 6])
def test_a_bad_liked_setting_is_refused(liked):
    with pytest.raises(sr.ParameterError, match="liked"):
        sr.load("films", liked=liked)
