"""Training, validation and test parts. A `Splitter` names a split, and `split` makes its parts."""

from dataclasses import fields
from typing import Any

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits.all_data import ALL_DATA
from socialrec_core.data.splits.base import TRAIN_SHARE, VALIDATION_SHARE, Split, Splitter, split
from socialrec_core.data.splits.by_time import ByTime
from socialrec_core.data.splits.given import Given
from socialrec_core.data.splits.holdout import Holdout
from socialrec_core.data.splits.last_out import LastOut
from socialrec_core.errors import DataError, ParameterError

__all__ = [
    "ALL_DATA",
    "SPLITS",
    "TRAIN_SHARE",
    "VALIDATION_SHARE",
    "ByTime",
    "Given",
    "Holdout",
    "LastOut",
    "Split",
    "Splitter",
    "possible_splits",
    "split",
    "splitter",
]

SPLITS: dict[str, type[Splitter]] = {each.kind: each for each in (Given, Holdout, ByTime, LastOut)}
"""By name. A dataset's default is the first that it allows."""


def possible_splits(data: Dataset) -> dict[str, str]:
    """The title of each split that `data` allows, by name, the default first."""
    return {kind: each.title for kind, each in SPLITS.items() if not each().lacks(data)}


def splitter(
    data: Dataset, kind: str | None = None, train_share: float = TRAIN_SHARE, seed: int = 0, **more: Any
) -> Splitter:
    """The split called "random", "time", "last" or "given"; by default "given" if there is one.

    `train_share` counts only for a random or a time split. `more` are its other fields, such as `part`.
    """
    kind = kind or ("given" if "test" in data.given else "random")
    if not isinstance(kind, str) or kind not in SPLITS:
        raise ParameterError(f"There is no split {kind!r}. Choose from: {', '.join(SPLITS)}.")
    if any(field.name == "train_share" for field in fields(SPLITS[kind])):
        more["train_share"] = train_share
    chosen = SPLITS[kind](seed=seed, **more)
    if reason := chosen.lacks(data):
        raise DataError(reason)
    return chosen
