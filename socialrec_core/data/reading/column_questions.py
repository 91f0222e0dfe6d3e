"""What is asked when a table's columns do not say enough. Guesses here only put the answers in order."""

from dataclasses import replace

from socialrec_core.data.reading import layouts
from socialrec_core.data.reading.columns import (
    by_position,
    could_be_values,
    is_numeric,
    is_time,
    numbers_of,
    reference,
    unnamed,
)
from socialrec_core.data.reading.mapping import Entry
from socialrec_core.data.reading.outline import Outline
from socialrec_core.data.reading.questions import Answer, Question, answer
from socialrec_core.data.reading.times import may_be_times
from socialrec_core.data.reading.vocabulary import (
    FIELD_WORDS,
    INTERACTIONS,
    LINKS,
    NUMERIC_FIELDS,
    ROLES,
    hinted_meanings,
)
from socialrec_core.errors import DataError

_AMOUNTS = {"checkins": "visits"} | dict.fromkeys(LINKS, "weight")
_NOUNS = {"visits": "count"}
_LISTED_COLUMNS = 12


def check_columns(
    shape: Outline, entry: Entry, columns: dict[str, int], rivals: dict[str, list[int]], table: str
) -> None:
    """Raise a `Question` unless the columns are certain, or a `DataError` if none could do."""
    assert entry.role
    if entry.layout == "grid":
        if {"user", "item"} <= set(columns) or not layouts.grid_columns(shape, columns):
            raise DataError(
                f"{table} is no grid. A grid has a header, one column of users or of items, "
                "and numbers in the others."
            )
        return
    if entry.layout == "lists":
        return
    if "item" in rivals and "user" not in columns and entry.role in INTERACTIONS:
        # Of Name and Title, one is the user and the other the item.
        columns = {field: column for field, column in columns.items() if field not in ("item", "name")}
        rivals = {}
    for field, fitting in rivals.items():
        raise Question(
            f"{table}: {' and '.join(repr(shape.header[c]) for c in fitting)} could each be the "
            f"{_NOUNS.get(field, field)}. Which is it?",
            *(
                _taking(shape, entry, {field: c})
                for c in sorted(fitting, key=lambda c: _unlike(shape, c, field))
            ),
        )
    if missing := [field for field in ROLES[entry.role].required if field not in columns]:
        raise _about_missing(shape, entry, columns, missing, table)
    exclusive = [column for field, column in columns.items() if field != "name"]
    if len(set(exclusive)) < len(exclusive):
        twice = max(exclusive, key=exclusive.count)
        raise DataError(f"{table}: {shape.label(twice)} is chosen twice. Choose a column for each field.")
    if (amount := _AMOUNTS.get(entry.role)) and amount not in entry.columns:
        _check_amount(shape, entry, columns, amount, table)


def _called(shape: Outline, column: int) -> str:
    return repr(name) if isinstance(name := reference(shape, column), str) else f"column {name}"


def _taking(shape: Outline, entry: Entry, chosen: dict[str, int]) -> Answer:
    said = [f"{_called(shape, column)} is the {_NOUNS.get(field, field)}" for field, column in chosen.items()]
    statement = " and ".join(filter(None, [", ".join(said[:-1]), said[-1]]))
    return answer(statement, entry.choosing(**{field: reference(shape, c) for field, c in chosen.items()}))


