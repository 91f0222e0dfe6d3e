"""What a dataset holds beside its matrix: times, who gave each tag, given parts, and what is liked."""

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.filters import filtered
from socialrec_core.data.splits import split, splitter
from socialrec_core.errors import DataError
from socialrec_core.evaluation.relinking import with_links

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


DATED_RATINGS = "user,item,rating,date\n" + "".join(
    f"{user},{item},4,2020-01-{day:02}\n"
    for day, (user, item) in enumerate(["ax", "bx", "by", "cx", "cy", "cz", "ay", "bz", "dx", "az"], 11)
)
DATED_TAGS = (
    "user,item,tag,date\na,x,early,2020-01-12\na,x,late,2020-02-01\nd,y,unrated,2020-01-19\nb,x,undated,\n"
    "b,y,between,2020-01-18\n"
)


@pytest.mark.parametrize(
    ("kind", "kept"),
    [("time", {"early", "undated", "between"}), ("last", {"early", "undated", "unrated"})],
)
def test_a_split_by_time_leaves_out_the_tags_that_came_after_its_cut(load_files, kind, kept):
    data = load_files(ratings_csv=DATED_RATINGS, tags_csv=DATED_TAGS)
    train = split(data, splitter(data, kind)).train
    assert {tag for _, tag in tags_by_item(train)} == kept
    assert len(train.taggings) == len(train.tagging_times) == len(kept)


def test_a_filter_keeps_each_tags_own_time(load_files):
    part = filtered(load_files(ratings_csv=DATED_RATINGS, tags_csv=DATED_TAGS), min_per_user=2)
    days = pd.to_datetime(np.maximum(part.tagging_times, 0), unit="s").strftime("%m-%d")
    assert dict(zip(np.array(part.tag_names)[part.taggings[:, 2]], days, strict=True)) == {
        "early": "01-12",
        "late": "02-01",
        "undated": "01-01",
        "between": "01-18",
    }


def test_a_tag_on_a_later_visit_is_left_out_with_that_visit(load_files):
    rows = ["a,x,first,11", "b,x,first,12", "b,y,first,13", "c,x,first,14", "c,y,new,15", "a,x,again,16"]
    visits = "user,item,tag,date\n" + "".join(f"{row[:-2]}2020-01-{row[-2:]}\n" for row in rows)
    data = load_files(checkins_csv=visits)
    assert {tag for _, tag in tags_by_item(split(data, splitter(data, "time")).train)} == {"first"}


def test_the_dates_of_tags_are_asked_about_only_if_the_ratings_have_times(load_files):
    tags = "user,item,tag,date\na,x,noir,01/02/2020\n"
    undated = load_files(ratings_csv="user,item,rating\na,x,4\nb,x,2\n", tags_csv=tags)
    assert undated.tagging_times is None and undated.tag_names == ("noir",)
    with pytest.raises(DataError, match="day or the month first"):
        load_files(ratings_csv=DATED_RATINGS, tags_csv=tags)


DATED_LINKS = "user,friend,date\na,b,2020-01-12\nb,a,2020-03-01\na,c,2020-01-17\nd,a,2020-01-19\nb,d,\n"


def pairs(data):
    names, cells = data.users.labels, data.links.tocoo()
    return {names[first] + names[second] for first, second in zip(*cells.coords, strict=True)}


@pytest.mark.parametrize(
    ("file", "kind", "kept"),
    [
        ("trust_csv", "time", "ab ac bd"),
        ("trust_csv", "last", "ab da bd"),
        ("friends_csv", "time", "ab ba ac ca bd db"),
    ],
)
def test_a_split_by_time_leaves_out_the_links_that_came_after_its_cut(load_files, file, kind, kept):
    data = load_files(ratings_csv=DATED_RATINGS, **{file: DATED_LINKS})
    assert pairs(split(data, splitter(data, kind)).train) == set(kept.split())
    assert pairs(split(data, splitter(data, kind, hide_links=True)).train) <= set(kept.split())
    assert pairs(split(data, splitter(data, "random", hide_links=False)).train) == pairs(data)


def test_a_filter_keeps_each_links_own_time(load_files):
    ratings = DATED_RATINGS.replace("b,y,", "e,y,").replace("b,z,", "e,z,")
    part = filtered(load_files(ratings_csv=ratings, trust_csv=DATED_LINKS), min_per_user=2)
    assert list(part.users.labels) == ["a", "c", "e"]
    assert part.link_times.tolist() == [[0, 1, pd.Timestamp("2020-01-17").timestamp()]]


def test_a_split_that_leaves_no_link_says_so(load_files):
    data = load_files(
        ratings_csv=DATED_RATINGS, trust_csv="user,friend,date\na,b,2024-05-31\nb,c,2024-05-31\n"
    )
    with pytest.raises(DataError, match="this split leaves none for training"):
        sr.evaluate("sr2", data, split="time")


@pytest.mark.parametrize("seed", range(4))
def test_a_shuffled_network_loses_as_many_links_to_a_split_by_time(load_files, seed):
    data = with_links(load_files(ratings_csv=DATED_RATINGS, trust_csv=DATED_LINKS), "shuffled", seed)
    assert split(data, splitter(data, "time")).train.links.nnz == 3
