"""The layout of a file of saved runs, in every format that a release has written."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct
from msgspec.structs import asdict

from socialrec_core.data.liked import Liked
from socialrec_core.evaluation.runs import Ending

FORMAT = 2

_LARGEST = 2**63 - 1

Count = Annotated[int, Meta(ge=0, le=_LARGEST)]
Value = bool | Annotated[int, Meta(ge=-_LARGEST, le=_LARGEST)] | float | str
Numbers = dict[str, float | None]
"""JSON has no NaN, so null stands where there was nothing to score."""


class Version(Struct):
    format: Annotated[int, Meta(ge=1, le=_LARGEST)]


class File(Version):
    runs: list[Raw]


class Point(Struct):
    iteration: Count
    seconds: float
    terms: Numbers
    held: Numbers
    training: Numbers


class _Recipe(Struct):
    model: str
    preset: str
    parameters: dict[str, Value]
    """Every value, not just the changes, so that a later release's defaults cannot alter a saved run."""
    seed: Count
    protocols: Annotated[list[str], Meta(min_length=1)]
    ks: list[Count] | None


class _Run(Struct):
    name: str
    pinned: bool
    time: datetime
    ending: Ending
    notice: str
    scores: Numbers
    sample: Count | None
    curve: Annotated[list[Point], Meta(min_length=1)]


class Split(Struct, omit_defaults=True):
    kind: str
    seed: Count
    part: Literal["validation", "test"]
    hide_links: bool
    draw: Count
    train_share: float | None = None
    fold: Count | None = None


class Dataset(Struct):
    name: str
    identity: str
    fingerprint: str
    source: list[Annotated[str, Meta(pattern=r"^\w")]]
    filters: dict[str, Count]
    liked: Liked


class Recipe(_Recipe):
    split: Split
    cold: Count | None


class Run(_Run):
    dataset: Dataset
    recipe: Recipe
    first_format: Count
    """The format in which the run was first saved."""


class _Holdout1(Struct):
    train_share: float
    fold: Count
    seed: Count
    part: Literal["validation", "test"]
    hide_links: bool


class _Dataset1(Struct):
    name: str
    fingerprint: str


class _Recipe1(_Recipe):
    holdout: _Holdout1


class Run1(_Run):
    dataset: _Dataset1
    recipe: _Recipe1

    def migrated(self) -> Run:
        """Format 1 knew only the random split, and counted every rating as liked."""
        name, identity, recipe = self.dataset.name, self.dataset.fingerprint, asdict(self.recipe)
        split = Split("random", draw=0, **asdict(recipe.pop("holdout")))
        dataset = Dataset(name, identity, identity, [], {}, "any")
        run = asdict(self)
        run.update(dataset=dataset, recipe=Recipe(**recipe, split=split, cold=None))
        return Run(**run, first_format=1)
