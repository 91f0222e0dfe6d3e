"""What a model's file declares, and the registry that finds those files."""

import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple

import numpy as np

from socialrec_core import models
from socialrec_core.data.dataset import PART_NAMES, Dataset, Part
from socialrec_core.data.spec import unknown
from socialrec_core.errors import ParameterError
from socialrec_core.models.guard import blamed_on, place_of
from socialrec_core.models.params import PRESETS, Params
from socialrec_core.models.scoring import Model

Task = Literal["ratings", "ranking", "top-n"]
TASKS: tuple[Task, ...] = ("ratings", "ranking", "top-n")
# `fit` and `evaluate` take a model's parameters as keywords, beside these of their own.
_RESERVED = ("name", "model", "data", "preset", "seed", "folds", "split", "protocols", "ks", "cold")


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


class Source(NamedTuple):
    """A plug-in file, as it was when it was run."""

    path: str
    code: bytes


@dataclass(frozen=True)
class Method[P: Params]:
    """A kind of model: how it is described, its parameters, and how it trains.

    It appears on every page once it is registered, or if a module in this package holds it as ``METHOD``.
    """

    name: str
    """As commands and addresses write it: letters, digits, hyphens and underscores."""
    title: str
    task: Task
    """What it is made for: predicting ratings, ordering a user's rated items, or top-N lists."""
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
    """Trains on the data, and yields a `Step` for each iteration from 0."""
    needs: tuple[Part, ...] = ()
    reads_values: bool = True
    """False for a ranker that learns only what was chosen, whose first protocol is then top-N."""
    suggests_friends: bool = False
    """Friend suggestions are among its aims, so they are scored."""
    finds_communities: bool = False
    """Its memberships are meant to fit the friend network, so their modularity is scored."""
    source_file: Source | None = field(default=None, init=False, repr=False, compare=False)
    """Set when a plug-in file is run."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]+", self.name):
            raise ParameterError(f"A model's name holds letters, digits, - and _, unlike {self.name!r}.")
        if self.task not in TASKS:
            raise unknown("task", self.task, TASKS)
        object.__setattr__(self, "needs", (self.needs,) if isinstance(self.needs, str) else tuple(self.needs))
        for part in self.needs:
            if part not in PART_NAMES:
                raise unknown("part of the data", part, PART_NAMES)
        if not (isinstance(self.params, type) and issubclass(self.params, Params)):
            raise ParameterError(f"params must be a subclass of Params, not {self.params!r}.")
        for name in self.params.specs().keys() & _RESERVED:
            raise ParameterError(f"The name {name!r} is one of socialrec's own. Rename that parameter.")
        # A default outside its own range fails here, at the line that declares the model.
        for preset in PRESETS:
            self.params.of(preset)

    @property
    def built_in(self) -> bool:
        return _built_in().get(self.name) is self

    @property
    def file(self) -> str:
        """The path of the plug-in file that defines it; empty for any other model."""
        return self.source_file.path if self.source_file else ""

    def formula(self, params: P) -> str:
        if isinstance(self.objective, str):
            return self.objective
        with blamed_on(place_of(self.objective)):
            return self.objective(params)

    def lacks(self, data: Dataset) -> str:
        """Why this model cannot train on `data`; empty if it can."""
        missing = [PART_NAMES[part] for part in self.needs if not data.has(part)]
        return f"{self.title} needs {' and '.join(missing)}, and this dataset has none." if missing else ""

    def lacks_after_split(self, data: Dataset, train: Dataset) -> str:
        """Why this model cannot train on the part `train`, if a split took all of something that it needs."""
        gone = " and ".join(PART_NAMES[part] for part in self.needs if data.has(part) and not train.has(part))
        advice = "Choose another split or, if their times are not when they were made, load them without."
        return f"{self.title} needs {gone}, and this split leaves none for training. {advice}" if gone else ""


ModelName = str | Method
"""A model's name, or the model itself."""

_registered: dict[str, Method] = {}


@cache
def _built_in() -> dict[str, Method]:
    modules = (
        import_module(each.name) for each in pkgutil.walk_packages(models.__path__, f"{models.__name__}.")
    )
    found = [module.METHOD for module in modules if hasattr(module, "METHOD")]
    found.sort(key=lambda each: (TASKS.index(each.task), len(each.params.specs()), each.name))
    return {each.name: each for each in found}


def methods() -> dict[str, Method]:
    """Every model by name: the built-in ones grouped by task, the simplest first, then the user's own."""
    return _built_in() | _registered


def method(name: ModelName) -> Method:
    if isinstance(name, Method):
        return name
    if not isinstance(name, str):
        raise ParameterError(
            f"A model is given by its name or as a Method, not as {type(name).__name__}. "
            "sr.scorer makes a Method from a function."
        )
    if name not in methods():
        raise unknown("model", name, methods())
    return methods()[name]


def add_method(added: Method) -> None:
    """Register a user's model, in place of any earlier one of theirs with that name."""
    if added.built_in:
        return
    if added.name in _built_in():
        raise ParameterError(f"The name {added.name!r} is taken by a built-in model. Choose another.")
    if any(each.title == added.title and each.name != added.name for each in methods().values()):
        # Tables and legends tell models apart by their titles.
        source, added = added.source_file, replace(added, title=f"{added.title} ({added.name})")
        object.__setattr__(added, "source_file", source)
    _registered[added.name] = added
