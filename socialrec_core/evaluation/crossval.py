"""Cross-validation."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import fold_holdouts, split
from socialrec_core.evaluation.protocols import checked_protocols, score
from socialrec_core.models.method import method
from socialrec_core.models.training import fit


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
    chosen, rows = checked_protocols(method(name), data, protocols), []
    for holdout in fold_holdouts(folds, seed, hide_links="friends" in chosen):
        parts = split(data, holdout)
        rows.append(score(fit(name, parts.train, preset, seed, **values), parts, chosen))
    return pd.DataFrame(rows).rename_axis("fold")
