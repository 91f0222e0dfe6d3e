"""Any table, written in any supported form, loads to the same dataset."""

import csv
import gzip
import io
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

import socialrec_core as sr
from socialrec_core.data.build import from_frames
from socialrec_core.data.reading.asking import read_files
from socialrec_core.data.reading.files import from_uploads
from socialrec_core.data.reading.mapping import Entry, Mapping

TRICKY = ["007", "7", "NA", "null", "1e3", "=1+1", "<b>", "#1", "Zoë", "稿", "-", "True"]
WORDS = st.sampled_from(TRICKY) | st.text("abc019_", min_size=1, max_size=4)
PHRASES = WORDS | st.text("ab1 ,;:|'\"\t\né", min_size=1, max_size=6).map(str.strip).filter(bool)
NUMBERS = st.integers(1, 10**8).map(str)
RATINGS = st.integers(-20, 20).map(lambda n: n / 4) | st.floats(-1e6, 1e6).map(lambda x: round(x, 6))


@st.composite
def tables(draw, ids):
    users = st.sampled_from(draw(st.lists(ids, min_size=2, max_size=5, unique=True)))
    rated = draw(st.lists(st.tuples(users, ids, RATINGS), min_size=1, max_size=12))
    rated.append((rated[0][0], rated[0][1], 2.5))
    trusted = [(rated[0][0], draw(users), 0.5), *draw(st.lists(st.tuples(users, users, RATINGS), max_size=5))]
    return {
        "ratings": pd.DataFrame(rated, columns=["user", "item", "rating"]),
        "trust": pd.DataFrame(trusted, columns=["user", "friend", "weight"]),
    }


def written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


def joined(frame, separator, header):
    lines = [frame.columns] * header + list(frame.itertuples(index=False))
    return "\n".join(separator.join(map(str, line)) for line in lines).encode()


def delimited(**options):
    return lambda frame: frame.to_csv(index=False, **options).encode()


# A form's suffix, the ids that it can hold, and its writer.
FORMS = {
    "csv": (".csv", PHRASES, delimited()),
    "csv, no header": (".csv", WORDS, delimited(header=False)),
    "quoted": (".csv", PHRASES, delimited(quoting=csv.QUOTE_ALL, lineterminator="\r\n")),
    "semicolons": (".csv", PHRASES, delimited(sep=";", decimal=",", float_format="%.6f")),
    "tsv": (".tsv", PHRASES, delimited(sep="\t")),
    "spaces": (".txt", WORDS, lambda frame: joined(frame, "  ", header=False)),
    "colons": (".dat", WORDS, lambda frame: joined(frame, "::", header=True)),
    "gzip": (".csv.gz", PHRASES, lambda frame: gzip.compress(delimited()(frame))),
    "excel": (
        ".xlsx",
        PHRASES.filter(lambda text: text[0] != "="),
        lambda frame: written(lambda to: frame.to_excel(to, index=False)),
    ),
    "parquet": (".parquet", PHRASES, lambda frame: written(frame.to_parquet)),
    "matlab": (".mat", NUMBERS, lambda frame: written(lambda to: savemat(to, {"m": frame.to_numpy(float)}))),
}


@pytest.mark.parametrize("form", FORMS)
@given(choices=st.data(), zipped=st.booleans())
def test_every_form_loads_to_the_same_dataset(form, choices, zipped):
    suffix, ids, write = FORMS[form]
    frames = choices.draw(tables(ids))
    files = {role + suffix: write(frame) for role, frame in frames.items()}
    if zipped:
        with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
            for name, content in files.items():
                archive.writestr(f"folder/{name}", content)
        files = {"all.zip": stream.getvalue()}
    # Any number may be a rating here, however far it lies from the others.
    vouched = Entry(role="ratings", rated=tuple(frames["ratings"]["rating"]))
    data = read_files(from_uploads(files.items()), "data", mapping=Mapping((vouched,)))
    last = {(user, item): value for user, item, value in frames["ratings"].itertuples(index=False)}
    assert {(user, item): value for user, item, value in data.interactions.itertuples(index=False)} == last
    assert (
        data.fingerprint == from_frames(frames["ratings"], kind="ratings", links=frames["trust"]).fingerprint
    )


@given(
    st.binary(max_size=60) | st.text('ab1,; \t"\n.#-:\0', max_size=40).map(str.encode),
    st.sampled_from(["ratings", "x"]),
)
def test_any_bytes_load_or_raise_a_data_error(content, name):
    try:
        data = read_files(from_uploads([(f"{name}.csv", content)]), "data")
    except sr.DataError as error:
        assert f"{name}.csv" in str(error)
    else:
        assert data.matrix.nnz and np.isfinite(data.matrix.data).all()


def test_accents_compare_equal_however_they_are_stored(load_files):
    assert len(load_files(ratings_csv=f"Zoë,a,1\n{unicodedata.normalize('NFD', 'Zoë')},b,2\n").users) == 1
