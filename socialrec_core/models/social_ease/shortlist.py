"""Ranking in two stages: signals nominate a shortlist for each user, and a learned mix of them orders it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack
from scipy.special import xlogy

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.top import NOTHING, Top, top_of_block
from socialrec_core.data.sparse import pattern, row_sizes
from socialrec_core.models.scoring import gather, gather_rows
from socialrec_core.solvers.mix import Choices, fit_mix
from socialrec_core.solvers.paths import Grid, Paths
from socialrec_core.solvers.products import pair_dots, top_products

OFF_LIST = -100.0
"""Added to the score of whatever was not nominated. The mix was fitted to nominees only, so the
rest keep the usual weights."""

_USERS_AT_ONCE = 1024
_SAMPLE = 200
# In standard deviations. It keeps every score far inside `OFF_LIST`.
_FARTHEST = 12


def _stored(matrix: csr_array, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """users × n: which candidates are cells of `matrix`."""
    rows = pattern(gather_rows(matrix, users))
    return Paths(eye_array(len(users), format="csr"), rows).at(np.arange(len(users)), candidates) > 0


@dataclass(frozen=True, eq=False)
class Signal:
    """One kind of evidence that a user will choose a candidate."""

    reason: str
    """The part of the score that it adds to."""
    at: Callable[[np.ndarray, np.ndarray], np.ndarray]
    """From users and users × n candidates, users × n values or users × n × several."""
    usual: float = 0
    """Its weight where validation data says nothing."""
    nominates: tuple[float, Paths] | None = None
    factors: tuple[np.ndarray, np.ndarray] | None = None
    """A product whose highest cells are nominated too."""
    squashed: bool = True
    """Values are long-tailed, and go through arcsinh."""

    @classmethod
    def of_paths(cls, reason: str, paths: Paths, usual: float, excluded: csr_array) -> "Signal":
        """Paths nominate in proportion to `usual`, once scaled so that a typical top ten scores one."""
        sample = np.arange(0, excluded.shape[0], 1 + excluded.shape[0] // _SAMPLE)
        best = np.maximum(paths.top(sample, 10, excluded, np.zeros(excluded.shape[1])).scores, 0).mean()
        return cls(reason, paths.at, usual, (usual / best, paths) if usual and best else None)

    @classmethod
    def of_factors(
        cls, reason: str, left: np.ndarray, right: np.ndarray, usual: float, nominates: bool
    ) -> "Signal":
        def at(users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
            rows = np.repeat(users, candidates.shape[1])
            return pair_dots(left, right, rows, candidates.ravel()).reshape(candidates.shape)

        return cls(reason, at, usual, factors=(left, right) if nominates else None, squashed=False)

    @classmethod
    def of_candidates(cls, reason: str, values: np.ndarray, usual: float = 0) -> "Signal":
        return cls(reason, lambda _, candidates: gather(values, candidates), usual, squashed=False)


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known for one kind of list, from one dataset."""

    signals: Sequence[Signal]
    excluded: csr_array
    """users × candidates that are never suggested."""
    popularity: np.ndarray
    traits: np.ndarray
    """users × traits on which the mix may depend; the first is zero for a user who has chosen nothing."""
    length: int
    """Of the shortlist, before factors add their own nominees."""

    @cached_property
    def _nominators(self) -> list[tuple[float, Paths]]:
        nobody = Paths(csr_array((self.excluded.shape[0], 1)), csr_array((1, self.excluded.shape[1])))
        return [(0, nobody), *(each.nominates for each in self.signals if each.nominates)]

    @cached_property
    def _second_steps(self) -> csr_array:
        return vstack([paths.second for _, paths in self._nominators], format="csr")

    def by_paths(self, users: np.ndarray) -> np.ndarray:
        """users × n: whom the paths and popularity nominate."""
        prior = 0.2 * self.popularity / max(self.popularity.max(), 1)
        firsts = [weight * gather_rows(paths.first, users) for weight, paths in self._nominators]
        paths, excluded = (
            Paths(hstack(firsts, format="csr"), self._second_steps),
            gather_rows(self.excluded, users),
        )
        return paths.top(np.arange(len(users)), min(self.length, len(prior)), excluded, prior).positions

    def shortlist(self, users: np.ndarray, by_paths: np.ndarray | None = None) -> np.ndarray:
        """users × n candidates, in rising order among `NOTHING`. Pass `by_paths` if it is known."""
        lists = [self.by_paths(users) if by_paths is None else by_paths]
        length = lists[0].shape[1]
        for left, right in (each.factors for each in self.signals if each.factors):
            excluded = gather_rows(self.excluded, users)
            lists.append(top_products(gather(left, users), right, excluded, 1 + length // 3).positions)
        joined = np.sort(np.hstack(lists), axis=1)
        joined[:, 1:][joined[:, 1:] == joined[:, :-1]] = NOTHING
        return joined

    def values(self, users: np.ndarray, candidates: np.ndarray) -> list[np.ndarray]:
        """For each signal, users × n × its number of features."""
        return [np.atleast_3d(each.at(users, candidates)).astype(np.float32) for each in self.signals]


@dataclass(frozen=True, eq=False)
class Ranker:
    """Evidence, with how to standardise and mix its features."""

    evidence: Evidence
    signal_of: np.ndarray
    """Each feature's signal, by position."""
    scale: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    """context × features."""

    def _each(self, detail: str) -> np.ndarray:
        return np.array([getattr(each, detail) for each in self.evidence.signals])[self.signal_of]

    @cached_property
    def usual(self) -> np.ndarray:
        return self._each("usual") / np.bincount(self.signal_of)[self.signal_of]

    def features(self, values: list[np.ndarray]) -> np.ndarray:
        features = np.concatenate(values, axis=2)
        np.arcsinh(features / self.scale, out=features, where=self._each("squashed"))
        features -= self.mean
        features /= self.spread
        return np.clip(features, -_FARTHEST, _FARTHEST, out=features)

    @cached_property
    def context(self) -> np.ndarray:
        """users + 1 rows, the last for `UNSEEN`. Newcomers get their own mix, not an extrapolated one."""
        traits = np.vstack([self.evidence.traits, np.zeros(self.evidence.traits.shape[1])])
        known = traits[:, :1] > 0
        typical = traits[known[:, 0]] if known.any() else traits
        standard = np.clip((traits - typical.mean(axis=0)) / np.maximum(typical.std(axis=0), 0.25), -2.5, 2.5)
        return np.hstack([known, ~known, known * standard])

    def _mixes(self, users: np.ndarray) -> np.ndarray:
        return self.usual + np.einsum("ut,tf->uf", self.context[users], self.weights)

    def parts(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """Each users × n: the candidates' log-odds against an average nominee, by reason."""
        offsets = np.arange(len(users))[:, None] * (len(self.evidence.popularity) + 1)
        listed = np.isin(candidates + offsets, self.evidence.shortlist(users) + offsets)
        judged = (listed | _stored(self.evidence.excluded, users, candidates)) & (candidates != NOTHING)
        features = self.features(self.evidence.values(users, candidates))
        mixes, reasons, parts = self._mixes(users), self._each("reason"), {}
        for reason in dict.fromkeys(reasons):
            own = reasons == reason
            learned = np.einsum("unf,uf->un", features[..., own], mixes[:, own])
            parts[str(reason)] = np.where(
                judged, learned, np.einsum("unf,f->un", features[..., own], self.usual[own])
            )
        return parts | {"not shortlisted": np.where(judged, 0, OFF_LIST)}

    def pairs(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        grid = Grid.of(users, candidates)
        spans = (
            slice(start, start + _USERS_AT_ONCE) for start in range(0, len(grid.rows) + 1, _USERS_AT_ONCE)
        )
        blocks = [self.parts(grid.rows[span], grid.columns[span]) for span in spans]
        return {reason: np.vstack([block[reason] for block in blocks])[grid.cells] for reason in blocks[0]}

    def rows(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.parts(
            users, np.tile(np.arange(len(self.evidence.popularity), dtype=np.int32), (len(users), 1))
        )

    def top(self, users: np.ndarray, n: int) -> Top:
        """For `n` up to the shortlist's length."""
        top = Top.empty(len(users), n)
        for start in range(0, len(users), _USERS_AT_ONCE):
            span = slice(start, start + _USERS_AT_ONCE)
            candidates = self.evidence.shortlist(users[span])
            features = self.features(self.evidence.values(users[span], candidates))
            scores = np.einsum("unf,uf->un", features, self._mixes(users[span]))
            scores[candidates == NOTHING] = -np.inf
            slots, top.scores[span] = top_of_block(scores, csr_array(scores.shape), n)
            top.positions[span] = np.where(
                slots == NOTHING, NOTHING, np.take_along_axis(candidates, slots, 1)
            )
        return top


@serial_blas()
def fit_ranker(
    evidence: Evidence, held: csr_array, users: np.ndarray, by_paths: np.ndarray, ridge: float
) -> tuple[Ranker, float]:
    """The mix that best predicts these users' `held` cells, and its cross-entropy per cell."""
    candidates = evidence.shortlist(users, by_paths)
    offered, values = candidates != NOTHING, evidence.values(users, candidates)
    signal_of = np.repeat(np.arange(len(values)), [each.shape[2] for each in values])
    zeros = np.zeros(len(signal_of), np.float32)
    ranker = Ranker(evidence, signal_of, zeros + 1, zeros, zeros + 1, zeros)
    if offered.any():
        sample = [each[:: 1 + len(users) // (5 * _SAMPLE)] for each in values]
        shown = offered[:: 1 + len(users) // (5 * _SAMPLE)]
        ranker = replace(ranker, scale=np.abs(np.concatenate(sample, axis=2)[shown]).mean(axis=0) + 1e-12)
        typical = ranker.features(sample)[shown]
        ranker = replace(ranker, mean=typical.mean(axis=0), spread=np.maximum(typical.std(axis=0), 0.01))
    # The square root stands between counting every cell alike and every user alike, as the metrics do.
    sizes = row_sizes(held)[users]
    worth = 1 / np.sqrt(np.maximum(sizes, 1))
    worth *= sizes.sum() / max(sizes @ worth, 1)
    chosen = _stored(held, users, candidates) * worth[:, None]
    hit = chosen.any(axis=1)
    choices = Choices(
        ranker.features([each[hit] for each in values]), ranker.context[users[hit]], offered[hit], chosen[hit]
    )
    ridges = np.full((choices.context.shape[1], len(signal_of)), ridge * 10.0)
    ridges[0] = ridge
    weights, entropy = fit_mix(choices, ranker.usual, ridges)
    # The cells that the shortlist missed are charged as if all the other candidates were equally likely.
    total, others = max(sizes.sum(), 1), max(held.shape[1] - evidence.length, 1)
    found = min(chosen.sum() / total, 1)
    missed = -xlogy(found, found) - xlogy(1 - found, (1 - found) / others)
    return replace(ranker, weights=weights), float(entropy / total + missed)
