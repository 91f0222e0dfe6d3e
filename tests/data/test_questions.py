"""A guess that could change the numbers is a question, and each answer that it prints works when copied."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import socialrec_core as sr
from socialrec_core.data.reading.scale import strays

PLAIN = "user,item,rating\nann,x,4\nbob,x,3\nbob,y,5\ncy,y,2\n"
VALUES = [4, 3, 5, 2]


def ratings(values):
    return "user,item,rating\n" + "".join(f"u{n % 7},i{n},{value}\n" for n, value in enumerate(values))


def facts(data):
    return data.summary() | {
        "values": data.matrix.data.tolist(),
        "scale": data.scale,
        "weights": data.links.data.tolist(),
        "test": None if data.test is None else len(data.test),
        "first day": None if data.times is None else str(np.datetime64(int(data.times[0]), "s"))[:10],
    }


# The files, what the question says, and facts of the dataset under its first answer.
ASKED = {
    "zero": (
        {"ratings.csv": ratings([0] * 30 + [*range(3, 11)] * 4)},
        "line 2: the rating 0",
        {"scale": (3, 10)},
    ),
    "minus one": ({"ratings.csv": ratings([1, 2, -1, 4, 5])}, "line 4: the rating -1", {"interactions": 4}),
    "typo": ({"ratings.csv": ratings([1, 2, 3, 44, 5])}, "line 5: the rating 44", {"scale": (1, 5)}),
    "a word": (
        {"ratings.csv": PLAIN + "cy,x,not seen\n"},
        "line 6: the rating 'not seen'",
        {"values": VALUES},
    ),
    "a stray test value": (
        {"train.csv": PLAIN, "test.csv": "user,item,rating\nann,y,3\ncy,x,99\n"},
        "test.csv, line 3",
        {"test": 1},
    ),
    "plays": (
        {"ratings.csv": ratings([1, 2, 3, 5, 9] * 3 + [150, 200, 420, 900])},
        "counts",
        {"kind": "counts"},
    ),
    "unknown number": (
        {"log.csv": PLAIN.replace("rating", "mark")},
        "named as the rating",
        {"values": VALUES},
    ),
    "unknown count": (
        {"checkins.csv": PLAIN.replace("rating", "Anzahl")},
        "'Anzahl' holds",
        {"values": VALUES},
    ),
    "unknown names": ({"ratings.csv": "Wer,Was,Wie\n" + PLAIN[17:]}, r"\(Wer, Was, Wie\)", {"users": 3}),
    "wordy names": (
        {"ratings.csv": "Title of film,Club member name,Final score given\nRed Sea,a,5\nRed Sea,b,4\n"},
        "Title of film, Club member name, Final score given",
        {"users": 2, "items": 1},
    ),
    "two ratings": (
        {"club.csv": "Member,Book,Score,Stars\na,x,80,4\nb,x,35,2\n"},
        "'Score' and 'Stars'",
        {"values": [4, 2]},
    ),
    "no header": (
        {"ratings.txt": "1,7,17,501,4\n2,7,17,502,2\n"},
        "5 columns and no header",
        {"values": [4, 2]},
    ),
    "genres before ratings": (
        {"ratings.txt": "1,1,3,1,5,2000-07-12\n2,1,3,2,2,2004-08-18\n2,2,1,3,4,2004-08-18\n"},
        "6 columns",
        {"values": [5, 2, 4]},
    ),
    "name and title": (
        {"ratings.csv": "Name,Title,Rating\n" + PLAIN[17:]},
        "the user or the item",
        {"users": 3},
    ),
    "small grid": ({"ratings.csv": "user,Alien,Up\na,1,2\nb,3,5\n"}, "Alien, Up", {"interactions": 4}),
    "grid without a corner": (
        {"ratings.csv": ",7,8,9\na,1,2,\nb,3,5,4\n"},
        "named",
        {"users": 2, "items": 3},
    ),
    "even lists": ({"log.txt": "0 1 2 3 4\n1 2 3 4 5\n2 1 3 5 7\n"}, "no header", {"interactions": 12}),
    "thousands": ({"checkins.csv": "user;place;visits\na;x;1.234\n"}, "thousands", {"values": [1234]}),
    "day or month": (
        {"ratings.csv": "user,item,rating,date\na,x,4,01/02/2024\nb,x,2,03/01/2024\n"},
        "line 2: the date '01/02/2024'",
        {"first day": "2024-02-01"},
    ),
    "bad date": (
        {"ratings.csv": "user,item,rating,date\n" + "a,x,4,2024-01-05\n" * 10 + "b,x,2,soon\n"},
        "line 12: the time 'soon'",
        {"first day": None},
    ),
    "years as weights": (
        {"ratings.csv": PLAIN, "trust.txt": "ann bob 2011\nbob cy 2014\n"},
        "dates or weights",
        {"weights": [1, 1]},
    ),
    "dates called weights": (
        {"ratings.csv": PLAIN, "trust.csv": "user,friend,weight\nann,bob,20120401\nbob,cy,20130502\n"},
        "dates or weights",
        {"weights": [1, 1]},
    ),
    "unknown weight": (
        {"ratings.csv": PLAIN, "trust.csv": "from,to,opinion\nann,bob,-5\nbob,cy,7\n"},
        "'opinion'",
        {"weights": [7]},
    ),
    "header over links": (
        {"ratings.csv": PLAIN, "trust.csv": "wer,wem\nann,bob\nbob,cy\n"},
        "wer, wem may be a header",
        {"users": 3},
    ),
    "header over visits": (
        {"checkins.csv": "wer,wo\n" + "ann,x\nbob,y\n" * 10},
        "wer, wo may be",
        {"users": 2},
    ),
    "unused links": (
        {"ratings.csv": PLAIN, "knows.csv": "ann,bob\nbob,cy\n"},
        "knows.csv is not used",
        {"links": 2},
    ),
    "links that lost": (
        {"ratings.csv": PLAIN, "trust.csv": "ann,bob\n", "friends_old.csv": "ann,bob\nbob,cy\n"},
        "each hold links",
        {"links": 1},
    ),
    "two kinds of links": (
        {"ratings.csv": PLAIN, "trust.csv": "ann,bob\n", "friends.csv": "ann,bob\nbob,cy\n"},
        "links",
        {"links": 2},
    ),
    "unreadable links": (
        {"ratings.csv": PLAIN, "trust.pdf": "%PDF"},
        "trust.pdf is not a kind",
        {"links": 0},
    ),
    "two tables": (
        {"ratings_a.csv": PLAIN, "ratings_b.csv": PLAIN[:25]},
        "each hold ratings",
        {"values": VALUES},
    ),
    "no table": ({"a.txt": PLAIN[17:], "b.txt": "p q\nr s\n"}, "No table of ratings", {"values": VALUES}),
    "lone test": (
        {"ratings.csv": PLAIN, "test.csv": "user,item,rating\nann,y,1\n"},
        "held-out part",
        {"test": 1},
    ),
    "tags with their givers": (
        {"ratings.csv": PLAIN, "tags.dat": "ann::x::noir\nbob::y::slow\n"},
        "3 columns and no header",
        {"tags": 2},
    ),
}


def printed_fixes(message):
    """The path that a message names, and each dataset.toml that it prints."""
    path = Path(re.search(r"save this as (.*):\n", message)[1])
    return path, re.split(r"\nIf .*:\n", message)[1:]


def source_of(files, form, folder):
    if form == "zip":
        with zipfile.ZipFile(folder / "all.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(f"inner/{name}", text)
        return folder / "all.zip"
    for name, text in files.items():
        (folder / name).write_text(text, "utf-8")
    return folder if form == "folder" else [folder / name for name in files]


@pytest.mark.parametrize("case", ASKED)
def test_every_printed_answer_works_when_copied(tmp_path, case):
    files, words, expected = ASKED[case]
    for form in ("folder", "files", "zip"):
        (folder := tmp_path / form).mkdir()
        source = source_of(files, form, folder)
        with pytest.raises(sr.DataError, match=words) as asked:
            sr.load(source)
        path, fixes = printed_fixes(str(asked.value))
        for number, fix in enumerate(fixes if form == "folder" else fixes[:1]):
            path.write_text(fix, "utf-8")
            found = facts(sr.load(source))
            assert number or {key: found[key] for key in expected} == expected


def test_links_in_a_subfolder_are_asked_about(load_files, tmp_path):
    (tmp_path / "social").mkdir()
    (tmp_path / "social" / "trust.csv").write_text("ann,bob\nbob,cy\n")
    with pytest.raises(sr.DataError, match=r"social/trust\.csv is not used") as asked:
        load_files(ratings_csv=PLAIN)
    _, fixes = printed_fixes(str(asked.value))
    assert [load_files(dataset_toml=fix).links.nnz for fix in fixes] == [4, 2, 0]


def test_a_second_answer_keeps_the_first_and_what_is_said_of_other_files(tmp_path):
    (tmp_path / "dataset.toml").write_text('version = 2\n[ratings]\nfile = "other.csv"\nrating = 4')
    (tmp_path / "other.csv").write_text("user,item,a,b\nann,x,1,2\nbob,x,3,4\n")
    (tmp_path / "log.csv").write_text(ratings([1, 2, 3, 99]).replace("rating", "mark"))
    for words in ("named as the rating", "the rating 99"):
        with pytest.raises(sr.DataError, match=words) as asked:
            sr.load(tmp_path / "log.csv")
        path, fixes = printed_fixes(str(asked.value))
        path.write_text(fixes[0])
    assert (sr.load(tmp_path / "log.csv").scale, sr.load(tmp_path / "other.csv").scale) == ((1, 3), (2, 4))


def found_in(values):
    return strays(*np.unique(np.asarray(values, float), return_counts=True)).tolist()


STARS = [1] * 20 + [2] * 30 + [3] * 80 + [4] * 120 + [5] * 90


@pytest.mark.parametrize(
    "extra",
    [
        [0] * 90,
        [0],
        [-3],
        [7],
        [35] + [99] * 200,
        [-1],
        [-99] * 500,
        [99] * 500,
        [9] * 40,
        [6],
        [33, 45],
        [999],
    ],
)
def test_values_apart_from_five_stars_are_found(extra):
    assert found_in(STARS + extra) == sorted(set(extra))


@pytest.mark.parametrize("size", [12, 60, 300, 20_000])
@pytest.mark.parametrize(
    ("low", "high", "step"),
    [
        (0, 10, 1),
        (0, 100, 1),
        (0, 100, 25),
        (0, 4, 1),
        (0.5, 4, 0.5),
        (1, 7, 1),
        (-2, 2, 1),
        (-1, 1, 1),
        (0, 1, 1),
        (-10, 10, 0.01),
        (1, 20, 1),
    ],
)
def test_true_scales_have_no_strays(low, high, step, size):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        for share in (rng.random(size), rng.beta(4, 2, size), rng.normal(0.6, 0.25, size).clip(0, 1)):
            values = low + np.round(share * (high - low) / step) * step
            # A few draws from a scale around zero may hold just one negative value, which is asked about.
            assert not found_in(values) or (low < 0 and len(set(values[values < 0])) == 1)
