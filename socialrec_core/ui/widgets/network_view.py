"""The interactive network canvas. Its scripts are in network_canvas/, and it loads nothing else."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from socialrec_core.graphs.layout import Arrangement
from socialrec_core.graphs.networks import Network
from socialrec_core.plots.network_scene import EDGE_KINDS, Scene
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.widgets.controls import sent
from socialrec_core.ui.widgets.source import source
from socialrec_core.ui.widgets.text import plain

_FOLDER = Path(__file__).with_name("network_canvas")
_MATCHES_OFFERED = 6

Pick = Callable[[int | None], None]


def show_scene(
    scene: Scene,
    key: str,
    subject: str = "",
    selected: int | None = None,
    on_pick: Pick | None = None,
    height: int | None = None,
) -> tuple[str, ...]:
    """Draw a scene. `on_pick` gets the key of a clicked node, or None for the background, before the rerun.

    Scenes of one `subject` keep the camera and glide into one another. Without a `height` it fits the window.
    Returns the kinds of edge that are switched off in its legend, which the address holds too.
    """
    tab = current_tab()
    hidden: tuple[str, ...] = tab.recall(
        f"{key}_hide", (), lambda text: tuple(kind for kind in EDGE_KINDS if kind in text)
    )

    def toggled() -> None:
        if click := sent(key, "toggled"):
            tab.remember(f"{key}_hide", click["hidden"])

    def picked() -> None:
        if on_pick and (click := sent(key, "picked")):
            on_pick(click["key"] if click["key"] in scene.content["nodes"]["key"] else None)

    # Registering the same source again is free, and a new Streamlit runtime, as in tests, needs it.
    canvas = st.components.v2.component(
        "network",
        html=source(_FOLDER / "view.html"),
        css=source(_FOLDER / "view.css"),
        js=source(_FOLDER / "paint.js", _FOLDER / "view.js"),
    )
    data = {"scene": scene.content | {"subject": subject}, "selected": selected, "height": height}
    canvas(key=key, data=data | {"hidden": hidden}, on_picked_change=picked, on_toggled_change=toggled)
    return hidden


@dataclass
class Arrangements:
    """Where the nodes of a tab's pictures last lay, with what each showed, by the picture's key."""

    last: dict[str, tuple[str, Arrangement | None]] = field(default_factory=dict)


def continued(key: str, subject: str, build: Callable[[Arrangement | None], Scene]) -> Scene:
    """Build a scene from this tab's last arrangement under `key`, if that was of the same `subject`."""
    arrangements = current_tab().keep(Arrangements).last
    last_subject, last = arrangements.get(key, (None, None))
    scene = build(last if last_subject == subject else None)
    arrangements[key] = subject, scene.arrangement
    return scene


def search_box(net: Network, key: str, on_pick: Pick) -> None:
    """Picks the best match for what is typed, drawn or not, and offers the next few."""

    def matches() -> list[int]:
        return net.ids.search(st.session_state[key], net.degree)[:_MATCHES_OFFERED].tolist()

    query = st.text_input(
        f"Find {'a user' if net.side == 'users' else 'an item'}",
        key=key,
        placeholder="Name or id, then Enter",
        icon=":material/search:",
        help="Part of a name is enough. Nodes that are not drawn are found too.",
        on_change=lambda: on_pick(found[0]) if (found := matches()) else None,
    )
    found = matches()
    if query.strip() and not found:
        st.caption("Nothing matches. Try a shorter part of the name.")
    if len(found) > 1 and net.ids.labels[found[0]] != query.strip():
        row = st.container(horizontal=True, gap="xsmall")
        for node in found:
            row.button(plain(net.ids.names[node][:28]), key=f"{key}:{node}", on_click=on_pick, args=(node,))
