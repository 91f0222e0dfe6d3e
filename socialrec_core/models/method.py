"""What a model's file declares, and the registry that finds those files."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Generic, Literal, TypeVar

import numpy as np

from socialrec_core import models
from socialrec_core.data.dataset import PART_NAMES, Dataset, Part
from socialrec_core.models.params import Params, unknown
from socialrec_core.models.scoring import Model

P = TypeVar("P", bound=Params)
Task = Literal["ratings", "ranking", "top-n"]
TASKS: tuple[Task, ...] = ("ratings", "ranking", "top-n")


@dataclass(frozen=True, eq=False)
class Step:
    """One moment of training. Iteration 0 is the start, and `model` does not change afterwards."""

    iteration: int
    terms: dict[str, float]
    """The loss, term by term."""
    model: Model
    converged: bool = False
    """True on the last step, unless the iteration limit ended the run."""
    notice: str = ""
    """Something the user should know, such as that the factors have collapsed."""

    @property
    def loss(self) -> float:
        return sum(self.terms.values())


@dataclass(frozen=True)
class Method(Generic[P]):
    """A kind of model. A module in this package that holds one as ``METHOD`` appears on every page."""

    name: str
    title: str
    task: Task
    summary: str
    """One or two plain sentences for a newcomer."""
    objective: str | Callable[[P], str]
    """LaTeX; a function of the parameters where switches change the formula."""
    source: str
    """Authors and year."""
    provenance: Literal["printed", "reconstructed", "ours"]
    """Whether the formula is in its source, pieced together from the prose, or this project's own."""
    params: type[P]
    steps: Callable[[Dataset, P, np.random.Generator], Iterator[Step]]
    needs: tuple[Part, ...] = ()
    reads_values: bool = True
    """False for a ranker that learns only what was chosen, whose first protocol is then top-N."""
    suggests_friends: bool = False
    """Friend suggestions are among its aims, so they are scored."""
    finds_communities: bool = False
    """Its memberships are meant to fit the friend network, so their modularity is scored."""

    @property
    def built_in(self) -> bool:
        return methods().get(self.name) is self

    def formula(self, params: P) -> str:
        return self.objective if isinstance(self.objective, str) else self.objective(params)

    def lacks(self, data: Dataset) -> str:
        """Why this model cannot train on `data`; empty if it can."""
        missing = [PART_NAMES[part] for part in self.needs if not data.has(part)]
        return f"{self.title} needs {' and '.join(missing)}, and this dataset has none." if missing else ""


@cache
def methods() -> dict[str, Method]:
    """Every model by name, grouped by task, the simplest of each first."""
    modules = (
        import_module(each.name) for each in pkgutil.walk_packages(models.__path__, f"{models.__name__}.")
    )
    found = [module.METHOD for module in modules if hasattr(module, "METHOD")]
    found.sort(key=lambda each: (TASKS.index(each.task), len(each.params.specs()), each.name))
    return {each.name: each for each in found}


def method(name: str | Method) -> Method:
    if isinstance(name, Method):
        return name
    if name not in methods():
        raise unknown("model", name, methods())
    return methods()[name]
