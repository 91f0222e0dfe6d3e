"""Trains the Train page's runs for all tabs: real runs at once, and response curves while nothing else runs.

A run is filed under a digest of its data and settings, so tabs that want the same run share it. A tab can
name only runs of data that it holds itself, and so never sees another's uploads or results.
"""

import threading
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from socialrec_core.compute.stopping import Stopped, stop_when
from socialrec_core.compute.threads import thread_count, threads
from socialrec_core.ui.train.recording import Order, Recording

KEPT_BYTES = 400 * 2**20

# A page renews its wishes each time it asks for news. Background work ends soon after it stops asking. A real
# run is given longer, because a browser wakes a hidden tab only once a minute.
_BACKGROUND_SECONDS, _REAL_SECONDS = 6.0, 75.0
# After a page has asked for a real run, the rest of its script needs the processor for about this long.
_QUIET_SECONDS = 0.15
# Real runs take turns, one a core, since more at once would only slow each other. A run that outlasts its
# turn goes on without one, so that a quick run does not wait for a run on large data to end.
_TURN_SECONDS = 1.0
# What Python needs for one score, name and all.
_SCORE_BYTES = 110


@dataclass(frozen=True)
class _Wishes:
    real: dict[str, Order]
    background: dict[str, Order]
    """The most urgent first."""
    made: float
    is_watching: Callable[[], bool] = lambda: False

    @property
    def age(self) -> float:
        return time.monotonic() - self.made

    def last_for(self, seconds: float) -> bool:
        return self.age < seconds and self.is_watching()


def _size(recording: Recording) -> int:
    scores = sum(8 + len(point.terms) + len(point.held) + len(point.training) for point in recording.curve)
    best = recording.favourites
    arrays = (best.places, best.top.positions, best.top.scores) if best else ()
    pictures = sum(len(frame["xy"]) for frame in recording.frames) + sum(array.nbytes for array in arrays)
    return _SCORE_BYTES * (scores + 50) + pictures


