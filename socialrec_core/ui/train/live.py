"""Plays the Train page's runs: the buttons, the status line and the growing curves."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.protocols import PROTOCOLS, metric
from socialrec_core.plots.grid import Panel, grid
from socialrec_core.plots.training import training_panels
from socialrec_core.ui.tab.state import Tab, current_tab
from socialrec_core.ui.tasks.progress import wait_for
from socialrec_core.ui.train.player import KS, LiveRun, Player, lines_to_beat
from socialrec_core.ui.widgets.live_chart import LiveChart
from socialrec_core.ui.widgets.text import plain

# A browser needs a good part of this to draw one frame.
_FRAME_SECONDS, _SLOW_FRAME_SECONDS = 0.25, 0.6
_PANELS_IN_VIEW = 6
# A metric has settled once it stays within this share of its final value.
_SETTLED = 0.0025
_QUICK_INTERACTIONS, _HEAD_START_SECONDS = 200_000, 0.04


@dataclass
class Playing:
    player: Player | None = None
    usual: tuple[str, ...] | None = None
    """The protocols that suit the model on screen."""


def player_for(data: Dataset) -> Player:
    """This script run's own player, since the run before may still be going. Another dataset starts anew."""
    kept = current_tab().keep(Playing)
    last = kept.player
    player = last.hand_over() if last and last.data.fingerprint == data.fingerprint else Player(data)
    kept.player = player
    if last:
        last.pause()
    return player


def _on_player(action: Callable[[Player], None]) -> Callable[[], None]:
    kept = current_tab().keep(Playing)
    return lambda: action(kept.player) if kept.player else None


def _play_button(player: Player, slot: DeltaGenerator) -> None:
    if player.playing and player.unfinished:
        label, icon, action, help = (
            "Pause",
            "pause",
            Player.pause,
            "Stop here. Play goes on from the same point.",
        )
    else:
        label, icon, action, help = "Play", "play_arrow", Player.play, "Go on, or replay a finished run."
    slot.button(label, label, help, _on_player(action), icon=f":material/{icon}:", type="primary", width=96)


def transport(player: Player) -> DeltaGenerator:
    """Play or pause, step and reset. Returns the first button's place, for `play` to keep up to date."""
    slot = st.empty()
    _play_button(player, slot)
    st.button("Step", help="Train one iteration.", on_click=_on_player(Player.ask_step))
    st.button("Reset", help="Go back to iteration 0 and wait.", on_click=_on_player(Player.reset))
    return slot


def _progress(live: LiveRun, playing: bool) -> str:
    assert live.progress is not None
    point, run = live.curve[-1], live.run
    took = f"{point.seconds:.2f} s" if point.seconds >= 0.1 else f"{1000 * point.seconds:.0f} ms"
    if run is None:
        return f"{'Training' if playing else 'Paused'} at iteration {point.iteration}"
    if run.ending == "converged":
        return (
            f"Converged at iteration {point.iteration} in {took}" if point.iteration else f"Fitted in {took}"
        )
    ending = "Diverged after" if run.ending == "diverged" else "Reached its limit at"
    return f"{ending} iteration {point.iteration} in {took}"


def _settled(live: LiveRun, name: str) -> str:
    """Since when a finished run's metric has hardly moved, if that was before its end."""
    if live.run is None or live.run.ending == "diverged":
        return ""
    since = live.drawn.settled(name, _SETTLED)
    return "" if since is None else f" (within {_SETTLED:.2%} from iteration {since})"


def _status(player: Player) -> str:
    """How far the first run has come, and its headline metric beside the baseline's."""
    live = player.runs[0]
    assert live.progress is not None
    measure = metric(PROTOCOLS[live.recipe.protocols[0]].headline)
    value = (live.run.scores if live.run else live.drawn.latest)[measure.name]
    lines = lines_to_beat(player.data, live.recipe, None if live.run else player.sample)
    label, scores = next(iter(lines.items()))
    lead = (value - scores[measure.name]) * (1 if measure.higher_is_better else -1)
    verdict = (
        ":green-badge[ahead of]" if lead > 5e-5 else ":orange-badge[behind]" if lead < -5e-5 else "level with"
    )
    parts = [f"**{_progress(live, player.playing)}**"]
    if math.isfinite(lead):
        own = f"{plain(measure.label)} **{value:.4f}**{_settled(live, measure.name)}"
        parts.append(f"{own} {verdict} {label} {scores[measure.name]:.4f}")
    else:
        parts.append(
            f"too little validation data for {plain(measure.label)}: load more, or score it another way"
        )
    return " · ".join([*parts, f":gray[{measure.protocol.title}]"])


