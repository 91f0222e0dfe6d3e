"""What is asked about whole tables: which to use, and whether a first row is a header."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from socialrec_core.data.reading import roles
from socialrec_core.data.reading.mapping import FILE_NAME, Entry
from socialrec_core.data.reading.plan import Reading, part_by_name
from socialrec_core.data.reading.questions import Answer, Question, answer
from socialrec_core.data.reading.vocabulary import INTERACTIONS, LINKS, named_role
from socialrec_core.errors import DataError

# In a shorter table, a pair that is seen only once is no surprise.
_TELLING_ROWS = 20
_LISTED_TABLES = 8


def check_plan(readings: list[Reading]) -> None:
    """Raise the first question or error that the tables' names and first rows give rise to."""
    interactions = [reading for reading in readings if reading.role in INTERACTIONS]
    main = [reading for reading in interactions if not reading.is_held_out]
    homes = dict.fromkeys(str(reading.table.file.home) for reading in main)
    if len(homes) > 1 and "." not in homes:
        raise DataError(
            f"This is more than one dataset: {' and '.join(list(homes)[:_LISTED_TABLES])} each hold "
            "ratings or check-ins. Load one of them at a time."
        )
    _ask_which(main, "ratings or check-ins")
    for part in ("validation", "test"):
        _ask_which([reading for reading in interactions if reading.entry.part == part], f"a {part} part")
    _ask_which([reading for reading in readings if reading.role in LINKS], "links")
    for reading in readings:
        if reading.role and reading.problem:
            raise reading.problem
        if reading.role in INTERACTIONS and reading.outline and not reading.outline.sample:
            raise DataError(f"{reading.table.name} has a header but no rows.")
    if not main:
        raise _about_no_interactions(readings)
    for reading in readings:
        _check_unused(reading, readings, main[0])


def _left_out(reading: Reading) -> Entry:
    return reading.entry.holding(None)


def _ask_which(rivals: list[Reading], noun: str) -> None:
    if len(rivals) < 2:
        return
    answers = [
        answer(f"{one.table.name} is the one", one.entry, *(_left_out(r) for r in rivals if r is not one))
        for one in sorted(rivals, key=lambda reading: (bool(reading.problem), -reading.table.file.size))
    ]
    if len(rivals) == 2 and rivals[0].role in INTERACTIONS and not any(r.entry.part for r in rivals):
        answers = [_as_part(r) for r in rivals if part_by_name(r.table) in ("validation", "test")][
            :1
        ] + answers
    names = " and ".join(reading.table.name for reading in rivals[:_LISTED_TABLES])
    raise Question(f"{names} each hold {noun}, and a dataset has one such table. Which is it?", *answers)


def _as_part(reading: Reading) -> Answer:
    part = part_by_name(reading.table)
    role = (
        reading.role or reading.passed_over or roles.interactions_role(reading.outline, named_ratings=False)
    )
    return answer(f"{reading.table.name} is the {part} part", replace(reading.entry, role=role, part=part))


def _about_no_interactions(readings: list[Reading]) -> DataError:
    if len(readings) == 1 and readings[0].problem:
        return readings[0].problem
    names = ", ".join(reading.table.name for reading in readings[:_LISTED_TABLES])
    if any(reading.is_held_out for reading in readings):
        return DataError(f"There is no training part among {names}. Add a table named train.")
    text = f"No table of ratings or check-ins was found among {names}."
    spare = [
        r for r in readings if not r.role and r.reason != roles.DECLARED and r.outline and r.outline.width > 1
    ]
    answers = [
        answer(f"{r.table.name} holds them", r.entry.holding(roles.interactions_role(r.outline, True)))
        for r in sorted(spare, key=lambda reading: -reading.table.file.size)
    ]
    if answers:
        return Question(f"{text} Which is it?", *answers)
    return DataError(
        f"{text} Add one named ratings or checkins, or say which it is on the Data page or in {FILE_NAME}."
    )


