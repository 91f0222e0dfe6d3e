"""A split by time also leaves out the tags and links that came after its cut."""

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.filters import filtered
from socialrec_core.data.splits import split, splitter
from socialrec_core.errors import DataError
from socialrec_core.evaluation.relinking import with_links
from tests.data.test_parts import tags_by_item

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


def test_a_mapping_of_version_1_opens_whatever_the_dates_of_its_links_and_tags(load_files):
    data = load_files(
        ratings_csv=DATED_RATINGS,
        trust_csv="user,friend,date\na,b,01/02/2020\n",
        tags_csv="user,item,tag,date\na,x,noir,2020-01-02\nb,x,noir,2020-01-03\nb,y,farce,2020-13-45\n",
        dataset_toml='version = 1\n[ratings]\nfile = "ratings.csv"\n[trust]\nfile = "trust.csv"\n'
        '[tags]\nfile = "tags.csv"\n',
    )
    assert (pairs(data), tags_by_item(data)) == ({"ab"}, {("x", "noir"): 2, ("y", "farce"): 1})
