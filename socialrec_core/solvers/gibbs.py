"""Gibbs sampling of a factor model: ALS's row solve plus noise, with priors and noise levels sampled too."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.lanes import LANES
from socialrec_core.data.sparse import column_sizes, entry_rows, row_sizes, transpose, with_values
from socialrec_core.solvers.als import OTHER, Targets, solve_side
from socialrec_core.solvers.biases import Biases
from socialrec_core.solvers.feature_prior import OVERSHOOT, FeaturePrior, Normals
from socialrec_core.solvers.losses import design
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.ordinal import Bands, draw_hidden
from socialrec_core.solvers.products import pair_dots

# How many ratings' worth of evidence holds a user's or an item's noise at the common level.
NOISE_PRIOR = {"users": 16, "items": 20}
_START_PRECISION = 6.0


class Chain:
    """One Markov chain, which `sweep` advances in place. Rows with no rating stay out of it."""

    def __init__(
        self,
        ratings: csr_array,
        biases: Biases,
        features: Mapping[str, Sequence[csr_array]],
        factors: int,
        personal_noise: bool,
        rng: np.random.Generator,
    ) -> None:
        self.rng, self.personal_noise = rng, personal_noise
        counts = {"users": row_sizes(ratings), "items": column_sizes(ratings)}
        self.observed = {side: counts[side] > 0 for side in OTHER}
        self.counts = {side: counts[side][self.observed[side]] for side in OTHER}
        cells = ratings[self.observed["users"]][:, self.observed["items"]]
        self.owner = {"users": entry_rows(cells), "items": cells.indices}
        self.targets = Targets.of(cells)
        self.by_item = transpose(with_values(cells, np.arange(cells.nnz, dtype=np.int32))).data
        self.bands, band = Bands.of(cells.data, 1.1 * max(cells.data.std() / biases.unit, 1))
        self.low, self.high = self.bands.edges[band], self.bands.edges[band + 1]
        self.normals = Normals(
            max(*ratings.shape, *(f.shape[1] for f in features["items"])) * (factors + LANES), rng
        )
        self.noise, self.noise_precision = 1.0, {side: np.ones(len(self.counts[side])) for side in OTHER}
        self.rows: Blocks = {}
        self.priors: dict[str, FeaturePrior] = {}
        # The first factor starts as the item's bias on one side and as one on the other, so that each user
        # learns how much they follow the general opinion. A random start needs hundreds of sweeps for that.
        ends = {
            "users": (1, biases.users[self.observed["users"]], 8, biases.user_ridge),
            "items": (biases.items[self.observed["items"]], 0, biases.item_ridge, 100),
        }
        for side, (first, last, first_precision, last_precision) in ends.items():
            rows = 0.5 / _START_PRECISION**0.5 * self.normals(len(self.counts[side]), factors + 1)
            rows[:, 0], rows[:, -1] = first, last
            centre = np.append(side == "users", np.zeros(factors))
            precision = np.array([first_precision, *[_START_PRECISION] * (factors - 1), last_precision])
            self.rows[side] = rows
            self.priors[side] = FeaturePrior(features[side], self.observed[side], centre, precision)
        self._draw_hidden()

    def _draw_hidden(self) -> None:
        users, items = self.rows["users"], self.rows["items"]
        scores = pair_dots(users, design(items, True), self.owner["users"], self.owner["items"], items[:, -1])
        by_user, by_item = (self.noise_precision[side][self.owner[side]] ** -0.5 for side in OTHER)
        hidden, self.chances = draw_hidden(
            self.low, self.high, scores, self.noise**0.5 * by_user * by_item, self.rng
        )
        self.residuals = hidden - scores
        self.targets.by["users"].data[:] = hidden
        self.targets.by["items"].data[:] = hidden[self.by_item]

    def _draw_noise(self) -> None:
        squares = self.residuals**2
        for side, other in OTHER.items() if self.personal_noise else ():
            own = (
                np.bincount(self.owner[side], squares * self.noise_precision[other][self.owner[other]])
                / self.noise
            )
            self.noise_precision[side] = self.rng.chisquare(NOISE_PRIOR[side] + self.counts[side]) / (
                NOISE_PRIOR[side] + own
            )
        total = (
            squares
            * self.noise_precision["users"][self.owner["users"]]
            * self.noise_precision["items"][self.owner["items"]]
        ).sum()
        self.noise = float((2 + total) / self.rng.chisquare(2 + len(squares)))

    def sweep(self) -> None:
        for side, other in OTHER.items():
            prior = self.priors[side]
            # Each row's equations are multiplied by its noise variance. That takes the variance out of the
            # sum over its ratings, and puts it into the prior and the random part of the draw.
            variance = (self.noise / self.noise_precision[side]).astype(np.float32)[:, None]
            precision = prior.precision * variance
            scatter = self.normals(*precision.shape) * np.sqrt(variance * (1 - OVERSHOOT) / (1 + OVERSHOOT))
            drawn = solve_side(
                self.targets.by[side],
                self.rows[other],
                True,
                precision,
                pull=precision * prior.means,
                weights=self.noise_precision[other],
                noise=scatter,
            )
            self.rows[side] = (1 + OVERSHOOT) * drawn - OVERSHOOT * self.rows[side]
            prior.redraw(self.rows[side], self.normals, self.rng)
        self._draw_hidden()
        self._draw_noise()

    def whole(self, side: str, observed: np.ndarray, others: np.ndarray | float) -> np.ndarray:
        """An array over all rows, from its values on the observed ones and on the others."""
        result = np.empty((len(self.observed[side]), *observed.shape[1:]), np.float32)
        result[self.observed[side]], result[~self.observed[side]] = observed, others
        return result

    def doubt(self, side: str) -> np.ndarray:
        """Roughly, the variance that each row's uncertainty adds to a score; the last is an unseen row's."""
        reach = (design(self.rows[OTHER[side]], True) ** 2).mean(axis=0)
        evidence = np.append(
            self.whole(side, self.counts[side] * self.noise_precision[side] / self.noise, 0), 0
        )
        return (reach / (self.priors[side].precision + evidence[:, None] * reach)).sum(axis=1)
