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
        ("version = 2", "Upgrade socialrec"),
        ("[ratngs]", "'ratngs' is unknown"),
        ("[ratings]\nusr = 1", "'usr' is unknown"),
        ("[ratings]\nuser = 9", "no column 9"),
        ("[ratings]\nuser = 1.5", "a column's name"),
        ("[ratings]\nuser = 1\nitem = 1\nrating = 3", "chosen twice"),
        ('[ratings]\nencoding = "zip"', "encoding 'zip' is unknown"),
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
