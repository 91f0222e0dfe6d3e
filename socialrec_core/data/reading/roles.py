"""What a table holds, as far as its name and its header say."""

import re

from socialrec_core.data.reading import layouts
from socialrec_core.data.reading.columns import could_be_values, is_time, unnamed
from socialrec_core.data.reading.outline import Outline
from socialrec_core.data.reading.vocabulary import FIELD_WORDS, INTERACTIONS, ROLES, named_role, names_pairs

# Why a table was given its role. Among rivals for one role, only the best reason counts.
NO_REASON, HEADER, NAME, PLAIN_NAME, DECLARED = range(5)


def role_from_header(shape: Outline) -> str | None:
    known = set(shape.meanings)
    people = sum(meaning in ("user", "source", "friend") for meaning in shape.meanings)
    person, thing = people or "user name" in known, known & {"item", "id", "name"}
    if person and "friend" in known and people > 1 and "item" not in known:
        return {"trust": "trust", "friends": "friends"}.get(_said_of_links(shape), "links")
    if person and known & {"item", "name"} and known & {"rating", "vote", "value"}:
        return "ratings"
    if (
        person
        and "item" in known
        and (known & {"visits", "weight", "latitude"} or not known & {"tag", "tag id"})
    ):
        # Such a column is only asked about: `column_questions` takes no unknown numbers for ratings.
        doubtful = not known & {"visits", "weight"} and any(could_be_values(shape, c) for c in unnamed(shape))
        return "ratings" if doubtful else "checkins"
    if thing and {"latitude", "longitude"} <= known:
        return "places"
    if known in ({"tag id", "tag"}, {"tag id", "name"}):
        return "tag_names"
    if {"item", "name"} <= known:
        return "items"
    return "tags" if "item" in known and known & {"tag", "tag id"} else None


def _said_of_links(shape: Outline) -> str:
    words = " ".join(shape.header).lower()
    if re.search("trust|follow", words):
        return "trust"
    return "friends" if "friend" in words else named_role(words) or ""


def _lacks_values(shape: Outline) -> bool:
    """Whether a table has users and items alone, with nothing that could be a rating."""
    if set(shape.meanings) & set(FIELD_WORDS["rating"]):
        return False
    if not shape.header:
        return sum(not is_time(shape, column) for column in range(shape.width)) <= 2
    telling = sum(meaning not in (None, "time", "other") for meaning in shape.meanings)
    return len(unnamed(shape)) + telling <= 2


def interactions_role(shape: Outline | None, named_ratings: bool) -> str:
    """Whether a table that is known to hold one or the other holds ratings or counts."""
    if shape is None or layouts.is_grid(shape):
        return "ratings"
    counted = "visits" in shape.meanings or (not named_ratings and role_from_header(shape) == "checkins")
    return "checkins" if (counted and "rating" not in shape.meanings) or _lacks_values(shape) else "ratings"


def guess_role(name: str, shape: Outline | None) -> tuple[int, str | None]:
    """The role of a table with this file's or sheet's name, and the reason for it."""
    by_name, by_header = named_role(name), role_from_header(shape) if shape else None
    if by_name == "":
        return DECLARED, None
    if by_name is None and not names_pairs(name):
        return (HEADER if by_header else NO_REASON), by_header
    reason = PLAIN_NAME if name.lower() in ROLES else NAME
    if by_name in (None, "ratings"):
        return reason, interactions_role(shape, named_ratings=by_name is not None)
    if shape is None:
        return reason, by_name
    known = set(shape.meanings)
    if by_name == "tags" and by_header in ("tag_names", "items") and "item" not in known:
        return reason, "tag_names"
    if by_name in ("links", "items") and by_header and by_header != "tags":
        # These names say little: movies.csv may hold ratings, and links.csv web addresses.
        return NAME, by_header
    if by_name == "links" and {"item", "id"} & known:
        return NO_REASON, None
    if by_name == "places" and None not in known and not {"latitude", "longitude"} & known:
        return reason, "items"
    if by_name in INTERACTIONS and shape.published and by_header:
        return reason, by_header
    return reason, by_name
