"""A tab's uploaded files and the corrections to how they are read. They outlast page changes and reloads."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from socialrec_core.data.reading import limits, roles
from socialrec_core.data.reading.asking import Attempt
from socialrec_core.data.reading.files import File, from_uploads
from socialrec_core.data.reading.mapping import Entry, Mapping, is_mapping, mapping_in
from socialrec_core.data.reading.plan import declaring, part_by_name, plan
from socialrec_core.data.reading.questions import Question
from socialrec_core.data.reading.table_questions import check_plan
from socialrec_core.data.reading.vocabulary import INTERACTIONS
from socialrec_core.errors import DataError


@dataclass
class Uploaded:
    contents: dict[str, bytes] = field(default_factory=dict)
    typed_name: str | None = None
    attempt: Attempt | None = None
    """How the files are read, with the user's corrections. None if they cannot be opened."""
    problem: DataError | None = None
    """The first question or error that stands in the way of loading."""
    choice: int = 0
    """Which answer is selected, if `problem` is a question."""
    corrected: bool = False
    loaded: bool = False
    batches: int = 0
    """How often files were added. Each time the page draws a new, empty upload box."""
    saves: int = 0

    @property
    def name(self) -> str:
        only = next(iter(self.contents)).split(".")[0] if len(self.contents) == 1 else ""
        declared = self.attempt.mapping.name if self.attempt else None
        return (self.typed_name or "").strip() or declared or only or "my data"

    @property
    def is_stuck(self) -> bool:
        return self.problem is not None and not isinstance(self.problem, Question)

    def add(self, contents: dict[str, bytes]) -> None:
        """A file replaces one of its name. New ratings after a load begin another dataset."""
        self.batches += 1
        if self.loaded and _holds_interactions(contents):
            self.clear()
        limits.within_size(0, sum(map(len, (self.contents | contents).values())), "The upload")
        self.contents |= contents
        self._open(keep_corrections=not any(name.lower().endswith(".toml") for name in contents))

    def remove(self, name: str) -> None:
        self.contents.pop(name, None)
        self._open(keep_corrections=not name.lower().endswith(".toml"))
        if not self.contents:
            self.clear()

    def clear(self) -> None:
        vars(self).update(vars(Uploaded(batches=self.batches, saves=self.saves)))

    def undo_corrections(self) -> None:
        self._open(keep_corrections=False)

    def correct(self, changes: Iterable[Entry]) -> None:
        if self.attempt:
            self._follow(self.attempt.files, declaring(self.attempt.mapping, self.attempt.readings, changes))
            self.corrected = True

    def confirm(self) -> None:
        """Take the selected answer, if there is a question."""
        if isinstance(self.problem, Question):
            self.correct(self.problem.answers[self.choice].entries)

    def _open(self, keep_corrections: bool) -> None:
        earlier = self.attempt.mapping if self.attempt and self.corrected and keep_corrections else None
        self.attempt, self.corrected, self.loaded = None, earlier is not None, False
        try:
            files = from_uploads(self.contents.items())
            mapping = mapping_in(files)
        except DataError as error:
            self.problem = error
            return
        if earlier:
            names = {file.name for file in files}
            mapping = replace(earlier, entries=tuple(e for e in earlier.entries if e.file in names))
        self._follow(files, mapping)

    def _follow(self, files: list[File], mapping: Mapping) -> None:
        self.problem, self.choice = None, 0
        try:
            self.attempt = attempt = Attempt(files, mapping)
            attempt.settled(lambda: check_plan(attempt.readings))
        except DataError as error:
            self.problem = error


def _holds_interactions(contents: dict[str, bytes]) -> bool:
    with suppress(DataError):
        files = [file for file in from_uploads(contents.items()) if not is_mapping(file)]
        return any(
            reading.role in INTERACTIONS
            and part_by_name(reading.table) in (None, "train")
            and (reading.reason != roles.NO_REASON or (reading.outline and reading.outline.width > 2))
            for reading in plan(files, Mapping())
        )
    return False
