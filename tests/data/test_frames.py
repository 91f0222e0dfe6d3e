"""DataFrames load as their files would."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import socialrec_core as sr
from socialrec_core.data.export import to_csv, write_table
from socialrec_core.data.samples import SAMPLE_FOLDER

RATINGS = pd.DataFrame({"user": [1, 1, 2, 3], "item": ["x", "y", "x", "z"], "rating": [5, 2, 4, 1]})
ROWS = [["1", "x", 5], ["1", "y", 2], ["2", "x", 4], ["3", "z", 1]]


def test_frames_give_the_dataset_of_their_files():
    frames = {path.stem: pd.read_csv(path) for path in (SAMPLE_FOLDER / "classroom").glob("*.csv")}
    assert sr.load(**frames).fingerprint == sr.load("classroom").fingerprint


SHAPES = {
    "plain": RATINGS,
    "other names": RATINGS.set_axis(["userId", "Movie", "stars"], axis=1).iloc[:, ::-1],
    "no names": pd.DataFrame(RATINGS.to_numpy()),
    "float ids": RATINGS.astype({"user": float, "rating": "float32"}),
    "categories": RATINGS.astype("category"),
    "nullable": RATINGS.convert_dtypes(),
    "mixed ids": RATINGS.assign(user=[1, "1", 2.0, " 3"]),
    "ids in the index": RATINGS.set_index(["user", "item"]),
    "an empty row": RATINGS.reindex([3, 9, 2, 1, 0]),
    "grid": RATINGS.pivot(index="user", columns="item", values="rating"),
    "interactions": RATINGS.rename(columns={"rating": "value"}),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_frame_loads_in_any_shape_and_is_left_alone(shape):
    before = SHAPES[shape].copy()
    assert sr.load(SHAPES[shape]).interactions.to_numpy().tolist() == ROWS
    pd.testing.assert_frame_equal(SHAPES[shape], before)


def test_keywords_name_the_tables(tmp_path):
    (tmp_path / "who.txt").write_text("1 2\n")
    times = pd.to_datetime([86_400, 0, None, 0], unit="s", utc=True)
    data = sr.load(
        ratings=RATINGS.assign(timestamp=times),
        test=pd.DataFrame({"user": [2.0], "item": ["y"], "rating": [3]}),
        friends=tmp_path / "who.txt",
        tags=pd.DataFrame({"item": ["x"], "tags": [["a", "b"]]}),
        liked="any",
        name="Mine",
    )
    assert (data.name, data.links.nnz, data.tag_names, data.liked.nnz) == ("Mine", 2, ("a", "b"), 4)
    assert (data.test.to_numpy().tolist(), data.origin.source) == ([["2", "y", 3]], ())
    np.testing.assert_array_equal(data.times, [86_400, 0, np.nan, 0])


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (
            {"ratings": RATINGS.assign(rating=[5, None, 4, 1]).set_axis([7, 8, 9, 10])},
            "row 8: the rating is missing",
        ),
        ({"ratings": RATINGS.assign(user=[1, 1, None, 3])}, "row 2: the user id is empty"),
        ({"ratings": RATINGS.assign(rating=[5, np.inf, 4, 1])}, "row 1: the rating inf"),
        ({"ratings": RATINGS[:0]}, "no rows"),
        ({"ratings": pd.DataFrame()}, "is empty"),
        (
            {"ratings": RATINGS, "trust": pd.DataFrame({"user": [8], "friend": [9]})},
            "none of its user ids match",
        ),
        ({"ratings": RATINGS, "checkins": RATINGS}, "each hold ratings"),
        ({"test": RATINGS}, "no training part"),
        ({"ratings": RATINGS, "trusts": RATINGS}, "'trusts' is no kind of table"),
        ({"ratings": RATINGS.to_numpy()}, "must be a pandas DataFrame"),
        ({}, "Name a folder"),
    ],
)
def test_bad_frames_are_refused(tables, message):
    with pytest.raises(sr.SocialrecError, match=message):
        sr.load(**tables)


@pytest.mark.parametrize(
    "tables",
    [
        {"source": RATINGS.assign(rating=[5, 2, 99, 1])},
        {"ratings": RATINGS.set_axis(["Wer", "Was", "Wie"], axis=1)},
        {"train": RATINGS, "test": RATINGS[:2].assign(item="z", rating=[3, 99])},
        {"ratings": RATINGS, "trust": pd.DataFrame({"a": [1], "b": [2]})},
    ],
)
def test_every_printed_setting_works_when_copied(tables):
    with pytest.raises(sr.DataError) as asked:
        sr.load(**tables)
    fixes = re.findall(r"^settings=.*", str(asked.value), re.MULTILINE)
    loaded = [eval(f"sr.load(**tables, {fix})", {"sr": sr, "tables": tables}) for fix in fixes]
    assert len(loaded) > 1
    assert loaded[0].scale == (1, 5)


def test_csv_is_marked_for_excel_and_parquet_keeps_ids_exact(tmp_path):
    table = RATINGS.assign(item=["@v1", "=2", "霸王别姬", "007"])
    assert to_csv(table).startswith(b"\xef\xbb\xbfuser,")
    assert pd.read_csv(io.BytesIO(to_csv(table)))["item"].tolist() == ["'@v1", "'=2", "霸王别姬", "007"]
    write_table(table, tmp_path / "ratings.parquet")
    assert set(sr.load(tmp_path).items.labels) == set(table["item"])
