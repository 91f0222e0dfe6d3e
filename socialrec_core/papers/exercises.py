"""Predict, then check: will a number rise or fall between two states of the dashboard?

No answer is written down. Each is read from the same slide, or the same run, that its link opens.
"""

from dataclasses import dataclass
from functools import cache

from socialrec_core.data.samples import sample
from socialrec_core.data.spec import Value
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.papers.slide import Cell, Lesson

DIRECTIONS = ("It rises", "It stays the same", "It falls")


@dataclass(frozen=True)
class OnSlide:
    """A number in one of a lesson's tables."""

    lesson: Lesson
    preset: str
    step: int
    table: str
    cell: Cell
    dial: float | None = None

    page = "papers"

    @property
    def query(self) -> dict[str, Value]:
        model = self.lesson.model
        dial = {} if self.dial is None else {f"{self.preset}_{self.lesson.dial}": self.dial}
        return {"paper": model, "form": self.preset, f"step_{model}": self.step, **dial, "table": self.table}

    def shown(self) -> str:
        return self.lesson.slides(self.preset, self.dial)[self.step].tables[self.table][self.cell].text


@dataclass(frozen=True)
class OnTrainPage:
    """The final validation score of a run on a sample."""

    dataset: str
    model: str
    preset: str
    metric: str
    values: tuple[tuple[str, Value], ...] = ()

    page = "train"

    @property
    def query(self) -> dict[str, Value]:
        return {"dataset": self.dataset, "model": self.model, "preset": self.preset, **dict(self.values)}

    def shown(self) -> str:
        return f"{_scores(self)[self.metric]:.4f}"


@cache
def _scores(state: OnTrainPage) -> dict[str, float]:
    data = sample(state.dataset)
    return finish(data, Recipe.of(data, state.model, state.preset, dict(state.values))).scores


@dataclass(frozen=True)
class Answer:
    direction: str
    """One of `DIRECTIONS`."""
    before: str
    after: str


@dataclass(frozen=True)
class Exercise:
    question: str
    before: OnSlide | OnTrainPage
    after: OnSlide | OnTrainPage
    why: str

    def answer(self) -> Answer:
        shown = self.before.shown(), self.after.shown()
        before, after = (float(text.replace("−", "-")) for text in shown)
        return Answer(DIRECTIONS[1 + (after < before) - (after > before)], *shown)
