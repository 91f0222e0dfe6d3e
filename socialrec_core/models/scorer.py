"""The shortest way to a model of your own: one function from training data to scores."""

import inspect
from annotationlib import Format
from collections.abc import Callable, Iterator
from dataclasses import Field, make_dataclass
from functools import partial, wraps
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.sparse import column_sizes
from socialrec_core.models.guard import blamed_on, checked_scores, own_copy, place_of
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, integer, number, switch
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.rows import pairs_from_rows
from socialrec_core.models.scoring import Model


class ScoredModel(Model):
    """Scores that came from a user's function. A stranger gets the mean rating, or the most popular items."""

    keeps_dataset = False

    def __init__(self, data: Dataset, scores: Any, predicts_ratings: bool) -> None:
        """`scores` is a vector over the items, a users × items matrix, or a function that gives its rows."""
        super().__init__(data)
        self.scores, self.predicts_ratings = scores, predicts_ratings
        self.unknown = float(data.grades.data.mean()) if predicts_ratings else 0.0
        if isinstance(scores, np.ndarray) and scores.ndim == 1:
            self.usual = scores
        else:
            self.usual = (
                np.full(len(data.items), self.unknown) if predicts_ratings else column_sizes(data.liked)
            )

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        rows, known = np.tile(self.usual.astype(float), (len(users), 1)), users != UNSEEN
        if callable(self.scores):
            if known.any():
                with blamed_on(place_of(self.scores)):
                    asked = _dense(self.scores(users[known]))
                    rows[known] = checked_scores(asked, (int(known.sum()), rows.shape[1]))
        elif self.scores.ndim == 2:
            rows[known] = _dense(self.scores[users[known]])
        return rows

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        scores = pairs_from_rows(self.item_rows, users, items, len(self.usual))
        return {"the model's score": np.where(items == UNSEEN, self.unknown, scores)}


def _dense(scores: Any) -> Any:
    return scores.toarray() if issparse(scores) else scores


def _positions(labels: pd.Index, ids: Ids, side: str) -> np.ndarray:
    positions = ids.positions(labels)
    if (positions == UNSEEN).any():
        raise ValueError(
            f"the scores are labelled by {side} ids, but {labels[positions == UNSEEN][0]!r} is none"
        )
    return positions


def _by_position(scores: pd.Series | pd.DataFrame, data: Dataset, predicts_ratings: bool) -> np.ndarray:
    """Scores labelled by ids, in the dataset's order. A missing one is the mean rating, or ranks last."""
    missing = data.grades.data.mean() if predicts_ratings else np.nanmin(scores.to_numpy(float)) - 1
    if isinstance(scores, pd.Series):
        table, cells = np.full(len(data.items), missing), (_positions(scores.index, data.items, "item"),)
    else:
        table = np.full(data.matrix.shape, missing)
        cells = np.ix_(
            _positions(scores.index, data.users, "user"), _positions(scores.columns, data.items, "item")
        )
    table[cells] = scores.to_numpy(float, na_value=missing)
    return table


def _model_of(scores: Any, data: Dataset, predicts_ratings: bool) -> Model:
    if scores is None:
        raise TypeError("the function returns nothing, but it must return the scores")
    if isinstance(scores, tuple):
        size = np.shape(scores[0])[-1]
        users, items = (
            np.pad(checked_scores(factors, (count, size)), ((0, 0), (0, 1)))
            for factors, count in zip(scores, data.matrix.shape, strict=True)
        )
        return FactorModel(data, users, items, predicts_ratings=predicts_ratings)
    if isinstance(scores, pd.Series | pd.DataFrame):
        scores = _by_position(scores, data, predicts_ratings)
    elif issparse(scores):
        scores = csr_array(scores)
        if scores.shape != data.matrix.shape:
            raise ValueError(f"the scores have shape {scores.shape}, but {data.matrix.shape} is needed")
        checked_scores(scores.data, scores.data.shape)
    elif not callable(scores):
        scores = checked_scores(scores, data.matrix.shape[-1:] if np.ndim(scores) == 1 else data.matrix.shape)
    return ScoredModel(data, scores, predicts_ratings)


def _declared(name: str, default: Any) -> Any:
    """The parameter for an argument with this default; None if it can have no control."""
    texts = name.replace("_", " "), f"The argument {name} of the model's function."
    if isinstance(default, Field):
        return default
    if isinstance(default, bool):
        return switch(default, *texts, main=True)
    if isinstance(default, int) and default >= 0:
        return integer(default, *texts, min(default, 1), 10 * max(default, 1), log=default > 10, main=True)
    if not isinstance(default, int | float):
        return None
    if default > 0:
        return number(default, *texts, 0, 100 * default, log=True, main=True)
    return number(default, *texts, 10 * default, -10 * default or 1, main=True)


def scorer(function: Callable[..., Any] | None = None, /, **details: Any) -> Any:
    """Make a model from a function that takes the training data and returns scores. Use it as a decorator.

    The function's first argument is a `Dataset`, whose ``matrix`` is a sparse users × items matrix. Each
    later argument with a number or a bool as its default becomes a slider or a switch. An argument named
    ``rng`` gets a seeded NumPy generator. The function returns one of these, where higher is better:

    - a vector with a score for each item, which every user shares;
    - a users × items matrix, dense or sparse;
    - a pair ``(user_factors, item_factors)``, whose dot products are the scores;
    - a function from an array of users' positions to their rows of that matrix;
    - a Series by item id, or a DataFrame of user ids by item ids.

    Parameters
    ----------
    **details
        Any field of `Method`, such as ``name``, ``title`` or ``needs=("links",)``. Give ``task="ratings"``
        if the scores are predicted ratings. The name is by default the function's, with hyphens.

    Returns
    -------
    Method
        It works wherever a model's name does. `register` makes its own name work too.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> @sr.scorer(needs=("links",))
    ... def friends_choice(data, own_weight=0.1):
    ...     return data.friends @ data.liked + own_weight * data.liked
    >>> len(sr.fit(friends_choice, sr.load("classroom"), own_weight=0.5).recommend("Bear", n=2))
    2
    """
    if function is None:
        return partial(scorer, **details)
    # An annotation may name a type that is imported only for type checkers.
    signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    arguments = list(signature.parameters.values())[1:]
    declared = {each.name: _declared(each.name, each.default) for each in arguments}
    fields = [(name, Any, each) for name, each in declared.items() if each]
    name = details.get("name") or function.__name__.strip("<>_").replace("_", "-")
    usual: dict[str, Any] = {
        "name": name,
        "title": name[0].upper() + name[1:].replace("-", " "),
        "task": "top-n",
        "summary": " ".join((inspect.getdoc(function) or "A model of your own.").split("\n\n")[0].split()),
        "objective": r"\text{The scores come from a function of your own.}",
        "source": "A plug-in",
        "provenance": "ours",
        "params": make_dataclass("ScorerParams", fields, bases=(Params,), frozen=True),
    }

    # `wraps` lets an error in the returned scores point at the user's function.
    @wraps(function, assigned=())
    def steps(data: Dataset, params: Params, rng: np.random.Generator) -> Iterator[Step]:
        scores = function(own_copy(data), **vars(params), **({"rng": rng} if "rng" in declared else {}))
        yield Step(0, {}, _model_of(scores, data, details.get("task") == "ratings"), converged=True)

    return Method(**usual | details, steps=steps)
