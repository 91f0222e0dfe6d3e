"""The roles that a table can play, and the words by which files and columns are recognised."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple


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
    "trust": Role("Trust: directed links", ("user", "friend"), ("weight", "time"), 1),
    "friends": Role("Friends: mutual links", ("user", "friend"), ("weight", "time"), 1),
    "links": Role("Links: mutual if all are listed both ways", ("user", "friend"), ("weight", "time"), 1),
    "tags": Role("Item tags", ("item", "tag"), ("user", "time")),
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
    "rating": f"({_ITEM}|user|star)?(rating|score)s?(value)?|stars?|grade|overall|rate",
    "vote": "vote",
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
    "time": "time(stamp)?|date(time)?|ts|created(at)?",
    "other": "day|month|year",
}

# More names, in English, Chinese, Japanese, Russian and Western European languages. They are kept apart
# because a dataset.toml of format 1 that lists its columns did not pick up further ones by these names.
_MORE_USERS = (
    "viewer|respondent|participant|用[户戶]|使用者|[会會][员員]|[顾顧客][客户戶]|[读讀]者|[观觀][众眾]|[学學]生|"
    "ユーザー?|利用者|пользовател[ья]|benutzer|nutzer|utilisateur|usuario|utente"
)
_MORE_ITEMS = (
    "picture|video|[电電]影|影片|物品|商品|[产產]品|[项項]目|[图圖][书書]|[书書]籍?|歌曲|音[乐樂]|地[点點]|景[点點]|商[家户戶]|"
    "餐[厅廳]|映画|アイテム|作品|場所|фильма?|товара?|книг[аи]|artikel|produkt|produit|película|producto"
)
_MORE_IDS = "(id|[编編][号號]|番号|[号號])?"
_EVENT = (
    "utc|unix|local|event|rat(ed|ing)|review(ed)?|check(ed)?in|visit(ed)?|watch(ed)?|play(ed)?|purchased?"
)
_FURTHER_COLUMN_WORDS = {
    "user": f"(id)?({_MORE_USERS}){_MORE_IDS}",
    "user name": f"({_MORE_USERS})(名[称稱]?|name)|姓名|[昵暱][称稱]|氏名|yourname",
    "item": f"(id)?({_MORE_ITEMS}){_MORE_IDS}",
    "source": f"(信任|[关關]注)[者人方]{_MORE_IDS}|用[户戶](1|a)",
    "friend": f"(好友|朋友|被(信任|[关關]注)(者|人|方|用[户戶])|友達|友人|друга?|freund|ami|amigo)"
    f"{_MORE_IDS}|用[户戶](2|b)",
    "rating": "liked?|thumbs?(up)?|recommended|(用[户戶])?[评評打得]分|分[数數值]|星[级級]|"
    "評価|点数|оценка|рейтинг|bewertung|calificación|puntuación|valutazione",
    "vote": "label",
    "visits": "([签簽]到|播放|[访訪][问問]|[点點][击擊]|[购購][买買])?次[数數]|回数|количество",
    "weight": "polarity|[权權]重|信任[度值]|重み|вес",
    "tag": "[标標][签籤]|[类類][型别別]|分[类類]|タグ|ジャンル|カテゴリー?|жанр|тег|категория",
    "name": f"({_MORE_ITEMS})(名[称稱]?|name|title)|名[称稱前]|片名|[标標][题題]|"
    "タイトル|название|titel|titre",
    "latitude": "[纬緯]度|широта",
    "longitude": "[经經経]度|долгота",
    "time": f"({_EVENT})+(time(stamp)?|date(time)?|at|on)|(time(stamp)?|date)(utc|ms|rated)|"
    "([评評]分|[评評][价價论論]|[签簽]到|提交)?([时時][间間]戳?|日期)|日時|日付|タイムスタンプ|дата|время|datum|fecha",
    # These hold numbers or text that say nothing of how much an item was liked.
    "other": "(timezone|tz|utc)(offset)?(min(utes)?)?|age|gender|sex|zip(code)?|email(address)?|helpfulness|"
    "(row|review|record|session|order|checkin)(id|no|number)|index|unnamed[0-9]+|total|average|"
    "(start|completion)time|序[号號]|年[龄齡]|性[别別]",
    "review": "(review)?text|review|comments?|summary|[评評][论論]",
}
_RECBOLE_NAME = re.compile(r"(.+):(token|float)(_seq)?")

# For each field, the meanings of a column's name that can fill it, the best first.
FIELD_WORDS = {
    "user": ("user", "user name", "source"),
    "item": ("item", "id", "name"),
    "friend": ("friend", "user", "user name"),
    "rating": ("rating", "vote", "value", "weight", "visits"),
    "visits": ("visits", "weight", "value"),
    "weight": ("weight", "value", "rating", "vote", "visits"),
    "tag": ("tag", "tag id"),
    "name": ("name",),
    "time": ("time",),
    "latitude": ("latitude",),
    "longitude": ("longitude",),
}

# Searched in the words of a file's name; the first to match gives the role.
_FILE_WORDS = {
    "": r"\bdistrust|不信任",
    "trust": r"\b(trust|follow)|信任|[关關]注|довери",
    "friends": r"\bfriend|好友|朋友|友達|друзья",
    "ratings": r"\bratings?\b|[评評打]分|評価|оценки",
    "checkins": r"check ?ins?\b|\b(visits|plays|listens|clicks|purchases)\b|[签簽]到|播放",
    "tags": r"\b(tags?\b|tagg|genres?\b|category\b|categories\b|keywords\b)|[标標][签籤]|[类類][型别別]|タグ",
    "links": r"\b(users? users?|links|edges|social|network)\b|社交|[关關][系係]",
    "places": r"^(places?|venues?|pois?|locations?)( data| info)?$|\b(coordinates|coords|coos)\b|"
    "^地[点點]$|[坐座][标標]",
    "items": rf"^({_ITEM})(e?s)?( names| titles| info| data| metadata)?$|^(names|titles)$|"
    f"^({_MORE_ITEMS})(信息|列表|表)?$",
}
_PART_WORDS: dict[Literal["train", "validation", "test"], str] = {
    "train": r"\btrain(ing|set)?\b|[训訓][练練]",
    "validation": r"\b(val|valid|validation|dev|tune)\b|[验驗][证證]",
    "test": r"\btest(ing|set)?\b|[测測][试試]",
}


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words_in(name: str) -> str:
    """A name's words in lower case, with one space between them."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[a-z]+|[^\W\d_a-z]+", _plain(spaced)))


