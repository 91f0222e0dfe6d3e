"""Files as people save them load as a clean file does, or are refused with the cause."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

import socialrec_core as sr

CLEAN = "user,item,rating\nann,x,4.5\nann,y,2\nbob,x,3\n"
ROWS = [("ann", "x", 4.5), ("ann", "y", 2), ("bob", "x", 3)]


def rows(data):
    return list(data.interactions.itertuples(index=False, name=None))


def tags_of(data, item):
    return {data.tag_names[tag] for tag in data.tags[data.items.positions(item)].indices}


def matlab(**variables):
    savemat(stream := io.BytesIO(), variables)
    return stream.getvalue()


SAVED_AS = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "decimal comma": CLEAN.replace(",", ";").replace(".", ","),
    "decimal comma, no header": "ann;x;4,5\nann;y;2,0\nbob;x;3,0",
    "spaces after commas": CLEAN.replace(",", ", "),
    "aligned": "  ann  x   4.5\n  ann  y   2\n  bob  x   3\n",
    "title": "My ratings, 2024\n\n" + CLEAN,
    "title, no header": "My ratings\n" + CLEAN.split("\n", 1)[1],
    "export details": "Exported,2024-01-01\nRows,3\n" + CLEAN,
    "separator line": "sep=,\n" + CLEAN,
    "comments": "# who rated what\n# user item rating\nann x 4.5\nann y 2\nbob x 3\n",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "many empty rows": CLEAN.replace("\nann,y", "\n" * 500 + "ann,y").replace(
        "rating", "rating" + "\n" * 500
    ),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "other names and order": "Score (1-5),Movie ID,UserID\n4.5,x,ann\n2,y,ann\n3,x,bob\n",
    "one unknown name": "user,Was,rating\nann,x,4.5\nann,y,2\nbob,x,3\n",
    "Chinese names": "评分,电影,用户\n4.5,x,ann\n2,y,ann\n3,x,bob\n",
    "a long review": f'user,item,rating,review\nann,x,4.5,"{"so, " * 50_000}"\nann,y,2,\nbob,x,3,\n',
    "index column": ",user,item,rating\n0,ann,x,4.5\n1,ann,y,2\n2,bob,x,3\n",
    "lookalike columns": "source,user,movie,movieId,rating\nweb,ann,X,x,4.5\nweb,ann,Y,y,2\napp,bob,X,x,3\n",
    "joined files": CLEAN.replace("bob", "user,item,rating\nbob"),
    "timestamps": "ann::x::4.5::978300760\nann::y::2::978300761\nbob::x::3::978300762\n",
    "quoted, with a review": 'user,item,rating,review\n"ann","x","4.5","so\n""good"""\nann,y,2,\nbob,x,3,\n',
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_untidy_files_load_as_the_clean_one(load_files, form):
    assert rows(load_files(ratings_csv=SAVED_AS[form])) == ROWS


