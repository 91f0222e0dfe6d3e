"""What if: edit a rating or a friendship of a tiny dataset, and see the network, map and predictions change.

The model trains on every rating here, because a rating that fell in a held-out part would change nothing.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import entry_rows, from_entries
from socialrec_core.data.splits import ALL_DATA
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.runs import Recipe, Runner
from socialrec_core.explain.taste import has_factors, own_network, places_of
from socialrec_core.graphs.networks import Network, network
from socialrec_core.plots import taste_map
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.progress import wait_for
from socialrec_core.ui.train.recording import Order
from socialrec_core.ui.widgets.controls import sent
from socialrec_core.ui.widgets.taste_view import map_component

URL_KEYS = ("view", "edits")

_FOLDER = Path(__file__).with_name("canvas")
# More users or items than this do not fit on a screen as a grid.
_MOST_ROWS, _MOST_LEVELS = 16, 11


@dataclass(frozen=True)
class Edits:
    """Changes to a dataset, by position.

    In the address, ``0:3:2`` has user 0 rate item 3 a 2, ``0:3:`` erases that, and ``0:5`` makes or ends
    the friendship of users 0 and 5.
    """

    ratings: tuple[tuple[int, int, float | None], ...] = ()
    friendships: tuple[tuple[int, int], ...] = ()

    def __str__(self) -> str:
        ratings = (
            f"{user}:{item}:{'' if value is None else f'{value:g}'}" for user, item, value in self.ratings
        )
        return ",".join([*ratings, *(f"{first}:{second}" for first, second in self.friendships)])

    @classmethod
    def parse(cls, data: Dataset, text: str) -> Edits:
        """Later edits override earlier ones, and those that change nothing are dropped."""
        known, ratings = _cells(data.matrix), {}
        flipped: set[tuple[int, int]] = set()
        for edit in filter(None, text.split(",")):
            try:
                first, second, *rest = edit.split(":")
                user, other, value = int(first), int(second), float(rest[0]) if rest and rest[0] else None
                fits = 0 <= user < len(data.users) and 0 <= other < len(data.items if rest else data.users)
                if not fits or value not in (None, *levels_of(data)) or (not rest and user == other):
                    raise ValueError
            except ValueError:
                raise ParameterError(f"{edit!r} is not an edit of this dataset.") from None
            if rest:
                ratings[user, other] = value
            else:
                flipped ^= {(min(user, other), max(user, other))}
        if len([value for value in (known | ratings).values() if value is not None]) < 2:
            raise ParameterError("The edits leave too few ratings to learn from.")
        changed = tuple((*cell, value) for cell, value in ratings.items() if value != known.get(cell))
        return cls(changed, tuple(sorted(flipped)))

    def applied_to(self, data: Dataset) -> Dataset:
        cells = _cells(data.matrix) | {(user, item): value for user, item, value in self.ratings}
        links = _cells(data.links)
        for first, second in self.friendships:
            weight = None if data.friends[first, second] else max(data.links.data, default=1.0)
            links |= {(first, second): weight, (second, first): weight}
        return replace(data, matrix=_matrix(cells, data.matrix), links=_matrix(links, data.links), times=None)


def _cells(matrix: csr_array) -> dict[tuple[int, int], float | None]:
    pairs = zip(entry_rows(matrix).tolist(), matrix.indices.tolist(), strict=True)
    return dict(zip(pairs, matrix.data.tolist(), strict=True))


def _matrix(cells: dict[tuple[int, int], float | None], like: csr_array) -> csr_array:
    kept = np.array([(*cell, value) for cell, value in cells.items() if value is not None]).reshape(-1, 3)
    return from_entries(kept[:, 0].astype(np.int32), kept[:, 1].astype(np.int32), kept[:, 2], like.shape)


def levels_of(data: Dataset) -> list[float]:
    """The ratings that a cell may be given."""
    return np.unique(data.matrix.data).tolist()


def suits(data: Dataset) -> bool:
    return (
        data.has("ratings") and max(data.matrix.shape) <= _MOST_ROWS and len(levels_of(data)) <= _MOST_LEVELS
    )


def enter(tab: Tab) -> None:
    """Open the view, on the `classroom` sample unless the current dataset is as small."""
    if not suits(tab.data):
        tab.choose_dataset("classroom")
    tab.remember("view", "what-if")


def _grid(values: np.ndarray) -> list[list[float | None]]:
    return [[round(value, 3) if np.isfinite(value) else None for value in row] for row in values.tolist()]


def _pairs(matrix: csr_array) -> list[tuple[int, int, float | None]]:
    """Each edge once, with its weight."""
    return [(*pair, weight) for pair, weight in _cells(matrix).items() if pair[0] < pair[1]]


@cached
def _outcome(original: Dataset, recipe: Recipe, edits: Edits) -> dict[str, Any]:
    """The network, the map and every prediction of the model that is trained on the edited data."""
    data = edits.applied_to(original)
    runner = Runner(data, recipe)
    notice, model = runner.finish().notice, runner.model
    net: Network = own_network(model, recipe.params, data) or network(data)
    colours = taste_map.colours_like(net.community, network(original).community)
    layout = Order.of(original, recipe).layout
    ratings = np.full(data.matrix.shape, np.nan)
    ratings[entry_rows(data.matrix), data.matrix.indices] = data.matrix.data
    drawn = layout.users
    return {
        "ratings": _grid(ratings),
        "predictions": _grid(model.clip(model.item_rows(np.arange(len(data.users), dtype=np.int32)))),
        "friendships": _pairs(data.friends),
        "edges": _pairs(net.adjacency),
        "colours": colours.tolist(),
        "cores": net.core.tolist(),
        "frame": taste_map.frame(places_of(model, layout)) if has_factors(model) else None,
        "marks": taste_map.marks(colours[drawn], net.core[drawn], net.rank[drawn] == 0),
        "areRatings": model.predicts_ratings,
        "notice": notice,
    }


def show(tab: Tab) -> None:
    data, recipe = tab.data, tab.recipe().on(ALL_DATA)
    edits = tab.recall("edits", Edits(), lambda text: Edits.parse(data, text))

    def edited() -> None:
        if (text := sent("what_if", "edited")) is not None:
            tab.remember("edits", text["edits"] or None)

    def outcomes() -> list[dict[str, Any]]:
        return [_outcome(data, recipe, each) for each in (Edits(), edits)]

    before, after = wait_for("Training", (data.fingerprint, recipe, edits), outcomes)
    content = {
        "users": data.users.names.tolist(),
        "items": data.items.names.tolist(),
        "levels": levels_of(data),
        "cast": Order.of(data, recipe).cast | {"links": []},
        "edits": str(edits),
        "before": before,
        "after": after,
    }
    view = map_component("what_if", _FOLDER, ("rating_grid", "small_network", "what_if"))
    view(key="what_if", data=content, on_edited_change=edited)