@lru_cache(4096)
def _meaning(name: str, first_words_only: bool) -> str | None:
    word = re.sub(r"[(\[].*|[\W_]", "", _plain(name))
    for table in (_COLUMN_WORDS,) if first_words_only else (_COLUMN_WORDS, _FURTHER_COLUMN_WORDS):
        for meaning, words in table.items():
            if re.fullmatch(words, word):
                return meaning
    return None


def column_meaning(name: str, format_1: bool = False) -> str | None:
    """What a column's name says, whatever its letter case, punctuation, bracketed unit or RecBole type."""
    name = name[:80]
    if not format_1 and (typed := _RECBOLE_NAME.fullmatch(name)):
        name = "category" if typed[1] == "class" else typed[1]
    return _meaning(name, format_1)


def hinted_meanings(name: str) -> set[str | None]:
    """What the single words of a longer name say. This only orders the answers to a question."""
    return set(map(column_meaning, _words_in(name[:80]).split()))


def named_role(name: str) -> str | None:
    """The role that a file's or sheet's name suggests; "" if it rules out every role."""
    words = _words_in(name)
    return next((role for role, pattern in _FILE_WORDS.items() if re.search(pattern, words)), None)


def named_part(name: str) -> Literal["train", "validation", "test"] | None:
    """The part of a split that a file's or sheet's name suggests."""
    found = [part for part, pattern in _PART_WORDS.items() if re.search(pattern, _words_in(name))]
    return found[0] if len(found) == 1 else None


def names_pairs(name: str) -> bool:
    """Whether a file is named for users and items, as user_business is."""
    return bool(re.fullmatch(rf"({_USER})s?[\W_]*({_ITEM})(e?s)?|interactions|reviews", _plain(name)))
