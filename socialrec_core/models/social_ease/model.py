"""The trained form of Social EASE."""

from dataclasses import replace

import numpy as np

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.models.known import Newcomer
from socialrec_core.models.parts.likeness import audience_likeness
from socialrec_core.models.scoring import Model
from socialrec_core.models.social_ease.profiles import Profiler
from socialrec_core.models.social_ease.ranker import Ranker
from socialrec_core.models.social_ease.signals import Match


class SocialEaseModel(Model):
    """One ranker for items and, where there are links, one for friends."""

    keeps_dataset = False

    def __init__(self, data: Dataset, items: Ranker, friends: Ranker | None, profiler: Profiler) -> None:
        super().__init__(data)
        self.items, self.friends, self.profiler = items, friends, profiler

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        return self.items.pairs(users, items)

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return np.asarray(sum(self.items.rows(users).values()))

    def top_items(self, users: np.ndarray, n: int) -> Top:
        return self.items.top(users, n) if n <= self.items.evidence.length else super().top_items(users, n)

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.friends.rows(users) if self.friends else super().friend_parts(users)

    def top_friends(self, users: np.ndarray, n: int) -> Top:
        if self.friends and n <= self.friends.evidence.length:
            return self.friends.top(users, n)
        return super().top_friends(users, n)

    def vectors(self) -> tuple[np.ndarray, np.ndarray] | None:
        tastes = [each for each in self.items.evidence.signals if isinstance(each, Match) and each.nominates]
        return (tastes[0].own, tastes[0].columns.factors) if tastes else None

    def likeness(self, item: int) -> np.ndarray:
        """Items that the same people chose. The factors are too coarse to tell close items apart."""
        return audience_likeness(self.known.seen, item)

    @property
    def newcomer_reads(self) -> tuple[str, ...]:
        return ("history", "friends") if self.profiler.use_friends else ("history",)

    @serial_blas()
    def for_newcomer(self, person: Newcomer) -> Model:
        evidence = self.items.evidence.about(self.profiler.profiles(person), person.ratings)
        return self.alone(person, items=replace(self.items, evidence=evidence), friends=None)
