"""Grids, item lists, JSON, publishers' layouts and times, in made-up files of their shapes."""

import gzip
import json

import numpy as np
import pytest

import socialrec_core as sr


def rows(table):
    return table.to_numpy().tolist()


GRIDS = {
    "plain": "Name,Alien,Heat,Up\nann,5,,3\nbob,n/a,2,4\n",
    "form": "Timestamp,Your name,Age,Rate [Alien],Rate [Heat],Rate [Up],Comments\n"
    "2024/03/01 10:00:00,ann,31,1,,3,\n2024/03/02 9:00:00 AM GMT+1,bob,45,,2,4,fun\n",
    "name last": "Alien,Heat,Up,Name\n5,,3,ann\n,2,4,bob\n",
    "items down": "film;ann;bob;cy\nAlien;5;;\nHeat;;2;\nUp;3;4;\n",
}
GRIDS["form"] += "".join(f"2024/03/03 10:00:00,{name},31,5,,3,\n" for name in ["ann"])
GRIDS["form"] += "".join(f"2024/03/03 11:00:00,{name},20,,,,\n" for name in ["cy", "di", "ed"])


@pytest.mark.parametrize("form", GRIDS)
def test_a_grid_is_a_dataset(load_files, form):
    data = load_files(survey_csv=GRIDS[form])
    assert rows(data.interactions) == [
        ["ann", "Alien", 5],
        ["ann", "Up", 3],
        ["bob", "Heat", 2],
        ["bob", "Up", 4],
    ]


def test_an_anonymous_survey_has_a_user_for_each_row(load_files):
    data = load_files(survey_csv="Timestamp,Alien,Heat,Up\n2024-03-01 10:00,5,,3\n2024-03-01 10:00,1,2,\n")
    assert (data.users.labels.tolist(), data.matrix.nnz) == (["row 2", "row 3"], 4)


def test_a_grid_with_a_row_of_averages_is_refused(load_files):
    with pytest.raises(sr.DataError, match="line 4: 'Average' starts a row of totals"):
        load_files(survey_csv=GRIDS["plain"] + "Average,5,2,3.5\n")


@pytest.mark.parametrize(("test", "size"), [("0 5 3\n1 3 4\n", 4), ("0\n1 7\n2\n", 1), ("2 0\n", 1)])
def test_lines_of_items_are_a_given_split(load_files, test, size):
    data = load_files(train_txt="0 1 2 4 6\n1 0 2\n2 " + " ".join(map(str, range(1, 3001))), test_txt=test)
    assert (data.kind, data.matrix.nnz, len(data.test), data.matrix.data.max()) == ("counts", 3006, size, 1)


def test_lists_of_even_length_show_by_the_other_part(load_files):
    data = load_files(train_txt="0 1 2\n1 0 2\n", test_txt="0 5\n1 3\n")
    assert (data.kind, data.matrix.nnz, len(data.test)) == ("counts", 4, 2)


def test_parts_must_have_the_same_columns(load_files):
    with pytest.raises(sr.DataError, match=r"train\.csv has ratings and test\.csv has none"):
        load_files(train_csv="user,item,rating\na,x,4\nb,y,2\n", test_csv="user,item\na,y\n")


def test_snap_checkins(load_files):
    data = load_files(
        **{
            "loc-town_totalCheckins_txt": "0\t2010-10-19T23:55:27Z\t30.2\t-97.7\t900\n"
            "1\t2010-10-18T22:17:43Z\t30.3\t-97.8\t901\n",
            "loc-town_edges_txt": "0\t1\n1\t0\n",
        }
    )
    assert (rows(data.interactions), data.directed) == ([["0", "900", 1], ["1", "901", 1]], False)
    assert (data.coordinates.tolist(), data.times[0]) == ([[30.2, -97.7], [30.3, -97.8]], 1287532527)


@pytest.mark.parametrize(
    "header",
    ["", "userId venueId venueCategoryId venueCategory latitude longitude timezoneOffset utcTimestamp\n"],
)
def test_foursquare_checkins(load_files, header):
    lines = [
        f"{user}\t4b0{user}\t4bf5\tPark\t35.7\t139.6\t540\tTue Apr 03 18:17:18 +0000 2012\n"
        for user in (1, 1, 2)
    ]
    data = load_files(
        dataset_TKY_txt=header.replace(" ", "\t") + "".join(lines), dataset_readme_txt="About, this"
    )
    assert (data.kind, rows(data.interactions)) == ("counts", [["1", "4b01", 2], ["2", "4b02", 1]])
    assert (data.tag_names, data.located.all(), data.times[0]) == (("Park",), True, 1333477038)