def _check_unused(reading: Reading, readings: list[Reading], main: Reading) -> None:
    """Links, or a held-out part, are left out only on the user's word."""
    name = reading.table.name
    unused = answer(f"{name} is not needed", _left_out(reading))
    if (
        reading.table.file.keyword
        and not reading.role
        and reading.reason != roles.DECLARED
        and not reading.table.sheet
    ):
        raise reading.problem or DataError(
            f"{name} does not have the columns of {reading.table.file.keyword}."
        )
    if reading.passed_over in LINKS:
        used = next((r for r in readings if r.role in LINKS), None)
        if reading.outline is None and (used is None or used.table.file.stem != reading.table.file.stem):
            raise Question(str(reading.problem), unused, former=unused)
        if reading.outline and used:
            instead = answer(
                f"{name} is the one", reading.entry.holding(reading.passed_over), _left_out(used)
            )
            text = f"{used.table.name} and {name} each hold links, and a dataset has one such table."
            raise Question(
                f"{text} Which is it?",
                answer(f"{used.table.name} is the one", *unused.entries),
                instead,
                former=unused,
            )
    undecided = (
        not reading.role and reading.reason != roles.DECLARED and reading.passed_over in (None, *INTERACTIONS)
    )
    held_out = (
        part_by_name(reading.table) in ("validation", "test")
        and reading.outline
        and reading.outline.width > 1
    )
    # Beside an unused training part, the table in use is the whole of which both are parts.
    if undecided and held_out and not any(part_by_name(r.table) == "train" and not r.role for r in readings):
        text = f"Is {name} a held-out part that goes with {main.table.name}?"
        raise Question(text, _as_part(reading), unused, former=unused)


def check_unused_links(readings: list[Reading], users: pd.Index) -> None:
    """Ask about a table without a role whose first two columns both hold known users."""
    if any(reading.role in LINKS for reading in readings):
        return
    for reading in readings:
        shape = reading.outline
        if reading.role or reading.reason != roles.NO_REASON or shape is None or not 2 <= shape.width <= 4:
            continue
        if "item" in shape.meanings or not shape.sample or part_by_name(reading.table):
            continue
        pairs = [
            c
            for c in range(shape.width)
            if np.mean(users.get_indexer([row[c] for row in shape.sample]) >= 0) >= 0.5
        ]
        if len(pairs) >= 2 or named_role(reading.table.file.stem) in LINKS:
            first, second = pairs[:2] if len(pairs) >= 2 else (0, 1)
            entry = reading.entry.choosing(user=first + 1, friend=second + 1)
            unused = answer("it is not needed", _left_out(reading))
            raise Question(
                f"{reading.table.name} is not used, but seems to pair users with users. Does it hold links?",
                answer("it holds friendships, which are mutual", entry.holding("friends")),
                answer("it holds trust, from the first user to the second", entry.holding("trust")),
                unused,
                former=unused,
            )


def check_first_row(reading: Reading, frame: pd.DataFrame, users: pd.Index) -> None:
    """A header of unknown words over ids that are words too shows only against the whole dataset's ids."""
    entry, shape = reading.entry, reading.outline
    if (
        not shape
        or shape.header
        or entry.header is not None
        or entry.layout
        or frame.shape[1] != 2
        or len(frame) < 2
    ):
        return
    first = frame.iloc[0].tolist()
    if not all(isinstance(cell, str) and not re.search(r"\d", cell) for cell in first) or frame[1:].isin(
        first
    ).any(axis=None):
        return
    numbered = entry.choosing(**{field: column + 1 for field, column in reading.columns.items()})
    is_header = answer("it is a header", replace(numbered, header=True))
    if reading.role in LINKS:
        known = frame.apply(lambda ids: users.get_indexer(ids) >= 0).any(axis=1)
        doubtful, noun, former = not known.iloc[0] and known[1:].mean() > 0.5, "link", is_header
    else:
        repeated = frame["user"].duplicated(keep=False) | frame["item"].duplicated(keep=False)
        doubtful, noun, former = len(frame) >= _TELLING_ROWS and repeated[1:].all(), "visit", None
    if doubtful:
        raise Question(
            f"{reading.table.name}, {reading.table.unit} {frame.index[0]}: "
            f"{', '.join(first)} may be a header or a {noun}.",
            is_header,
            answer(f"it is a {noun}", replace(entry, header=False)),
            former=former,
        )
