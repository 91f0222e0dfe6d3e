"""Score one model on held-out data."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Splitter, splitter
from socialrec_core.display import progress
from socialrec_core.errors import DivergenceError
from socialrec_core.evaluation.runs import Recipe, Run, Runner
from socialrec_core.models.method import Method

FOLDS = 5


def evaluate(
    model: str | Method,
    data: Dataset,
    folds: int | None = None,
    seed: int = 0,
    preset: str = "recommended",
    protocols: Iterable[str] | None = None,
    *,
    split: str | Splitter | None = None,
    ks: Iterable[int] | None = None,
    cold: int | None = None,
    **values: Any,
) -> pd.DataFrame:
    """Train a model on one part of the data, and score it on a part that it has not seen.

    Parameters
    ----------
    model
        A name such as ``"imf"``, or a `Method` of your own.
    data
        What `load` returns.
    folds
        How many folds a random split has: 5 by default, and 1 is a single 80/20 split. The other
        splits have one test part each.
    seed
        Decides the random split and the model's random start.
    preset, **values
        The model's parameters, as in `fit`.
    protocols
        How to score it, from "error", "order", "top-n", "friends" and "communities". By default,
        the ways that suit the model.
    split
        "random", "time" (the latest 20%), "last" (each user's last interaction) or "given" (the
        test part that came with the data). The default is "given" where there is one, and otherwise
        "random". A value from `data.splits`, such as ``ByTime(train_share=0.9)``, is used as it is.
    ks
        The list lengths to score, such as ``[10, 20]``.
    cold
        Also score groups apart, counting users and items with at most this many interactions as cold.

    Returns
    -------
    A DataFrame with a row for each fold and a column for each metric. If training diverges, it
    raises `DivergenceError` instead.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> scores = sr.evaluate("popular", sr.load("films"), folds=2, ks=[20])
    >>> len(scores["recall@20"])
    2
    """
    if isinstance(split, Splitter):
        holdouts = [split] if folds is None else split.folds(folds)
    else:
        holdouts = splitter(data, split, seed=seed).folds(FOLDS if folds is None else folds)
    recipe = Recipe.of(data, model, preset, values, seed, holdouts[0], protocols, ks, cold)
    with progress("Scoring") as report:
        return scores_by_fold(_runs(data, recipe, holdouts, report))


def _runs(
    data: Dataset, recipe: Recipe, holdouts: Sequence[Splitter], report: Callable[[float, str], None]
) -> Iterator[Run]:
    for fold, holdout in enumerate(holdouts):
        runner, text = (
            Runner(data, recipe.on(holdout)),
            f"{recipe.method.title}, fold {fold + 1} of {len(holdouts)}",
        )
        for _ in runner:
            report((fold + runner.share) / len(holdouts), text)
        yield runner.finish()


def scores_by_fold(runs: Iterable[Run]) -> pd.DataFrame:
    """A row for each run. A mean over only the folds that did not diverge would mislead, so that raises."""
    rows = []
    for run in runs:
        if run.problem:
            raise DivergenceError(run.problem)
        rows.append(run.scores)
    return pd.DataFrame(rows).rename_axis("fold")
