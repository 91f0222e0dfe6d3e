"""What some publishers' files do not say: their columns, their encoding, and which to pass over."""

import re

from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.mapping import Entry

_ANY, _WHOLE, _DEGREES = ".*", r"-?\d+", r"-?\d{1,3}(\.\d+)?(e-\d+)?"
_LONG_DATE = r"\w{3} \w{3} \d\d [\d:]{8} [-+]\d{4} \d{4}"
_AMAZON_ITEM, _AMAZON_USER = r"B[0-9A-Z]{9}|\d{9}[\dX]", "A[0-9A-Z]{7,}"

# A word in the file's name, and each column's name with what its cells look like.
_HEADERS: list[tuple[str, dict[str, str]]] = [
    # SNAP's Gowalla and Brightkite
    (
        "",
        {
            "user": _ANY,
            "time": r"\d{4}-\d\d-\d\dT.*",
            "latitude": _DEGREES,
            "longitude": _DEGREES,
            "place": _ANY,
        },
    ),
    # Foursquare: New York and Tokyo (TSMC2014), and the global check-ins
    (
        "",
        {"user": _ANY, "venue": _ANY, "category id": _ANY, "category": _ANY, "latitude": _DEGREES}
        | {"longitude": _DEGREES, "time zone": _WHOLE, "time": _LONG_DATE},
    ),
    ("", {"user": _ANY, "venue": _ANY, "time": _LONG_DATE, "time zone": _WHOLE}),
    # CiaoDVD
    (
        "movie",
        {"user": _WHOLE, "movie": _WHOLE, "genre": _WHOLE, "review id": _WHOLE, "rating": "[0-5]"}
        | {"date": r"\d{4}-\d\d-\d\d"},
    ),
    # Amazon's ratings of 2018. Those of 2014 have the user first, as usual.
    ("", {"item": _AMAZON_ITEM, "user": _AMAZON_USER, "rating": r"[0-5](\.0)?", "time": _WHOLE}),
]


def published_header(name: str, sample: list[list[str]]) -> list[str]:
    """The column names of a known publisher's table without a header, or none for any other."""
    for word, columns in _HEADERS:
        if word in name and len(columns) == len(sample[0]):
            fitting = sum(all(map(re.fullmatch, columns.values(), row, strict=False)) for row in sample)
            # These files have a few odd rows, which are for the reader to name.
            if fitting >= 0.9 * len(sample):
                return list(columns)
    return []


def published_entries(files: list[File]) -> list[Entry]:
    """Entries for a known publisher's files, as their dataset.toml would have them."""
    named = {file.path.name: file for file in files}

    def starts(name: str, text: bytes) -> bool:
        if name not in named:
            return False
        with named[name].open() as stream:
            return stream.read(len(text)) == text

    if starts("movies.dat", b"1::Toy Story (1995)::Animation"):  # MovieLens 1M
        columns: dict[str, int | str | None] = {"item": 1, "name": 2, "tag": 3}
        movies = named["movies.dat"]
        # Its publisher states Latin-1, which a few dozen titles are too little to tell from its neighbours.
        encoding = None if movies.survey.encoding == "utf-8" else "latin-1"
        return [Entry(movies.name, role="items", columns=columns, encoding=encoding)]
    if {"movie-ratings.txt", "review-ratings.txt"} <= set(named):  # CiaoDVD also rates the reviews.
        return [Entry(named["review-ratings.txt"].name)]
    return []
