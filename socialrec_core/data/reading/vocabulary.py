"""The roles that a table can play, and the words by which files and columns are recognised."""

import re
import unicodedata
from typing import NamedTuple


class Role(NamedTuple):
    label: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    ordered: int = 0
    """How many of the optional fields may follow the required ones in a file without a header."""

    @property
    def fields(self) -> tuple[str, ...]:
        return self.required + self.optional


_ABOUT_ITEM = ("name", "tag", "latitude", "longitude")
ROLES = {
    "ratings": Role("Ratings", ("user", "item", "rating"), (*_ABOUT_ITEM, "time")),
    "checkins": Role(
        "Counts: visits, plays or clicks", ("user", "item"), ("visits", *_ABOUT_ITEM, "time"), 1
    ),
    "trust": Role("Trust: directed links", ("user", "friend"), ("weight",), 1),
    "friends": Role("Friends: mutual links", ("user", "friend"), ("weight",), 1),
    "links": Role("Links: mutual if all are listed both ways", ("user", "friend"), ("weight",), 1),
    "tags": Role("Item tags", ("item", "tag"), ("user",)),
    "places": Role("Place coordinates", ("item", "latitude", "longitude"), ("tag", "name"), 1),
    "items": Role("Item names", ("item",), _ABOUT_ITEM, 2),
    "tag_names": Role("Names of tag ids", ("tag", "name")),
}
INTERACTIONS = ("ratings", "checkins")
LINKS = ("trust", "friends", "links")
NUMERIC_FIELDS = ("rating", "visits", "weight", "latitude", "longitude")

_USER = "user|u|uid|customer|member|person|reviewer|visitor|listener|student|rater|reader|player|account"
_ITEM = (
    "item|i|iid|place|movie|film|product|artist|business|venue|poi|location|loc|spot|book|song|track|album|game|"
    "anime|restaurant|article|recipe|course|asin|isbn|sku"
)
_ID = "(id|no|nr|number|key|idx|index)?"
_COLUMN_WORDS = {
    "user": f"({_USER}){_ID}",
    "user name": f"({_USER})name",
    "item": f"({_ITEM}){_ID}",
    "source": f"(source|src|from|trust[oe]r|follower|(user|node|id|u)(1|a)|my)(user|node)?{_ID}"
    "|user(id1|from)",
    "friend": f"(friend|target|dst|to|trustee|trusted|trusts|followee|followed|follows|following|other|"
    f"contact|neighbou?r|(user|node|id|u)(2|b))(user|node)?{_ID}|user(id2|to)",
    "rating": f"({_ITEM}|user|star)?(rating|score)s?(value)?|stars?|grade|overall|rate|vote",
    "visits": "(n|num)?(visit|play|checkin|click|listen|view|purchase)s?(count)?|counts?|"
    "times|n|freq(uency)?|quantity",
    "value": "value",
    "weight": "weight|strength|sign|trust(value|level|score|weight)?",
    "tag": f"({_ITEM})?(tags?|genres?|category|categories|keywords?)(name|value)?",
    "tag id": "(tag|genre|category)id",
    "name": f"({_ITEM})?(name|title)",
    "latitude": "lat(itude)?",
    "longitude": "lon|lng|long(itude)?",
    "id": "id",
    "time": "(time(stamp)?|date(time)?|ts|day|month|year|created(at)?)",
}

# For each field, the meanings of a column's name that can fill it, the best first.
FIELD_WORDS = {
    "user": ("user", "user name", "source"),
    "item": ("item", "id", "name"),
    "friend": ("friend", "user", "user name"),
    "rating": ("rating", "value", "weight", "visits"),
    "visits": ("visits", "weight", "value"),
    "weight": ("weight", "value", "rating", "visits"),
    "tag": ("tag", "tag id"),
    "name": ("name",),
    "time": ("time",),
    "latitude": ("latitude",),
    "longitude": ("longitude",),
}

# Searched in the words of a file's name; the first to match gives the role.
_FILE_WORDS = {
    "": r"\bdistrust",
    "trust": r"\b(trust|follow)",
    "friends": r"\bfriend",
    "ratings": r"\bratings?\b",
    "checkins": r"check ?ins?\b|\b(visits|plays|listens|clicks|purchases)\b",
    "tags": r"\b(tags?\b|tagg|genres?\b|category\b|categories\b|keywords\b)",
    "links": r"\b(users? users?|links|edges|social|network)\b",
    "places": r"^(places?|venues?|pois?|locations?)( data| info)?$|\b(coordinates|coords|coos)\b",
    "items": rf"^({_ITEM})(e?s)?( names| titles| info| data| metadata)?$|^(names|titles)$",
}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def column_meaning(name: str) -> str | None:
    """What a column's name says, whatever its letter case, punctuation or bracketed unit."""
    word = re.sub(r"[(\[].*|[\W_]", "", _plain(name[:80]))
    return next((meaning for meaning, words in _COLUMN_WORDS.items() if re.fullmatch(words, word)), None)


def named_role(name: str) -> str | None:
    """The role that a file's or sheet's name suggests; "" if it rules out every role."""
    words = " ".join(re.findall("[a-z]+", _plain(re.sub("(?<=[a-z])(?=[A-Z])", " ", name))))
    return next((role for role, pattern in _FILE_WORDS.items() if re.search(pattern, words)), None)


def names_pairs(name: str) -> bool:
    """Whether a file is named for users and items, as user_business is."""
    return bool(re.fullmatch(rf"({_USER})s?[\W_]*({_ITEM})(e?s)?|interactions|reviews", _plain(name)))
