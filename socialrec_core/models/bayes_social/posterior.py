"""The trained form of bayes-social: an average over Gibbs samples, and its uncertainty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialrec_core.compute.top import NOTHING, Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.votes import Ballot, VotedModel
from socialrec_core.models.scoring import Model
from socialrec_core.solvers.als import OTHER
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.ordinal import Bands

_FEWEST_WINDOWS = 6
# Small data, whose axes turn fastest, keeps more windows, up to this many numbers.
_SPARE_NUMBERS = 1_000_000


@dataclass(frozen=True, eq=False)
class Window:
    """The mean of consecutive samples' factors. Axes turn slowly, so only near samples can be averaged."""

    weight: float
    means: Blocks


def add_window(windows: tuple[Window, ...], new: Window) -> tuple[Window, ...]:
    """Memory stays bounded, because the two lightest neighbours merge."""
    windows = (*windows, new)
    if len(windows) <= max(_FEWEST_WINDOWS, _SPARE_NUMBERS // sum(each.size for each in new.means.values())):
        return windows
    at = min(range(len(windows) - 1), key=lambda at: windows[at].weight + windows[at + 1].weight)
    first, second = windows[at : at + 2]
    weight = first.weight + second.weight
    means = {
        side: (first.weight * first.means[side] + second.weight * second.means[side]) / weight
        for side in OTHER
    }
    return (*windows[:at], Window(weight, means), *windows[at + 2 :])


def _side_by_side(data: Dataset, windows: tuple[Window, ...]) -> FactorModel:
    """One wide factor model whose score is the windows' weighted mean.

    Rows are centred, and what that removes goes to the biases, so an unseen id's zeros mean "average".
    """
    columns: dict[str, list[np.ndarray]] = {side: [] for side in OTHER}
    biases, mean = {side: np.zeros(len(windows[0].means[side]), np.float32) for side in OTHER}, 0.0
    for window in windows:
        weight = window.weight / sum(each.weight for each in windows)
        centres = {side: window.means[side].mean(axis=0) for side in OTHER}
        for side, other in OTHER.items():
            rows = window.means[side] - centres[side]
            columns[side].append(weight**0.5 * rows[:, :-1])
            biases[side] += weight * np.einsum("ij,j->i", rows, np.append(centres[other][:-1], np.float32(1)))
        products = centres["users"][:-1] * centres["items"][:-1]
        mean += weight * float(products.sum() + centres["users"][-1] + centres["items"][-1])
    users, items = (np.column_stack([*columns[side], biases[side]]) for side in OTHER)
    return FactorModel(data, users, items, mean=mean, predicts_ratings=True)


class PosteriorModel(Model):
    """The expected rating, given a hidden score and how unsure of it the chain is.

    Each variance array ends with an entry for an unseen id, which is where `UNSEEN` points.
    """

    predicts_ratings = True

    def __init__(
        self,
        data: Dataset,
        windows: tuple[Window, ...],
        ballot: Ballot | None,
        bands: Bands,
        variances: Blocks,
    ) -> None:
        super().__init__(data)
        self.windows, self.ballot, self.bands, self.variances = windows, ballot, bands, variances

    @cached_property
    def hidden(self) -> Model:
        factors = _side_by_side(self.data, self.windows)
        return VotedModel(factors, self.ballot) if self.ballot else factors

    @cached_property
    def _spreads(self) -> np.ndarray:
        """For each user, on a typical item. A user's ranking is then that of the hidden scores."""
        return np.sqrt(self.variances["users"] + self.variances["items"][self.data.matrix.indices].mean())

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.bands.expected(self.hidden.score(users, items), self._spreads[users])

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        hidden = self.hidden.parts(users, items)
        running = self.bands.expected(np.cumsum(list(hidden.values()), axis=0), self._spreads[users])
        return dict(zip(hidden, np.diff(running, axis=0, prepend=0), strict=True))

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return self.bands.expected(self.hidden.item_rows(users), self._spreads[users, None])

    def top_items(self, users: np.ndarray, n: int) -> Top:
        top = self.hidden.top_items(users, n)
        scores = self.bands.expected(top.scores, self._spreads[users, None])
        return Top(top.positions, np.where(top.positions == NOTHING, -np.inf, scores))

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.hidden.friend_parts(users)

    def bounds(self, users: np.ndarray, items: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        hidden = self.hidden.score(users, items)
        spreads = np.sqrt(self.variances["users"][users] + self.variances["items"][items])
        low, high = self.bands.interval(hidden, spreads, level)
        expected = self.bands.expected(hidden, self._spreads[users])
        return np.minimum(low, expected), np.maximum(high, expected)