def _unlike(shape: Outline, column: int, field: str) -> tuple[bool, ...]:
    """Sorts the columns that could fill a field, the likeliest first."""
    hinted = bool(hinted_meanings(shape.label(column)) & set(FIELD_WORDS[field][:2]))
    if field != "rating":
        return (not hinted,)
    # The upper quartile, because a typo or a mark for "not rated" may lie above it.
    sizes = sorted(map(abs, numbers_of(shape, column))) or [0]
    top = sizes[3 * (len(sizes) - 1) // 4]
    # Without a header the item is usually second. A column that follows from it is a genre or the like.
    pairs = {(row[1], row[column]) for row in shape.sample}
    of_item = not shape.header and len(pairs) == len({item for item, _ in pairs}) < len(shape.sample)
    counter = len(sizes) > 2 and shape.values(column) == [f"{sizes[0] + n:g}" for n in range(len(sizes))]
    return top > 100, top > 10, not hinted, of_item or counter, top > 5, len(set(shape.values(column))) < 2


def _likely(shape: Outline, role: str, missing: list[str], free: list[int]) -> dict[str, int]:
    """A column for as many missing fields as can have one: by hints in the names, else in order."""
    chosen: dict[str, int] = {}
    if role == "tags" and len(missing) == 2 and len(free) == 3:
        return dict(zip(("user", "item", "tag"), free, strict=True))
    for hinted_only in (True, False):
        for field in (field for field in missing if field not in chosen):
            left = [c for c in free if c not in chosen.values()]
            left = [c for c in left if is_numeric(shape, c)] if field in NUMERIC_FIELDS else left
            best = min(left, key=lambda column: _unlike(shape, column, field), default=None)
            if best is not None and not (hinted_only and any(_unlike(shape, best, field)[:3])):
                chosen[field] = best
    return {field: chosen[field] for field in missing if field in chosen}


def _about_missing(
    shape: Outline, entry: Entry, columns: dict[str, int], missing: list[str], table: str
) -> DataError:
    assert entry.role
    role, taken = entry.role, set(columns.values())
    free = [column for column in unnamed(shape) if column not in taken]
    # A column called Name or ID may hold the users.
    vague = [c for c, meaning in enumerate(shape.meanings) if meaning in ("name", "id") and c not in taken]
    likely = _likely(shape, role, missing, sorted(free + vague))
    if amount := _AMOUNTS.get(role):
        spare = [c for c in free if c not in likely.values() and could_be_values(shape, c)]
        if amount not in columns and amount not in entry.columns:
            likely |= {amount: spare[0]} if len(spare) == 1 else {}
            entry = entry.choosing(**{amount: None})
    answers = _layout_answers(shape, entry) if role in INTERACTIONS else []
    # Empty cells are at home in a grid, and would be refused in any other reading.
    if answers and any(len(shape.values(column)) < len(shape.sample) for column in likely.values()):
        likely = {}
    if set(missing) <= set(likely):
        answers += _column_answers(shape, entry, likely, free)
    if role == "ratings" and "rating" in missing and set(missing) - {"rating"} <= set(likely):
        answers += _count_answers(shape, entry, likely)
    if role not in INTERACTIONS and shape.width >= len(ROLES[role].required):
        answers.append(answer("the table is not needed", entry.holding(None)))
    if not answers:
        return DataError(
            f"{table} has too few columns ({', '.join(shape.header) or shape.width}): it needs "
            f"{', '.join(ROLES[role].required)}, separated by commas, semicolons, tabs, spaces or ::."
        )
    names = ", ".join(shape.header[:_LISTED_COLUMNS])
    cause = (
        f"none of its columns ({names}) is named as the {' or the '.join(missing)}"
        if shape.header
        else f"it has {shape.width} columns and no header, so they cannot be told apart"
    )
    former = _formerly(shape, entry, missing, free)
    return Question(f"{table}: {cause}. Which is which?", *answers, former=former)


def _column_answers(shape: Outline, entry: Entry, likely: dict[str, int], free: list[int]) -> list[Answer]:
    choices = [likely]
    ids = [field for field in likely if field in ("user", "item", "friend")]
    if len(ids) == 2 and entry.role != "tags":
        choices.append(likely | {ids[0]: likely[ids[1]], ids[1]: likely[ids[0]]})
    field = "rating" if "rating" in likely else next(iter(likely))
    others = [
        c for c in free if c not in likely.values() and (field != "rating" or could_be_values(shape, c))
    ]
    choices += [likely | {field: column} for column in others[:3]]
    return [_taking(shape, entry, choice) for choice in choices]


def _count_answers(shape: Outline, entry: Entry, likely: dict[str, int]) -> list[Answer]:
    ids = {field: column for field, column in likely.items() if field != "rating"}
    counts = entry.holding("checkins")
    plain = _taking(shape, counts, ids).entries[0] if ids else counts
    answers = [answer("there are no ratings, and each row counts once", plain.choosing(visits=None))]
    if "rating" in likely and min(numbers_of(shape, likely["rating"]), default=-1) >= 0:
        answers.append(_taking(shape, counts, ids | {"visits": likely["rating"]}))
    return answers


def _layout_answers(shape: Outline, entry: Entry) -> list[Answer]:
    if entry.layout or entry.columns.keys() & {"user", "item"}:
        return []
    if (
        shape.width > 3
        and layouts.could_be_lists(shape)
        and not any(is_time(shape, c) for c in range(shape.width))
    ):
        lists = replace(entry.holding("checkins"), layout="lists", columns={})
        return [answer("each line is a user, and then their items", lists)] if len(shape.sample) > 2 else []
    if not layouts.could_be_grid(shape):
        return []
    grid, key = replace(entry.holding("ratings"), layout="grid"), layouts.grid_key(shape)
    column = None if key is None else reference(shape, key)
    answers = [answer("each row is a user and each column an item", grid.choosing(user=column))]
    if key is not None:
        answers.append(answer("each row is an item and each column a user", grid.choosing(item=column)))
    return answers


def _formerly(shape: Outline, entry: Entry, missing: list[str], free: list[int]) -> Answer | None:
    """Format 1 took unknown names by position, or by elimination if it knew some of them."""
    assert entry.role
    if not shape.header:
        return None
    if not any(shape.meanings):
        wanted = [field for field in ROLES[entry.role].fields if entry.columns.get(field) is None]
        chosen = by_position(shape, entry.role, wanted, free)
    elif numeric := set(missing) & set(NUMERIC_FIELDS):
        free = [column for column in free if is_numeric(shape, column)]
        chosen = {numeric.pop(): free[0]} if len(free) == len(missing) == 1 else {}
    else:
        chosen = dict(zip(missing, free, strict=True)) if len(free) == len(missing) else {}
    return _taking(shape, entry, chosen) if set(missing) <= set(chosen) else None


def _check_amount(shape: Outline, entry: Entry, columns: dict[str, int], field: str, table: str) -> None:
    """A date is no count or weight, and a column that may be one is not passed over in silence."""
    noun = _NOUNS.get(field, field)
    equal = answer(f"there is no {noun}, and all rows count alike", entry.choosing(**{field: None}))
    if field in columns:
        if may_be_times(cells := shape.values(columns[field])):
            kept = _taking(shape, entry, {field: columns[field]})
            text = f"{_called(shape, columns[field])} holds values such as {cells[0]}."
            raise Question(
                f"{table}: {text} Are they dates or {noun}s?",
                answer("they are dates", *equal.entries),
                kept,
                former=kept,
            )
        return
    free = [column for column in unnamed(shape) if column not in columns.values()]
    spare = [c for c in free if (is_numeric(shape, c) if field == "weight" else could_be_values(shape, c))]
    # A column that is 1 throughout makes no difference.
    spare = [c for c in spare if not shape.is_whole or set(shape.values(c)) != {"1"}]
    if not spare:
        return
    taken = [_taking(shape, entry, {field: column}) for column in spare[:3]]
    if field == "visits":
        taken.append(_taking(shape, entry.holding("ratings"), {"rating": spare[0]}))
    numbers = numbers_of(shape, spare[0])
    signs = field == "weight" and (min(numbers, default=-1) < 0 or max(numbers) <= 1)
    alone = len(spare) == 1 and (signs if any(shape.meanings) else shape.width == 3)
    fractions = field == "visits" and not all(number.is_integer() for number in numbers)
    unlikely = fractions or may_be_times(shape.values(spare[0]))
    answers = [equal, *taken] if unlikely else [taken[0], equal, *taken[1:]]
    raise Question(
        f"{table}: {_called(shape, spare[0])} holds numbers of no known meaning. Are they {noun}s?",
        *answers,
        former=taken[0] if alone else equal,
    )
