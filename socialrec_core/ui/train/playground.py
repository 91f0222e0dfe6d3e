"""Mounts the playground, applies the changes that it sends, and answers its requests for runs.

The scripts in canvas/ draw it. They come in two components: the playground itself, whose changes rerun the
page, and a small courier inside a fragment, whose requests rerun only that fragment.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import streamlit as st

from socialrec_core.data.spec import Spec
from socialrec_core.errors import ParameterError
from socialrec_core.ui.tab.address import Location
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.tasks.task import any_running
from socialrec_core.ui.train import letters, what_if
from socialrec_core.ui.train.lineup import Lineup, Visit, at_usual_lengths
from socialrec_core.ui.train.recorder import Recorder
from socialrec_core.ui.train.recording import Order
from socialrec_core.ui.train.responses import LARGE_INTERACTIONS, flat_note
from socialrec_core.ui.widgets.controls import sent
from socialrec_core.ui.widgets.source import source
from socialrec_core.ui.widgets.taste_view import map_component

RECORDER = Recorder(any_running)
URL_KEYS = ("slow", "deck", "person")

_FOLDER = Path(__file__).with_name("canvas")
_SCRIPTS = ("runs", "player", "curve", "slider", "ladder", "map_panel", "score_panel", "playground")
_SLOW = Spec("switch", False, "slow motion", "", name="slow")
_DECK = Spec("choice", "sliders", "deck", "", options=("sliders", "repairs"), name="deck")

# How long a letter is held back for a run that may be about to finish: with the page, and later on.
_FIRST_PATIENCE_SECONDS, _PATIENCE_SECONDS = 0.05, 0.3
# Answering takes time from training, so letters are held longer when many runs are waiting.
_PATIENCE_SECONDS_PER_RUN, _LONGEST_PATIENCE_SECONDS = 0.1, 2.0
# How long the browser waits before it asks again. For background runs that grows with the number of tabs.
_SOON_MS, _LEISURE_MS, _MS_PER_TAB, _LONGEST_MS = 20, 700, 70, 4000

# Letters and scenes are numbered from the clock, so that a restarted server repeats no number.
_numbers = count(time.time_ns() // 10**6)


def _patience() -> float:
    busy = min(_PATIENCE_SECONDS_PER_RUN * RECORDER.backlog, _LONGEST_PATIENCE_SECONDS)
    return max(_PATIENCE_SECONDS, busy)


def _is_on_train(location: Location) -> bool:
    return location.page == "Train"


def _usual_deck(tab: Tab) -> str:
    return "repairs" if tab.preset == "paper" and tab.params.repairs() else "sliders"


def _show_deck(tab: Tab, deck: str) -> None:
    tab.remember("deck", None if deck == _usual_deck(tab) else _DECK.check(deck))


def _apply(tab: Tab, lineup: Lineup, change: dict[str, Any]) -> None:
    visit, main = tab.keep(Visit), lineup.main
    if "values" in change:
        tab.set_parameters(main.base.model, change["values"])
        _show_deck(tab, "sliders")
    elif "rung" in change:
        order = lineup.ladder[change["rung"]][1]
        preset = "recommended" if order is lineup.ladder[-1][1] else "paper"
        tab.set_sliders(main.base.model, preset, order.params.changes(preset))
        _show_deck(tab, "repairs")
    elif "deck" in change:
        _show_deck(tab, change["deck"])
    elif "whatIf" in change:
        what_if.enter(tab)
    elif "slow" in change:
        tab.remember("slow", change["slow"] or None)
    elif "person" in change:
        at, drawn = change["person"], main.layout.users
        tab.remember("person", main.data.users.labels[drawn[at]] if 0 <= at < len(drawn) else None)
    elif "stop" in change:
        # Stopping a response leaves the finished run as it is.
        running = not all(RECORDER.is_done(order.key) for order in lineup.real)
        visit.stopped, visit.asked = main.key if change["stop"] and running else "", set()
        RECORDER.hold(visit)
    elif "draw" in change:
        groups = {each.spec.name: each.orders for each in lineup.responses}
        orders = groups.get(change["draw"]) or [order for _, order in lineup.ladder]
        visit.asked |= {order.key for order in orders}


def _apply_changes(tab: Tab, lineup: Lineup) -> None:
    visit = tab.keep(Visit)
    tab.note_change()
    for change in sent("playground", "changes") or ():
        if change["number"] > visit.confirmed:
            visit.confirmed = change["number"]
            try:
                _apply(tab, lineup, change)
            except ParameterError as error:
                visit.problem = str(error)


@dataclass(eq=False)
class _Correspondence:
    """The letters that follow one run of the page. They hold its scene until the browser has that."""

    tab: Tab
    lineup: Lineup
    person: int | None
    scene: letters.Plain = field(default_factory=dict)
    reruns_when_done: bool = False
    has_written: bool = False

    def __post_init__(self) -> None:
        self.visit, self.large = self.tab.keep(Visit), self.lineup.main.data.matrix.nnz > LARGE_INTERACTIONS
        self.stopped = self.visit.stopped == self.lineup.main.key

    def may_train(self, order: Order) -> bool:
        return not self.large or order.key in self.visit.asked or RECORDER.is_done(order.key)

    def waits(self, orders: Sequence[Order]) -> bool:
        return not all(order.key == self.lineup.main.key or self.may_train(order) for order in orders)

    def _runs(self, orders: Sequence[Order]) -> letters.Plain:
        lineup, real, runs = self.lineup, {order.key for order in self.lineup.real}, {}
        for order in orders:
            if (recording := RECORDER.get(order.key)) and (recording.done or order.key in real):
                whole = order.key == lineup.main.key
                runs[order.key] = letters.run_letter(order, recording, lineup.measures, whole)
        return runs

    def _keep_finished(self) -> None:
        for order in self.lineup.real:
            recording = RECORDER.get(order.key)
            if order.key not in self.visit.in_history and recording and (run := recording.run_for(order)):
                self.tab.record(at_usual_lengths(run))
                self.visit.in_history.add(order.key)

    def _about_main(self, wants_cast: bool) -> letters.Plain:
        main, recording = self.lineup.main, RECORDER.get(self.lineup.main.key)
        if recording is None:
            return {}
        letter: letters.Plain = {
            "baselines": letters.baselines_letter(recording, self.lineup.measures),
            "person": letters.person_letter(main, recording, self.person),
        }
        if recording.frames and (wants_cast or self.visit.cast_sent != main.mapped.fingerprint):
            letter["cast"], self.visit.cast_sent = main.cast, main.mapped.fingerprint
        return letter

    def write(self) -> letters.Plain:
        """Start what the browser wants, and tell it what is ready."""
        lineup, wants, self.visit.wants = self.lineup, self.visit.wants or {}, None
        # The browser may skip a letter that the next one follows closely.
        scene = None if wants.get("scene") == self.scene["number"] else self.scene
        is_first, self.has_written = not self.has_written, True
        keys = [key for key in wants.get("keys", ()) if key in lineup.orders]
        wanted = [*lineup.real, *lineup.earlier] if scene else [lineup.orders[key] for key in keys]
        real = [order.key for order in lineup.real]
        if not self.stopped:
            background = [] if scene else list(filter(self.may_train, wanted))
            RECORDER.want(self.visit, lineup.real, background, partial(_is_on_train, self.tab.location))
            RECORDER.wait(real, _FIRST_PATIENCE_SECONDS if scene else _patience())
        finished = all(map(RECORDER.is_done, real))
        runs = self._runs(wanted)
        self._keep_finished()
        if finished and self.reruns_when_done and not is_first:
            st.rerun()
        self.reruns_when_done &= not finished
        notes = {
            each.spec.name: flat_note(each, [RECORDER.get(order.key) for order in each.orders])
            for each in lineup.responses
            if not each.idle and all(RECORDER.is_done(order.key) for order in each.orders)
        }
        leisure = min(max(_LEISURE_MS, _MS_PER_TAB * RECORDER.viewers), _LONGEST_MS)
        soon = scene or not finished or lineup.main.key in runs
        letter = {"number": next(_numbers), "scene": scene, "runs": runs, "notes": notes}
        return letter | {"wait": _SOON_MS if soon else leisure} | self._about_main(bool(wants.get("cast")))


@st.fragment
def _courier(correspondence: _Correspondence) -> None:
    def asked() -> None:
        correspondence.visit.wants = sent("courier", "wants")

    if correspondence.tab.page_is_behind:
        st.rerun()
    component = st.components.v2.component("courier", js=source(_FOLDER / "courier.js"))
    component(key="courier", data=correspondence.write(), on_wants_change=asked)


def show(tab: Tab, lineup: Lineup, reruns_when_done: bool) -> None:
    """Draw the playground. With `reruns_when_done`, the page runs again once its runs have finished."""
    RECORDER.make_way()
    tab.page_is_behind = False
    visit = tab.keep(Visit)
    if visit.stopped != lineup.main.key:
        visit.stopped = ""
    person = tab.recall_id("person", tab.data.users)
    post = _Correspondence(tab, lineup, person, reruns_when_done=reruns_when_done)
    asked = [each.spec.name for each in lineup.responses if post.large and not post.waits(each.orders)]
    rungs = [order for _, order in lineup.ladder]
    deck = tab.recall("deck", _usual_deck(tab), lambda text: str(_DECK.check(text)))
    post.scene = letters.scene_letter(lineup, post.large, post.waits) | {
        "number": next(_numbers),
        "confirmed": visit.confirmed,
        "problem": visit.problem,
        "stopped": post.stopped,
        "asked": asked + ["ladder"] * (post.large and not post.waits(rungs)),
        "slow": tab.recall("slow", False, lambda text: bool(_SLOW.check(text))),
        "deck": deck if rungs else "sliders",
    }
    visit.problem = ""
    playground = map_component("playground", _FOLDER, _SCRIPTS)
    playground(key="playground", on_changes_change=partial(_apply_changes, tab, lineup))
    _courier(post)
