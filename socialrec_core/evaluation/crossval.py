"""Cross-validation."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import fold_holdouts, split
from socialrec_core.evaluation.protocols import Scores, checked_protocols, score
from socialrec_core.models.method import method
from socialrec_core.models.training import fit


def fold_scores(
    name: str,
    data: Dataset,
    folds: int = 5,
    seed: int = 0,
    preset: str = "recommended",
    protocols: Iterable[str] | None = None,
    **values: Any,
) -> Iterator[Scores]:
    """The rows of `evaluate`, one at a time."""
    chosen = checked_protocols(method(name), data, protocols)
    for holdout in fold_holdouts(folds, seed, hide_links="friends" in chosen):
        parts = split(data, holdout)
        yield score(fit(name, parts.train, preset, seed, **values), parts, chosen)


def evaluate(
    name: str,
    data: Dataset,
    folds: int = 5,
    seed: int = 0,
    preset: str = "recommended",
    protocols: Iterable[str] | None = None,
    **values: Any,
) -> pd.DataFrame:
    """A row for each fold and a column for each metric. A fold's model sees its training part alone."""
    return pd.DataFrame(fold_scores(name, data, folds, seed, preset, protocols, **values)).rename_axis("fold")
