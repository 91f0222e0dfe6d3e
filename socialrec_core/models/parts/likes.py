"""How list models treat dislikes: they aim at liked items, and put last what nobody liked."""

from dataclasses import replace

import numpy as np

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes
from socialrec_core.errors import DataError

SUNK = -100.0
"""A score far below any that a factor model of lists gives."""
_TIE_BREAK = 1e-6


def require_likes(data: Dataset) -> None:
    if not data.liked.nnz:
        raise DataError(
            "No training rating counts as liked, so a list model has nothing to aim at. "
            "Lower the liked setting, or set it to any."
        )


def likes_of(data: Dataset) -> Dataset:
    """The dataset without its dislikes, to train on. The model still needs `data`, to leave them out."""
    require_likes(data)
    return data if data.liked.nnz == data.matrix.nnz else _without_dislikes(data)


@cached
def _without_dislikes(data: Dataset) -> Dataset:
    return replace(data, matrix=data.liked, times=None, lowest_liked=-np.inf)


@cached
def hated_items(data: Dataset) -> np.ndarray:
    """A mask of the items that someone rated and nobody liked."""
    return (column_sizes(data.matrix) > 0) & (column_sizes(data.liked) == 0)


@cached
def list_prior(data: Dataset) -> np.ndarray:
    """What a list model adds to each item's score: `SUNK` if it is hated, and else a trace of popularity.

    The trace only breaks ties, so that someone of whom nothing is known gets the most liked items.
    """
    audience = column_sizes(data.liked)
    return np.where(hated_items(data), SUNK, _TIE_BREAK * audience / audience.max())


def sunk(items: np.ndarray, data: Dataset) -> np.ndarray:
    """A `FactorModel`'s item rows, changed so that every user ranks the hated items last."""
    if not (hated := hated_items(data)).any():
        return items
    items = items.copy()
    items[hated, :-1], items[hated, -1] = 0, SUNK
    return items