def test_ciaodvd_gives_the_rating_not_the_genre(load_files):
    files = {
        "movie-ratings_txt": "1,1,3,1,5,2000-07-12\n2,1,3,2,2,2004-08-18\n",
        "review-ratings_txt": "1,2,3\n",
    }
    data = load_files(**files, trusts_txt="1,2,1\n")
    assert (data.matrix.data.tolist(), data.tag_names, data.links.nnz) == ([5, 2], ("3",), 1)


@pytest.mark.parametrize(
    "line", ["B00004R9VV,A2XQ0T1CKWM3,4.0,1400000000\n", "A2XQ0T1CKWM3,B00004R9VV,4.0,1400000000\n"]
)
def test_amazon_has_the_item_or_the_user_first(load_files, line):
    assert rows(load_files(Gift_Cards_csv=line).interactions) == [["A2XQ0T1CKWM3", "B00004R9VV", 4]]


def test_recbole(load_files):
    data = load_files(
        ml_inter="user_id:token\titem_id:token\trating:float\ttimestamp:float\n1\t7\t4\t881250949\n2\t7\t2\t881250950\n",
        ml_item="item_id:token\tmovie_title:token_seq\tclass:token_seq\n7\tRed Sea\tDrama War\n",
        ml_net="source_id:token\ttarget_id:token\n1\t2\n",
        ml_user="user_id:token\tage:token\n1\t30\n",
    )
    assert (data.matrix.data.tolist(), data.links.nnz, data.times[1]) == ([4, 2], 1, 881250950)
    assert (data.items.names[0], data.tag_names) == ("Red Sea", ("Drama", "War"))


RECORDS = [
    {
        "overall": 5.0,
        "vote": "12",
        "reviewerID": "a",
        "asin": 7,
        "style": {"Size": "L"},
        "unixReviewTime": 1400000000,
    },
    {"overall": 2.0, "reviewerID": "b", "asin": 7, "reviewText": "so\nso", "unixReviewTime": 1400000001},
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES.encode()),
        ("a.json.gz", gzip.compress(LINES.encode())),
        ("a.json", json.dumps(RECORDS, indent=1).encode()),
    ],
)
def test_json_records(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "about.json").write_text('{"title": "No table"}')
    data = sr.load(tmp_path)
    assert (rows(data.interactions), data.times[1], len(data.notes)) == (
        [["a", "7", 5], ["b", "7", 2]],
        1400000001,
        1,
    )


def test_a_bad_json_line_is_named(load_files):
    with pytest.raises(sr.DataError, match="line 3: this is not one JSON record"):
        load_files(ratings_jsonl=LINES + '{"overall": \n')


def test_tags_that_come_twice_count_once(load_files):
    data = load_files(
        user_artists_dat="userID\tartistID\tweight\n1\t7\t40\n2\t7\t3\n",
        user_taggedartists_dat="userID\tartistID\ttagID\tday\tmonth\tyear\n1\t7\t5\t1\t4\t2009\n2\t7\t5\t1\t4\t2009\n",
        **{
            "user_taggedartists-timestamps_dat": "userID\tartistID\ttagID\ttimestamp\n"
            "2\t7\t5\t1238536800000\n1\t7\t5\t1238536800000\n"
        },
    )
    assert (data.tags.data.tolist(), len(data.taggings)) == ([2], 2)


@pytest.mark.parametrize(
    "dates", [(20120401, 20130502), ("2012-04-01", "2013-05-02"), (1333238400, 1367452800)]
)
def test_a_date_is_no_weight_and_no_count(load_files, dates):
    data = load_files(
        checkins_txt="a x {}\nb x {}\n".format(*dates), trust_txt="a b {}\nb a {}\n".format(*dates)
    )
    assert (data.matrix.data.tolist(), data.links.data.tolist()) == ([1, 1], [1, 1])
    assert data.times.tolist() == [1333238400, 1367452800]


@pytest.mark.parametrize(
    "written",
    ["1710460800", "1710460800000", "1710460800000000000", "20240315", "20240315000000", "45366",
     "2024-03-15", "2024-03-15T01:00:00+01:00", "2024/3/15 0:00", "15.03.2024", "15/03/24", "15-Mar-24",
     "3/15/2024 12:00 AM", "2024年3月15日", "Mar 15, 2024", "Fri Mar 15 00:00:00 +0000 2024"],
)  # fmt: skip
def test_times_are_read_however_they_are_written(load_files, written):
    times = load_files(ratings_csv=f"user;item;rating;date\na;x;4;{written}\nb;x;2;\n").times
    np.testing.assert_array_equal(times, [1710460800, np.nan])


def test_thumbs_in_words_are_ratings(load_files):
    data = load_files(votes_csv="user,item,liked\na,x,yes\nb,x,no\n")
    assert (data.matrix.data.tolist(), data.liked.nnz) == ([1, 0], 1)