REFUSED = [
    (CLEAN + "\ncy,x,good\n", r"ratings.csv, line 6: the rating 'good' is not a number"),
    (CLEAN + "cy,x\n", "line 5: the rating is missing"),
    (CLEAN + "cy,x,inf\n", "line 5"),
    (CLEAN + ",x,1\n", "line 5: the user id is empty"),
    (CLEAN + "cy,x,4,5\n", "line 5: 4 cells where the table has 3"),
    (CLEAN + '"cy,x,4\n', "line 5: a quoted cell is not closed"),
    (CLEAN + '"c\ny",x,4\ncy,y,?\n', "line 7"),
    (CLEAN + "Total,,9.5\n", "line 5: 'Total' starts a row of totals"),
    ("u1,i1,oops\nu2,i1,3\nu3,i2,4\n", "line 1: the rating 'oops'"),
    ("1,1,3\n1,2,4\nuser,item,rating\n2,1,5\n", "line 3"),
    ("1,2,3,4,5\n2,2,3,1,5\n", "5 columns and no header"),
    (",x,4\n,y,3\n", "no header"),
    ("user,item,rating,rating\na,b,1,2\n", "'rating' and 'rating' could each be the rating"),
    ("customer,location,product,stars\na,b,c,2\n", "could each be the item"),
    ("user,item,taste,price\na,b,1,2\n", "none of its columns .* is named as the rating"),
    ("user,item,rating\n", "a header but no rows"),
    ("", "is empty"),
    ("just some words", "line 1|too few|not a number"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED)
def test_bad_files_are_refused_with_the_place_and_cause(load_files, content, message):
    with pytest.raises(sr.DataError, match=message):
        load_files(ratings_csv=content)


@pytest.mark.parametrize("cell", ["u{}", '"u\n{}"'])
def test_line_numbers_hold_far_into_a_file(load_files, cell):
    text = "user,item,rating\n" + "".join(f"{cell.format(n)},i,3\n" for n in range(120_000))
    with pytest.raises(sr.DataError, match=f"line {len(text.splitlines()) + 1}:"):
        load_files(ratings_csv=text + "u,i,bad\n")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "mat", "zip", "csv.gz"])
def test_a_damaged_file_is_named(tmp_path, suffix):
    (path := tmp_path / f"ratings.{suffix}").write_bytes(b"not what its name says" * 20)
    with pytest.raises(sr.DataError, match=f"ratings.{suffix}"):
        sr.load(path)


@pytest.mark.parametrize("text", ["1 2 3,5\n2 2 4,5\n", "1\t2 3.5\n2\t2 4.5\n"])
def test_spaces_between_numbers_part_cells(load_files, text):
    assert rows(load_files(ratings_txt=text)) == [("1", "2", 3.5), ("2", "2", 4.5)]


def test_ids_are_text(load_files):
    data = load_files(ratings_csv="007,NA,0\n7,null,2\n7.0,NA,1e1\n")
    assert set(rows(data)) == {("007", "NA", 0), ("7", "null", 2), ("7.0", "NA", 10)}


def test_ids_that_look_like_column_names_are_no_header(load_files):
    data = load_files(ratings_csv="user1,item1,3\nuser2,item1,4\n", friends_csv="user1,user2\nuser2,user3\n")
    assert (data.matrix.nnz, data.summary()["links"]) == (2, 2)


@pytest.mark.parametrize(
    "files",
    [
        {"ratings_csv": "a,x,1\na,x,1\nb,x,1\n"},
        {"ratings_csv": "a,x\na,x\nb,x\n"},
        {"checkins_txt": "a x 1286000000\na x 1286000500\nb x 1286000900\n"},
        {"export_csv": "user,song,plays\na,x,2\nb,x,1\n"},
    ],
)
def test_data_without_a_scale_is_counts(load_files, files):
    data = load_files(**files)
    assert (data.kind, rows(data)) == ("counts", [("a", "x", 2), ("b", "x", 1)])


@pytest.mark.parametrize("count", ["1,234", "1.234"])
def test_a_count_with_a_doubtful_mark_is_asked_about(load_files, count):
    checkins = f"user;place;visits\na;x;{count}\nb;x;7\n"
    with pytest.raises(sr.DataError, match=r"line 2.*thousands separator"):
        load_files(checkins_csv=checkins)
    decimal = "." if "," in count else ","
    assert load_files(dataset_toml=f'[checkins]\ndecimal = "{decimal}"').matrix.data.tolist() == [1234, 7]


@pytest.mark.parametrize(
    "trust",
    [
        "ann,bob,1\nbob,ann,-1\n",
        "from,to,polarity\nann,bob,1\nbob,ann,-1\n",
        "from,to,kind\nann,bob,trust\nbob,ann,distrust",
    ],
)
def test_distrust_is_not_trust(load_files, trust):
    data = load_files(ratings_csv=CLEAN, trust_csv=trust, distrust_csv="bob,ann\n")
    assert data.links.toarray().tolist() == [[0, 1], [0, 0]]


