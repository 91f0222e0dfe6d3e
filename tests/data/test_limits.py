"""What is too large, or unsafe, is refused before it is read."""

import gzip
import zipfile

import openpyxl
import pandas as pd
import pytest
import scipy.io
from scipy.sparse import csc_array

import socialrec_core as sr
from socialrec_core.data.reading import assemble, limits

ROWS = "a,b,3\n" * 2000


@pytest.fixture(autouse=True)
def nothing_is_read_in_full(monkeypatch):
    monkeypatch.setattr(assemble, "read_frame", lambda *_: pytest.fail("the table was read"))


def write(path):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("ratings.csv", ROWS)
    elif path.suffix == ".parquet":
        pd.DataFrame({"user": range(2000), "item": 1, "rating": 3}).to_parquet(path)
    else:
        path.write_bytes(gzip.compress(ROWS.encode()) if path.suffix == ".gz" else ROWS.encode())
    return path


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "zip", "parquet"])
@pytest.mark.parametrize(("limit", "unit"), [("MAX_ROWS", "rows"), ("MAX_BYTES", "bytes")])
def test_input_past_a_limit_is_refused(tmp_path, monkeypatch, suffix, limit, unit):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(sr.DataError, match=f"the limit is 1,000 {unit}"):
        sr.load(write(tmp_path / f"ratings.{suffix}"))


def test_repeated_parquet_text_is_measured_before_it_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    pd.DataFrame({"user": ["a" * 1000] * 200, "item": 1, "rating": 3}).to_parquet(
        tmp_path / "ratings.parquet"
    )
    with pytest.raises(sr.DataError, match="100,000 bytes"):
        sr.load(tmp_path)


def test_a_sparse_matlab_matrix_is_measured_before_it_is_decoded(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    monkeypatch.setattr(scipy.io, "loadmat", lambda *_, **__: pytest.fail("the matrix was read"))
    scipy.io.savemat(tmp_path / "ratings.mat", {"r": csc_array([[2.0] * 100] * 100)}, do_compression=True)
    with pytest.raises(sr.DataError, match="100,000 bytes"):
        sr.load(tmp_path)


def test_an_endless_line_is_refused(load_files):
    with pytest.raises(sr.DataError, match="characters a line"):
        load_files(ratings_csv="a" * 2 * limits.MAX_LINE)


def test_a_stray_cell_in_a_far_corner_does_not_exhaust_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000"] = "user", "stray"
    book.save(tmp_path / "ratings.xlsx")
    with pytest.raises(sr.DataError, match="cells in a workbook"):
        sr.load(tmp_path / "ratings.xlsx")


def test_an_archive_entry_cannot_leave_its_folder(tmp_path):
    (folder := tmp_path / "inner").mkdir()
    with zipfile.ZipFile(folder / "data.zip", "w") as archive:
        archive.writestr("../ratings.csv", ROWS)
    with pytest.raises(sr.DataError, match="outside its own folder"):
        sr.load(folder / "data.zip")
    assert [path.name for path in tmp_path.rglob("*.*")] == ["data.zip"]


def test_a_pickle_is_not_opened(tmp_path):
    pd.DataFrame({"user": [1], "item": [2]}).to_pickle(tmp_path / "ratings.pkl")
    with pytest.raises(sr.DataError, match="not a kind of file that can be read"):
        sr.load(tmp_path / "ratings.pkl")