class Recorder:
    """`others_busy` says whether another page is training, in which case background work waits too."""

    def __init__(self, others_busy: Callable[[], object] = bool, kept_bytes: int = KEPT_BYTES) -> None:
        self._others_busy = others_busy
        self._finished: LRUCache[str, Recording] = LRUCache(kept_bytes, _size)
        self._begun: dict[str, Recording] = {}
        self._wishes: dict[Hashable, _Wishes] = {}
        self._training: set[str] = set()
        self._background_runs = False
        self._quiet_until = 0.0
        self._changed = threading.Condition()
        self._turns = ThreadPoolExecutor(thread_count())

    def get(self, key: str) -> Recording | None:
        with self._changed:
            return self._finished.get(key) or self._begun.get(key)

    @property
    def viewers(self) -> int:
        """How many tabs have asked for something lately."""
        return len(self._wishes)

    @property
    def backlog(self) -> int:
        """How many real runs are training or waiting for their turn."""
        return len(self._training)

    def is_done(self, key: str) -> bool:
        return key in self._finished

    def want(
        self,
        viewer: Hashable,
        real: Sequence[Order] = (),
        background: Sequence[Order] = (),
        is_watching: Callable[[], bool] = lambda: True,
    ) -> None:
        """Replace a viewer's wishes. Work that nobody wishes for any more stops at its next checkpoint.

        The wishes lapse as soon as `is_watching` is false, or after a while if they are not renewed.
        """
        with self._changed:
            now, later = ({o.key: o for o in each if not self.is_done(o.key)} for each in (real, background))
            self._wishes[viewer] = _Wishes(now, later, time.monotonic(), is_watching)
            self._forget()
            for key in [key for key in now if key not in self._training]:
                self._training.add(key)
                self._turns.submit(self._take_turn, now[key])
            if later and not self._background_runs:
                self._background_runs = True
                threading.Thread(target=self._fill_in, name="response curves", daemon=True).start()

    def hold(self, viewer: Hashable) -> None:
        """Stop a viewer's work, but keep what is begun for a while, so that it can go on."""
        with self._changed:
            if wishes := self._wishes.get(viewer):
                begun = {key: order for key, order in wishes.real.items() if key in self._begun}
                self._wishes[viewer] = _Wishes({}, begun, time.monotonic())

    def make_way(self) -> None:
        """Keep background work off the processor for a moment, while a page is drawn."""
        self._quiet_until = time.monotonic() + _QUIET_SECONDS

    def wait(self, keys: Iterable[str], seconds: float) -> bool:
        """Wait for these runs to finish, but no longer than `seconds`. Tells whether they have."""
        keys = list(keys)
        with self._changed:
            return self._changed.wait_for(lambda: all(map(self.is_done, keys)), seconds)

    def _forget(self) -> None:
        """Drop the wishes of pages that have gone, and half-made runs that nobody wants, with their data."""
        self._wishes = {viewer: each for viewer, each in self._wishes.items() if each.age < _REAL_SECONDS}
        for key in self._begun.keys() - self._training:
            if not any(key in each.real or key in each.background for each in self._wishes.values()):
                del self._begun[key]

    def _record(self, order: Order, stop: Callable[[], bool]) -> None:
        with self._changed:
            recording = self.get(order.key) or self._begun.setdefault(order.key, Recording(order))
        with suppress(Stopped), stop_when(stop):
            while not (recording.done or stop()):
                recording.advance()
        with self._changed:
            if recording.done:
                self._finished[order.key] = recording
                self._begun.pop(order.key, None)
                self._changed.notify_all()

    def _is_wanted_now(self, key: str) -> bool:
        return any(key in each.real and each.last_for(_REAL_SECONDS) for each in list(self._wishes.values()))

    def _take_turn(self, order: Order) -> None:
        training = threading.Thread(target=self._train, args=(order,), daemon=True)
        training.start()
        training.join(_TURN_SECONDS)

    def _train(self, order: Order) -> None:
        while True:
            with threads(1 if len(self._training) > 1 else thread_count()):
                self._record(order, lambda: not self._is_wanted_now(order.key))
            with self._changed:
                # The wish may have come back while this thread was stopping.
                if self.is_done(order.key) or not self._is_wanted_now(order.key):
                    self._training.discard(order.key)
                    self._forget()
                    return

    def _must_wait(self) -> bool:
        return bool(self._training or time.monotonic() < self._quiet_until or self._others_busy())

    def _still_wishes(self, viewer: Hashable, key: str) -> bool:
        wishes = self._wishes.get(viewer)
        return wishes is not None and key in wishes.background and wishes.last_for(_BACKGROUND_SECONDS)

    def _next(self, served: dict[Hashable, float]) -> tuple[Hashable, Order] | None:
        """The most urgent wish of the viewer who has waited longest. One that is begun is finished first."""
        for viewer in sorted(self._wishes, key=lambda viewer: served.get(viewer, 0)):
            wishes = self._wishes[viewer]
            left = [order for key, order in wishes.background.items() if not self.is_done(key)]
            if left and wishes.last_for(_BACKGROUND_SECONDS):
                return viewer, next((order for order in left if order.key in self._begun), left[0])
        return None

    def _fill_in(self) -> None:
        """The one background thread. It keeps to one core, and ends when nothing is wished for."""
        served: dict[Hashable, float] = {}
        while True:
            with self._changed:
                if (chosen := self._next(served)) is None:
                    self._background_runs = False
                    return
            if self._must_wait():
                time.sleep(_QUIET_SECONDS / 3)
                continue
            with threads(1):
                self._record(chosen[1], partial(self._gives_way, chosen[0], chosen[1].key))
            if self.is_done(chosen[1].key):
                served[chosen[0]] = time.monotonic()

    def _gives_way(self, viewer: Hashable, key: str) -> bool:
        # If this very run has become a real one, breaking off its step would only lose work.
        return key not in self._training and (self._must_wait() or not self._still_wishes(viewer, key))
