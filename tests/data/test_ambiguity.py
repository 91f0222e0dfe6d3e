"""Where files could mean two things, the rest of the data decides or the user is asked."""

import io
import zipfile

import pytest

import socialrec_core as sr

RATINGS = "user,item,rating\nann,x,4\nbob,x,3\nbob,y,5\ncy,y,2\n"
LINKS = "ann,bob\nbob,cy\n"


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("links", ["zed,ann\n" + LINKS, "zed,yan\nann,bob\nbob,zed\n", "98,99\n" + LINKS])
def test_a_first_link_of_users_without_ratings_is_kept(load_files, links):
    assert load_files(ratings_csv=RATINGS, trust_csv=links).links.nnz == 3


def test_two_datasets_in_one_source_are_refused(load_files, tmp_path):
    with pytest.raises(sr.DataError, match=r"more than one dataset: a\.zip and b\.zip"):
        load_files(a_zip=zipped({"ratings.csv": RATINGS}), b_zip=zipped({"ratings_data.txt": RATINGS}))
    (tmp_path / "a.zip").write_bytes(zipped({"a/ratings.csv": RATINGS, "b/ratings_data.txt": RATINGS}))
    with pytest.raises(sr.DataError, match=r"more than one dataset: a\.zip/a and a\.zip/b"):
        sr.load(tmp_path / "a.zip")


def test_older_ratings_in_a_subfolder_are_no_second_dataset(load_files):
    data = load_files(all_zip=zipped({"ratings.csv": RATINGS, "old/ratings_2020.csv": "ann,x,1\n"}))
    assert data.matrix.nnz == 4


def test_a_zip_of_zips_loads(tmp_path):
    inner = {"ratings.zip": zipped({"ratings.csv": RATINGS}), "trust.zip": zipped({"trust.csv": LINKS})}
    (tmp_path / "all.zip").write_bytes(zipped(inner | {"__MACOSX/._trust.zip": "fork"}))
    data = sr.load(tmp_path / "all.zip")
    assert (data.matrix.nnz, data.links.nnz) == (4, 2)


def test_a_table_that_two_archives_hold_is_read_once(load_files, tmp_path):
    both = zipped({"ratings.txt": RATINGS, "trust.txt": LINKS})
    data = load_files(ratings_zip=both, trust_zip=zipped({"trust.txt": LINKS}))
    assert sr.load(sorted(tmp_path.iterdir())).links.nnz == data.links.nnz == 2
    with pytest.raises(sr.DataError, match=r"Two different files are called trust\.txt"):
        load_files(trust_zip=zipped({"trust.txt": "cy,ann\nbob,cy\n"}))


def test_ids_exported_as_decimals_make_no_new_users(load_files):
    with pytest.raises(sr.DataError, match=r"trust\.csv, line 2: the id '2\.0'"):
        load_files(ratings_csv="1,5,3\n2,5,4\n", trust_csv="user,friend\n1,2.0\n")


@pytest.mark.parametrize("ending", ["Total,2 items,14\n", "Total,2,14\nCount,2,4\n"])
def test_summary_rows_are_not_ratings(load_files, ending):
    with pytest.raises(sr.DataError, match="row of totals"):
        load_files(ratings_csv=RATINGS + ending)


def test_a_movies_file_in_utf_8_stays_so(load_files):
    data = load_files(ratings_dat="1::1::4\n2::2::3\n", movies_dat="1::Café::A|B\n2::Tea::B\n")
    assert data.items.names[0] == "Café"