def _draw(player: Player, chart: LiveChart) -> list[Panel]:
    """Draw the panels that fit the window, and return the rest."""
    leading = player.runs[0]
    curves = [live.drawn for live in player.runs if live.progress]
    lines = lines_to_beat(player.data, leading.recipe, player.sample)
    panels = training_panels(leading.recipe.protocols, KS, curves, player.earlier, lines)
    sample = leading.progress and leading.progress.sample
    note = f"Curves use a fixed sample of {sample:,} users; final figures use all." if sample else ""
    chart.show(grid(panels[:_PANELS_IN_VIEW], note))
    return panels[_PANELS_IN_VIEW:]


def answer_slider(player: Player, tab: Tab, chart: LiveChart) -> None:
    """If a parameter has just changed, draw the new run's first point ahead of the rest of the page.

    On large data a first step takes long enough to need the page's spinner, so it waits its turn.
    """
    if not player.runs or not player.runs[0].progress or player.data.matrix.nnz > _QUICK_INTERACTIONS:
        return
    old, *overlaid = (live.recipe for live in player.runs)
    shared = (tab.model, tab.preset, tab.seed, replace(tab.holdout, hide_links=old.holdout.hide_links))
    if (old.model, old.preset, old.seed, old.holdout) != shared:
        return
    if (new := old.having(vars(tab.params))) != old:
        player.load([new, *overlaid])
        # `play` meets the same error, once the controls that can undo it are on the page.
        with suppress(SocialrecError):
            player.runs[0].advance()
            _draw(player, chart)
            # A browser handles what arrives together as one batch, and controls are slow to redraw.
            time.sleep(_HEAD_START_SECONDS)


def _train_for_a_frame(player: Player, slow: bool) -> None:
    deadline = time.monotonic() + (_SLOW_FRAME_SECONDS if slow else _FRAME_SECONDS)
    # A click starts the next script run while this one is still here, so look for its effect at each step.
    runs = player.runs
    while player.playing and player.runs is runs and time.monotonic() < deadline:
        if not (unfinished := [live for live in runs if live.run is None]):
            return
        for live in unfinished:
            (live.step if slow else live.advance)()
        if slow:
            time.sleep(max(0, deadline - time.monotonic()))


def _first_step(player: Player, live: LiveRun) -> None:
    lines_to_beat(player.data, live.recipe, player.sample)
    if live.progress is None:
        live.advance()


def play(player: Player, chart: LiveChart, button: DeltaGenerator, slow: bool) -> list[Panel]:
    """Train and draw until every run has ended or is paused. Returns the panels that did not fit.

    Any click ends this script run at its next drawing, and the next one goes on from the same step.
    """
    was_playing = player.playing and player.unfinished
    status, notices = st.container(key="status").empty(), st.container()
    chart.place()
    for live in player.runs:
        if live.progress is None:
            with notices:
                key = (player.data.fingerprint, live.recipe, id(live))
                wait_for(f"Preparing {live.recipe.method.title}", key, partial(_first_step, player, live))
    while player.steps_asked:
        player.steps_asked -= 1
        for live in player.unfinished:
            live.step()
    while True:
        for run in player.newly_finished():
            current_tab().record(run)
        rest = _draw(player, chart)
        status.markdown(_status(player))
        if not (player.playing and player.unfinished):
            break
        _train_for_a_frame(player, slow)
    if was_playing and not player.unfinished:
        _play_button(player, button)
    for live in player.runs:
        assert live.progress is not None
        if notice := live.run.notice if live.run else live.progress.step.notice:
            kept = " The last finite model is shown." if live.run and live.run.ending == "diverged" else ""
            notices.warning(plain(f"{live.recipe.label}: {notice}{kept}"), icon=":material/warning:")
    return rest