@pytest.mark.parametrize(("name", "content"), [("trust_csv", "1,2\n"), ("tags_csv", "item,tag\nz,odd\n")])
def test_a_table_that_matches_nothing_is_an_error(load_files, name, content):
    with pytest.raises(sr.DataError, match=f"{name.replace('_', '.')}: none of its .* ids match"):
        load_files(ratings_csv=CLEAN, **{name: content})


def test_an_optional_table_may_have_no_rows(load_files):
    assert not load_files(ratings_csv=CLEAN, trust_csv="user,friend\n").has("links")


def test_coordinates_out_of_range_name_their_line(load_files):
    with pytest.raises(sr.DataError, match=r"places.csv, line 3: the latitude 140.5"):
        load_files(ratings_csv=CLEAN, places_csv="place,lat,lon\nx,1,2\ny,140.5,2\n")


def test_a_place_may_lack_coordinates_or_a_category(load_files):
    data = load_files(ratings_csv=CLEAN, places_csv="place,lat,lon,category\nx,,,Bar\ny,1,2\n")
    assert (data.located.tolist(), data.tag_names) == ([False, True], ("Bar",))


def test_one_wide_table_gives_names_tags_and_places(load_files):
    data = load_files(
        log_csv="user,venue,name,categories,lat,lng\na,1,Inn,Bar|Food,5,6\nb,1,Inn,Bar|Food,5,6\n"
    )
    assert (data.items.names.tolist(), data.coordinates.tolist()) == (["Inn"], [[5, 6]])
    assert (data.tag_names, data.tags.data.tolist()) == (("Bar", "Food"), [1, 1])


def test_a_column_of_users_names_does_not_name_the_items(load_files):
    data = load_files(ratings_csv="user,name,item,rating\n1,Ann,x,4\n1,Ann,y,2\n2,Bob,x,3\n")
    assert data.items.names.tolist() == ["x", "y"]


def test_bare_quotes_in_tab_separated_names_are_kept(load_files):
    data = load_files(ratings_csv=CLEAN, items_tsv='item\tname\nx\t"Odd Al" Band\ny\t"Open\n')
    assert data.items.names.tolist() == ['"Odd Al" Band', '"Open']


@pytest.mark.parametrize("separator", ["\t", ","])
def test_stray_quotes_swallow_no_rows(load_files, separator):
    lines = ["user item rating", 'a "Open 5', "a x 3", 'a 12" 1', "b x 2"]
    data = load_files(ratings_txt="\n".join(lines).replace(" ", separator))
    assert rows(data) == [("a", '"Open', 5), ("a", '12"', 1), ("a", "x", 3), ("b", "x", 2)]


SCRIPTS = {
    "gbk": ("用户,电影,评分", "张三", "霸王别姬"),
    "big5": ("用戶,電影,評分", "張三", "臥虎藏龍"),
    "cp932": ("ユーザー,映画,評価", "田中", "七人の侍"),
    "cp1251": ("Пользователь,Фильм,Оценка", "Иван", "Зеркало"),
    "cp1252": ("user,item,rating", "Zoé", "Le café d'été"),
    "utf-16": ("user,item,rating", "Zoé", "霸王别姬"),
}


@pytest.mark.parametrize("encoding", SCRIPTS)
@pytest.mark.parametrize("plain_rows", [1, 30_000])
def test_files_as_excel_saves_them_need_no_setting(load_files, encoding, plain_rows):
    header, user, item = SCRIPTS[encoding]
    text = f"{header}\r\n" + "".join(f"{n},7,3\r\n" for n in range(plain_rows)) + f"{user},{item},5\r\n"
    assert rows(load_files(ratings_csv=text.encode(encoding)))[-1] == (user, item, 5)


def test_a_wrong_declared_encoding_names_the_line(load_files):
    with pytest.raises(sr.DataError, match="line 5: this is not UTF-8 text"):
        load_files(
            ratings_csv=(CLEAN + "Zoë,x,1\n").encode("cp1252"), dataset_toml='[ratings]\nencoding = "utf-8"'
        )


