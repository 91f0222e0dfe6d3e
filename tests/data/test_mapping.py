"""dataset.toml: reading it, writing it, and what it may not do."""

from dataclasses import replace

import pytest

import socialrec_core as sr
from socialrec_core.data.reading.assemble import assemble
from socialrec_core.data.reading.files import from_paths
from socialrec_core.data.reading.mapping import Entry, Mapping, write_mapping
from socialrec_core.data.reading.plan import as_mapping, interpret, plan

VERSION_1 = """
version = 1
name = "Survey"
ignore = ["tags.csv"]

[checkins]
file = "log.txt"
encoding = "cp1252"
user = 2
place = 1
visits = 4

[friends]
file = "who.csv"
user = "A"
friend = "B"
weight = false
"""


def test_a_version_1_mapping_is_followed(load_files):
    data = load_files(
        log_txt="café 1 9 3\ncafé 2 9 4\n".encode("cp1252"),
        who_csv="B,A,weight\n1,2,-1\n",
        tags_csv="nothing,matches\n",
        items_csv="item,name\ncafé,The Café\n",
        dataset_toml=VERSION_1,
    )
    assert data.interactions.to_numpy().tolist() == [["1", "café", 3], ["2", "café", 4]]
    assert (data.name, data.kind, data.links.nnz, data.items.names[0]) == ("Survey", "counts", 2, "The Café")


# What each of these meant when format 1 was current: the interactions, and the weights of the links.
STRAY = "user,item,rating\na,w,1\na,x,2\na,y,3\nb,x,35\n"
PLAIN = "user,item,rating\na,x,4\nb,x,2\n"
PLAIN_ROWS = [["a", "x", 4], ["b", "x", 2]]
FORMAT_1 = {
    "a stray value is a rating": (
        {"ratings_csv": STRAY, "dataset_toml": 'version = 1\n[ratings]\nfile = "ratings.csv"'},
        [["a", "w", 1], ["a", "x", 2], ["a", "y", 3], ["b", "x", 35]],
        [],
    ),
    "unknown names go by position": (
        {"log_csv": "Wer,Was,Wie\na,x,4\nb,x,2\n", "dataset_toml": 'ratings = "log.csv"'},
        PLAIN_ROWS,
        [],
    ),
    "the one number left is the rating": (
        {"log_csv": "user,item,mark\na,x,4\nb,x,2\n", "dataset_toml": 'version = 1\nname = "Log"'},
        PLAIN_ROWS,
        [],
    ),
    "a declared weight stays": (
        {
            "ratings_csv": PLAIN,
            "trust_txt": "a b 20120401\n",
            "dataset_toml": "[trust]\nuser = 1\nfriend = 2\nweight = 3",
        },
        PLAIN_ROWS,
        [20120401],
    ),
    "names learnt since add no column": (
        {
            "ratings_csv": PLAIN,
            "trust_csv": "user,friend,权重\na,b,3\n",
            "dataset_toml": "[trust]\nuser = 1\nfriend = 2",
        },
        PLAIN_ROWS,
        [1],
    ),
    "other tables stay unused": (
        {
            "train_csv": PLAIN,
            "test_csv": PLAIN,
            "knows_csv": "a,b\nb,a\n",
            "dataset_toml": 'ratings = "train.csv"',
        },
        PLAIN_ROWS,
        [],
    ),
}


@pytest.mark.parametrize("case", FORMAT_1)
def test_format_1_keeps_its_meaning(load_files, case):
    files, rows, weights = FORMAT_1[case]
    data = load_files(**files)
    assert (data.interactions.to_numpy().tolist(), data.links.data.tolist(), data.test) == (
        rows,
        weights,
        None,
    )


def test_a_table_named_alone_follows_what_the_mapping_beside_it_says_of_it(tmp_path):
    (tmp_path / "club.csv").write_text("Member,Book,Score,Verdict\na,x,80,4\nb,x,35,2\n")
    (tmp_path / "who.csv").write_text("a,b\n")
    (tmp_path / "other.csv").write_text(PLAIN)
    mapping = 'name = "Club"\nfriends = "who.csv"\n[ratings]\nfile = "club.csv"\nrating = "Verdict"'
    (tmp_path / "dataset.toml").write_text(mapping)
    data = sr.load(tmp_path / "club.csv")
    assert (data.name, data.interactions.to_numpy().tolist(), data.links.nnz) == ("Club", PLAIN_ROWS, 0)
    assert sr.load(tmp_path / "other.csv").name == "other"


def test_a_corrected_plan_is_saved_and_loads_the_same(tmp_path):
    (tmp_path / "ratings.csv").write_text("1,7,3,4,5\n2,7,3,1,5\n")
    (tmp_path / "trust.csv").write_text("user,friend,weight\n1,2,-1\n")
    (tmp_path / "tags.csv").write_text("item,tag\n7,unwanted\n")
    ratings, trust, tags = plan(from_paths([tmp_path]), Mapping())
    readings = [
        interpret(ratings.table, replace(ratings.entry, columns={"user": 1, "item": 2, "rating": 4})),
        interpret(trust.table, Entry(role="friends", columns={"weight": None})),
        interpret(tags.table, Entry()),
    ]
    (tmp_path / "dataset.toml").write_text(write_mapping(as_mapping(readings, Mapping())))
    data = sr.load(tmp_path)
    assert data.fingerprint == assemble(readings, Mapping(), "data").fingerprint
    assert (data.matrix.data.tolist(), data.links.nnz, data.tag_names) == ([4, 1], 2, ())


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ("version = 3", "Upgrade socialrec"),
        ("[ratngs]", "'ratngs' is unknown"),
        ("[ratings]\nusr = 1", "'usr' is unknown"),
        ("[ratings]\nuser = 9", "no column 9"),
        ("[ratings]\nuser = 1.5", "a column's name"),
        ("[ratings]\nuser = 1\nitem = 1\nrating = 3", "chosen twice"),
        ('[ratings]\nencoding = "zip"', "encoding 'zip' is unknown"),
        ('[ratings]\npart = "dev"', 'part must be "train" or'),
        ("[ratings]\nunrated = 0", "unrated must be a list"),
        ("[trust]\nunrated = [0]", "'unrated' is unknown"),
        ("ratings = 3", "file must be text"),
        ("[ratings", "not valid TOML"),
    ],
)
def test_a_wrong_mapping_names_its_mistake(load_files, mapping, message):
    with pytest.raises(sr.DataError, match=message):
        load_files(ratings_csv="a,b,3\n", dataset_toml=mapping)


@pytest.mark.parametrize("absolute", [False, True])
def test_a_mapping_cannot_name_a_file_outside_its_folder(tmp_path, absolute):
    (outside := tmp_path / "private.csv").write_text("a,b,3\n")
    (folder := tmp_path / "inner").mkdir()
    (folder / "dataset.toml").write_text(f"[ratings]\nfile = '{outside if absolute else '../private.csv'}'")
    with pytest.raises(sr.DataError, match="not among the files"):
        sr.load(folder)
