"""Where files could mean two things, the user is asked. Every answer is a change to dataset.toml."""

from typing import NamedTuple

from socialrec_core.data.reading.mapping import Entry
from socialrec_core.errors import DataError


class Answer(NamedTuple):
    statement: str
    """What is so, worded to follow "If"."""
    entries: tuple[Entry, ...]
    """How the tables in question are then read. An entry without a role leaves its table out."""


def answer(statement: str, *entries: Entry) -> Answer:
    return Answer(statement, entries)


class Question(DataError):
    """A doubt that could change the numbers, with its answers, the likeliest first.

    `former` is what format 1 of dataset.toml took for granted here. Files of that format keep that meaning.
    """

    def __init__(self, text: str, *answers: Answer, former: Answer | None = None) -> None:
        super().__init__(text)
        self.answers, self.former = answers, former
