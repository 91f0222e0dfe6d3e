"""The trained form of bayes-social: an average over Gibbs samples, and its uncertainty."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.top import NOTHING, Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.models.bayes_social.features import Features
from socialrec_core.models.bayes_social.windows import Window, average
from socialrec_core.models.bias import bias_model
from socialrec_core.models.known import Newcomer
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.votes import Ballot, VotedModel
from socialrec_core.models.scoring import Model
from socialrec_core.models.storable import attributes, storable
from socialrec_core.solvers.objective import Blocks
from socialrec_core.solvers.ordinal import Bands, banded_regression


@storable
@dataclass(frozen=True, eq=False)
class Noise:
    """The variances of a hidden score."""

    totals: Blocks
    """What each of the "users" and "items" adds. The last entry is an unseen id's, where `UNSEEN` points."""
    typical_item: float
    """What the item of a typical rating adds."""
    of_items: np.ndarray
    """The noise in a typical user's rating of each item."""
    evidence: float
    """How many ratings' worth of evidence holds a user's noise at that level. Infinite if it is shared."""


@storable
@dataclass(frozen=True, eq=False)
class Hidden:
    """The hidden scores, and the prior of a new user's row as `Average` describes it."""

    factors: FactorModel
    weights: np.ndarray
    deviations: np.ndarray | csr_array


class PosteriorModel(Model):
    """The expected rating, given a hidden score and how unsure of it the chain is."""

    predicts_ratings = True
    keeps_dataset = False

    def __init__(
        self,
        data: Dataset,
        windows: tuple[Window, ...],
        ballot: Ballot | None,
        bands: Bands,
        noise: Noise,
        features: Features,
    ) -> None:
        super().__init__(data)
        self.windows, self.ballot, self.bands = windows, ballot, bands
        self.noise, self.features, self.baseline = noise, features, bias_model(data)

    def __getstate__(self) -> dict[str, Any]:
        """Once they are averaged, the windows are not needed."""
        return attributes(self) | {"windows": (), "hidden": self.hidden}

    @cached_property
    def hidden(self) -> Hidden:
        mean = average(self.windows)
        factors = FactorModel(self.known, mean.users, mean.items, mean=mean.mean, predicts_ratings=True)
        return Hidden(factors, mean.weights, mean.deviations)

    @cached_property
    def _voted(self) -> Model:
        return VotedModel(self.hidden.factors, self.ballot) if self.ballot else self.hidden.factors

    def _expected(self, hidden: np.ndarray, users: np.ndarray) -> np.ndarray:
        """The spread is the user's on a typical item, so that their ranking is that of the hidden scores."""
        return self.bands.expected(
            hidden, np.sqrt(self.noise.totals["users"][users] + self.noise.typical_item)
        )

    def score(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self._expected(self._voted.score(users, items), users)

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        """The average and the biases are those of the ratings themselves, and taste is what the chain adds.

        The chain's own bias columns mean nothing alone, because it moves offsets freely into the factors.
        """
        parts, unvoted = self.baseline.parts(users, items), self.hidden.factors.score(users, items)
        alone = self._expected(unvoted, users)
        parts["taste match"] = alone - sum(parts.values())
        return parts | {self.ballot.label: self.score(users, items) - alone} if self.ballot else parts

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return self._expected(self._voted.item_rows(users), users[:, None])

    def top_items(self, users: np.ndarray, n: int) -> Top:
        top = self._voted.top_items(users, n)
        scores = self._expected(top.scores, users[:, None])
        return Top(top.positions, np.where(top.positions == NOTHING, -np.inf, scores))

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.hidden.factors.friend_parts(users)

    def vectors(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.hidden.factors.vectors()

    def bounds(self, users: np.ndarray, items: np.ndarray, level: float) -> tuple[np.ndarray, np.ndarray]:
        hidden, totals = self._voted.score(users, items), self.noise.totals
        spreads = np.sqrt(totals["users"][users] + totals["items"][items])
        low, high = self.bands.interval(hidden, spreads, level)
        expected = self._expected(hidden, users)
        return np.minimum(low, expected), np.maximum(high, expected)

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        return ("history", "friends") if self.ballot or self.features.link_groups else ("history",)

    @serial_blas()
    def for_newcomer(self, person: Newcomer) -> Model:
        """The chain's prior for someone with these items and friends, updated by their ratings."""
        hidden, noise, rated = self.hidden, self.noise, person.grades.indices
        features = self.features.of_person(person)
        row, variance = features.data @ hidden.weights[features.indices], noise.totals["users"][-1]
        if len(rated):
            design = hidden.factors.items[rated].astype(float)
            offsets, design[:, -1] = hidden.factors.mean + design[:, -1], 1
            weights, variance = banded_regression(
                design @ hidden.deviations.T,
                offsets + design @ row,
                *self.bands.around(person.grades.data),
                noise.of_items[rated],
                noise.evidence,
            )
            row = row + weights @ hidden.deviations
        return self.alone(
            person,
            hidden=replace(hidden, factors=hidden.factors.with_row(person, row)),
            ballot=self.ballot and self.ballot.cast_by(person.friends),
            noise=replace(noise, totals=noise.totals | {"users": np.array([variance])}),
            baseline=self.baseline.for_newcomer(person),
        )