def test_chinese_file_names_are_known_in_a_zip_from_windows(load_files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("RRRRRRRR.csv", "1,7,4\n2,7,2\n")
        archive.writestr("FFFFFFFF.csv", "1,2\n")
    content = (
        stream.getvalue()
        .replace(b"R" * 8, "电影评分".encode("gbk"))
        .replace(b"F" * 8, "用户好友".encode("gbk"))
    )
    data = load_files(all_zip=content)
    assert (data.matrix.nnz, data.links.nnz, data.directed) == (2, 2, False)


def test_two_candidates_for_the_ratings_are_asked_about(load_files):
    with pytest.raises(sr.DataError, match=r"ratings_a.csv and ratings_b.csv each hold ratings"):
        load_files(ratings_a_csv=CLEAN, ratings_b_csv=CLEAN)


def test_a_table_of_web_links_is_no_social_network(load_files):
    data = load_files(ratings_csv=CLEAN, links_csv="movieId,imdbId,tmdbId\nx,114709,862\n")
    assert "links.csv: not used." in data.notes


def test_movielens_1m_is_read_as_published(load_files):
    data = load_files(
        ratings_dat="1::1::5::978300760\n1::2::3::978302109\n",
        movies_dat="1::Toy Story (1995)::Animation|Comedy\n2::Été: A Tale (1996)::Drama|War\n".encode(
            "latin-1"
        ),
        users_dat="1::F::1::10::48067\n",
    )
    assert (data.items.names[1], tags_of(data, "2")) == ("Été: A Tale (1996)", {"Drama", "War"})


def test_ciao_matrices_give_the_rating_not_the_category(load_files):
    data = load_files(
        rating_mat=matlab(rating=np.array([[1, 10, 17, 4, 2], [2, 10, 17, 3, 5.0]])),
        trustnetwork_mat=matlab(trustnetwork=np.array([[1, 2]], np.uint16)),
    )
    assert rows(data) == [("1", "10", 4), ("2", "10", 3)]
    assert (data.tag_names, data.links.nnz, data.directed) == (("17",), 1, True)


def test_a_sparse_matlab_matrix_is_numbered_from_one(load_files):
    assert rows(load_files(data_mat=matlab(R=csc_array([[0, 2.5], [4, 0]])))) == [
        ("1", "2", 2.5),
        ("2", "1", 4),
    ]


def test_a_workbook_holds_a_table_on_each_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "survey.xlsx") as book:
        pd.DataFrame({"About": ["A survey"]}).to_excel(book, sheet_name="Notes", index=False)
        pd.DataFrame(ROWS, columns=["user", "item", "rating"]).to_excel(
            book, startrow=2, startcol=1, index=False
        )
        pd.DataFrame([["ann", "bob"]]).to_excel(book, sheet_name="Friends", index=False, header=False)
    data = sr.load(tmp_path / "survey.xlsx")
    assert (rows(data), data.links.nnz) == (ROWS, 2)


def test_several_tables_and_archives_make_one_dataset(tmp_path):
    (tmp_path / "ratings.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    with zipfile.ZipFile(tmp_path / "more.zip", "w") as archive:
        archive.writestr("inner/trust.txt", "ann bob")
        archive.writestr("__MACOSX/inner/._trust.txt", b"\0\xff")
    data = sr.load([tmp_path / "ratings.csv.gz", tmp_path / "more.zip"])
    assert (rows(data), data.links.nnz) == (ROWS, 1)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(sr.DataError, match=r"classroom.*filmtrust"):
        sr.load("flims")


def test_a_file_in_another_format_is_not_passed_over_in_silence(load_files):
    data = load_files(ratings_csv=CLEAN, tags_json="{}", notes_md="text")
    assert [note for note in data.notes if "not used" in note] == [data.notes[1]]
    assert data.notes[1].startswith("tags.json: not used. tags.json is not a kind of file")
