"""Reading files from start to end, and putting a question to a user who is not on the Data page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.reading.assemble import Progress, assemble, quiet
from socialrec_core.data.reading.files import File
from socialrec_core.data.reading.mapping import FILE_NAME, Mapping, mapping_in, section_of, write_mapping
from socialrec_core.data.reading.plan import Reading, declaring, plan
from socialrec_core.data.reading.questions import Question
from socialrec_core.errors import DataError

Fix = Callable[[Mapping, bool], str]
"""Words what the user does to apply a mapping. It is told whether this is the first answer."""

# Each answer is printed whole so that it can be copied, and more would bury the question.
_PRINTED_ANSWERS = 3


def as_file(mapping: Mapping, first: bool, path: str = f"{FILE_NAME} beside the data") -> str:
    return f"save this {f'as {path}' if first else 'instead'}:\n\n{write_mapping(mapping)}"


def as_argument(mapping: Mapping, first: bool) -> str:
    settings: dict[str, Any] = {"ignore": list(mapping.ignore)} if mapping.ignore else {}
    for role in dict.fromkeys(str(entry.role) for entry in mapping.entries):
        sections = [section_of(entry) for entry in mapping.entries if entry.role == role]
        settings[role] = sections if len(sections) > 1 else sections[0]
    return f"{'pass this to sr.load' if first else 'pass this instead'}:\n\nsettings={settings!r}\n"


def file_at(path: object) -> Fix:
    return partial(as_file, path=str(path))


class Attempt:
    """One try at reading some files. It answers for a dataset.toml of format 1, as that format would have."""

    def __init__(self, files: list[File], mapping: Mapping) -> None:
        self.files, self.mapping = files, mapping
        self.readings: list[Reading] = plan(files, mapping)
        self._assumed: list[str] = []

    def settled(self, step: Callable[[], Any]) -> Any:
        """The result of `step`, which is repeated after each question that format 1 has an answer to."""
        while True:
            try:
                return step()
            except Question as question:
                if self.mapping.version > 1 or question.former is None:
                    raise
                mapping = declaring(self.mapping, self.readings, question.former.entries)
                if mapping == self.mapping:
                    raise
                self._assumed.append(
                    f"{question} {FILE_NAME} is of version 1, which means that {question.former.statement}."
                )
                self.mapping, self.readings = mapping, plan(self.files, mapping)

    def load(self, name: str, progress: Progress = quiet) -> Dataset:
        data = self.settled(lambda: assemble(self.readings, self.mapping, name, progress))
        return replace(data, notes=(*self._assumed, *data.notes))


def read_files(
    files: list[File],
    name: str,
    progress: Progress = quiet,
    mapping: Mapping | None = None,
    fix: Fix = as_file,
) -> Dataset:
    """The dataset in these files. A question becomes a `DataError` whose answers can be copied."""
    attempt = Attempt(files, mapping or mapping_in(files))
    try:
        return attempt.load(name, progress)
    except Question as question:
        lines = [f"{question}\n"]
        for number, answer in enumerate(question.answers[:_PRINTED_ANSWERS]):
            answered = declaring(attempt.mapping, attempt.readings, answer.entries)
            lines.append(f"If {answer.statement}, {fix(answered, number == 0)}")
        raise DataError("\n".join(lines).rstrip()) from None
