"""Ranking in two stages: signals nominate a shortlist for each user, and a learned mix of them orders it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.top import NOTHING, Top, top_of_block
from socialrec_core.data.sparse import contains, row_sizes
from socialrec_core.models.rows import gather, gather_rows
from socialrec_core.models.social_ease.profiles import Profiles
from socialrec_core.models.social_ease.signals import Match, Signal, Trait, Walk
from socialrec_core.models.storable import storable
from socialrec_core.solvers.mix import Choices, fit_mix
from socialrec_core.solvers.nominees import nominees
from socialrec_core.solvers.paths import Grid
from socialrec_core.solvers.products import top_products

OFF_LIST = -100.0
"""Added to the score of whatever was not nominated. The mix was fitted to nominees only, so the
rest keep the usual weights."""
HATED = 10 * OFF_LIST
"""Added to the score of an item that nobody liked, which puts it behind even those."""

_USERS_AT_ONCE = 512
# Features are standardised on about this many users.
_SAMPLE = 1000
# Features are cut off at this many standard deviations, which keeps every score far inside `OFF_LIST`.
_FARTHEST = 12
# The most that popularity adds when nominating. A typical top ten gets about one from the walks.
_POPULARITY = 0.2
# Traits are standardised with at least this spread, and cut off at this many standard deviations.
_LEAST_TRAIT_SPREAD, _FARTHEST_TRAIT = 0.25, 2.5
# How much harder than the common weights those that depend on the user are held back.
_PERSONAL_RIDGE = 10.0


def _stored(matrix: csr_array, users: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """users × n: which candidates are cells of `matrix`."""
    return contains(gather_rows(matrix, users), np.arange(len(users))[:, None], candidates)


@storable
@dataclass(frozen=True, eq=False)
class Evidence:
    """All that is known for one kind of list, from one dataset."""

    signals: list[Signal]
    excluded: csr_array
    """users × candidates that are never suggested."""
    prior: np.ndarray
    """What each candidate scores as a nominee before any walk reaches it."""
    hated: np.ndarray
    traits: np.ndarray
    """users × traits on which the mix may depend; the first is zero for a user who has chosen nothing."""
    typical: np.ndarray
    """The mean and the spread of each trait."""
    length: int
    """Of the shortlist, before factors add their own nominees."""

    @classmethod
    def of(
        cls,
        signals: list[Signal],
        excluded: csr_array,
        popularity: np.ndarray,
        hated: np.ndarray,
        traits: np.ndarray,
        length: int,
    ) -> Evidence:
        prior = _POPULARITY * popularity / max(popularity.max(), 1) + HATED * hated
        active = traits[traits[:, 0] > 0] if traits[:, 0].any() else traits
        typical = np.stack([active.mean(axis=0), np.maximum(active.std(axis=0), _LEAST_TRAIT_SPREAD)])
        return cls(signals, excluded, prior.astype(np.float32), hated, traits, typical, length)

    def about(self, profiles: Profiles, excluded: csr_array) -> Evidence:
        """The same evidence for other users."""
        signals = [
            replace(each, own=profiles[each.profile]) if each.profile else each for each in self.signals
        ]
        return replace(self, signals=signals, excluded=excluded, traits=profiles["traits"])

    def context(self, users: np.ndarray) -> np.ndarray:
        """What each user's mix depends on. Those who have chosen nothing get a mix of their own."""
        traits = gather(self.traits, users)
        active = traits[:, :1] > 0
        standard = np.clip((traits - self.typical[0]) / self.typical[1], -_FARTHEST_TRAIT, _FARTHEST_TRAIT)
        return np.hstack([active, ~active, active * standard])

    def shortlist(self, users: np.ndarray) -> np.ndarray:
        """users × n candidates, in rising order among `NOTHING`."""
        walks = [(each.nomination, each.paths) for each in self.signals if isinstance(each, Walk)]
        length, excluded = min(self.length, len(self.prior)), gather_rows(self.excluded, users)
        lists = [nominees([each for each in walks if each[0]], users, excluded, self.prior, length).positions]
        for each in self.signals:
            if isinstance(each, Match) and each.nominates:
                lists.append(
                    top_products(gather(each.own, users), each.columns, excluded, 1 + length // 3)[0]
                )
        joined = np.sort(np.hstack(lists), axis=1)
        joined[:, 1:][joined[:, 1:] == joined[:, :-1]] = NOTHING
        return joined

    def values(self, users: np.ndarray, candidates: np.ndarray) -> list[np.ndarray]:
        """For each signal, features × users × n."""
        return [each.at(users, candidates).astype(np.float32, copy=False) for each in self.signals]


@storable
@dataclass(frozen=True, eq=False)
class Ranker:
    """Evidence, with how to standardise and mix its features."""

    evidence: Evidence
    signal_of: np.ndarray
    """Each feature's signal, by position."""
    usual: np.ndarray
    scale: np.ndarray
    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    """context × features."""

    def features(self, values: list[np.ndarray]) -> np.ndarray:
        """features × users × n, standardised."""
        features = np.concatenate(values)
        for place, plane in enumerate(features):
            if self.evidence.signals[self.signal_of[place]].long_tailed:
                # This is arcsinh, which NumPy computes far more slowly than a log and a root.
                size = np.abs(plane) / self.scale[place]
                np.copysign(np.log(size + np.sqrt(size * size + 1)), plane, out=plane)
        features -= self.mean[:, None, None]
        features /= self.spread[:, None, None]
        return np.clip(features, -_FARTHEST, _FARTHEST, out=features)

    def _mixes(self, users: np.ndarray) -> np.ndarray:
        mixes = self.usual + np.einsum("ut,tf->uf", self.evidence.context(users), self.weights)
        return mixes.astype(np.float32)

    def parts(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """Each users × n: what each reason adds to the candidates' log-odds.

        The sources overlap, so the mix may weigh one against its own evidence, such as popularity when the
        others already favour popular items. That amount is listed apart, as a correction.
        """
        evidence = self.evidence
        offsets = np.arange(len(users))[:, None] * (len(evidence.prior) + 1)
        listed = np.isin(candidates + offsets, evidence.shortlist(users) + offsets)
        mixed = (listed | _stored(evidence.excluded, users, candidates)) & (candidates != NOTHING)
        features, mixes = self.features(evidence.values(users, candidates)), self._mixes(users)
        reasons = np.array([each.reason for each in evidence.signals])[self.signal_of]
        parts, correction = {}, np.zeros(candidates.shape)
        for reason in dict.fromkeys(reasons.tolist()):
            own = reasons == reason
            usual = np.einsum("fun,f->un", features[own], self.usual[own])
            part = np.where(mixed, np.einsum("fun,uf->un", features[own], mixes[:, own]), usual)
            parts[reason] = np.where(part * usual < 0, 0, part)
            correction += part - parts[reason]
        return parts | {
            "correction for overlap": correction,
            "not shortlisted": np.where(mixed, 0, OFF_LIST),
            "nobody liked it": HATED * gather(evidence.hated, candidates),
        }

    def pairs(self, users: np.ndarray, candidates: np.ndarray) -> dict[str, np.ndarray]:
        grid = Grid.of(users, candidates)
        spans = (
            slice(start, start + _USERS_AT_ONCE) for start in range(0, len(grid.rows) + 1, _USERS_AT_ONCE)
        )
        blocks = [self.parts(grid.rows[span], grid.columns[span]) for span in spans]
        return {reason: np.vstack([block[reason] for block in blocks])[grid.cells] for reason in blocks[0]}

    def rows(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.parts(
            users, np.tile(np.arange(len(self.evidence.prior), dtype=np.int32), (len(users), 1))
        )

    def top(self, users: np.ndarray, n: int) -> Top:
        """For `n` up to the shortlist's length."""
        top = Top.empty(len(users), n)
        for start in range(0, len(users), _USERS_AT_ONCE):
            span = slice(start, start + _USERS_AT_ONCE)
            candidates = self.evidence.shortlist(users[span])
            features = self.features(self.evidence.values(users[span], candidates))
            scores = np.einsum("fun,uf->un", features, self._mixes(users[span]))
            scores = np.where(
                candidates == NOTHING, -np.inf, scores + HATED * self.evidence.hated[candidates]
            )
            slots, top.scores[span] = top_of_block(scores, csr_array(scores.shape), n)
            top.positions[span] = np.where(
                slots == NOTHING, NOTHING, np.take_along_axis(candidates, slots, 1)
            )
        return top


def _standardised(evidence: Evidence, values: list[np.ndarray], offered: np.ndarray) -> Ranker:
    """A ranker at its usual weights, whose features have a spread of one among the `offered`."""
    sizes = [len(each) for each in values]
    usual = np.concatenate(
        [each.usual_weights(size) for each, size in zip(evidence.signals, sizes, strict=True)]
    )
    zeros, signal_of = np.zeros(len(usual), np.float32), np.repeat(np.arange(len(sizes)), sizes)
    ranker = Ranker(evidence, signal_of, usual, zeros + 1, zeros, zeros + 1, zeros)
    sample, shown = [each[:, :_SAMPLE] for each in values], offered[:_SAMPLE]
    if not shown.any():
        return ranker
    scale = np.abs(np.concatenate(sample)[:, shown]).mean(axis=1)
    ranker = replace(ranker, scale=np.where(scale > 1e-12, scale, np.float32(1)))
    typical = ranker.features(sample)[:, shown]
    # Only a candidate's traits are centred. Any other part of a score is then zero where it has no evidence.
    centred = np.array([isinstance(each, Trait) for each in evidence.signals])[signal_of]
    return replace(ranker, mean=centred * typical.mean(axis=1), spread=np.maximum(typical.std(axis=1), 0.01))


@serial_blas()
def fit_ranker(
    evidence: Evidence, held: csr_array, users: np.ndarray, watched: int, ridge: float
) -> tuple[Ranker, float]:
    """The mix that best predicts the `held` cells of `users`, who come in random order.

    Also its cross-entropy per cell among the first `watched` of them.
    """
    candidates = evidence.shortlist(users)
    offered = (candidates != NOTHING) & ~evidence.hated[candidates]
    values = evidence.values(users, candidates)
    ranker = _standardised(evidence, values, offered)
    # The square root stands between counting every cell alike and every user alike, as the metrics do.
    sizes = row_sizes(held)[users]
    worth = 1 / np.sqrt(np.maximum(sizes, 1))
    worth *= sizes.sum() / max(sizes @ worth, 1)
    chosen = (_stored(held, users, candidates) & offered) * worth[:, None]
    hit = chosen.any(axis=1)
    values = [each[:, hit] for each in values]
    features = np.ascontiguousarray(np.moveaxis(ranker.features(values), 0, 2))
    del values  # The fit that follows is when memory is fullest.
    choices = Choices(features, evidence.context(users[hit]), offered[hit], chosen[hit])
    ridges = np.full((choices.context.shape[1], len(ranker.usual)), ridge * _PERSONAL_RIDGE)
    ridges[0] = ridge
    ranker = replace(ranker, weights=fit_mix(choices, ranker.usual, ridges)[0])

    shown = Choices(*(each[: hit[:watched].sum()] for each in choices))
    entropy = -(shown.chosen * shown.log_shares(ranker.usual + shown.context @ ranker.weights)).sum()
    # The cells that the shortlist missed are charged as if all the other candidates were equally likely.
    total, others = max(sizes[:watched] @ worth[:watched], 1), max(held.shape[1] - evidence.length, 1)
    found = min(shown.chosen.sum() / total, 1)
    missed = -xlogy(found, found) - xlogy(1 - found, (1 - found) / others)
    return ranker, float(entropy / total + missed)
