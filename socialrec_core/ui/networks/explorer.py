"""The Networks page's controls and picture, and what the user has chosen in it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.spec import Spec
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.networks import NEIGHBOURS, THRESHOLD, Network, Source
from socialrec_core.plots.network_scene import (
    MOST_BUBBLES,
    Scene,
    community_map,
    is_large,
    node_scene,
)
from socialrec_core.plots.style import colour
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.network_view import continued, show_scene

VIEWS: dict[str, tuple[Side, Source]] = {
    "users": ("users", "all"),
    "items": ("items", "all"),
    "trust": ("users", "links"),
    "tags": ("items", "tags"),
}

# In one disc, more than this is a blur.
_MOST_MEMBERS = 600

_THRESHOLD = Spec(
    "number",
    THRESHOLD,
    "similarity threshold",
    "Two nodes are joined only if they are at least this similar. Trust and friend links always stay.",
)
_NEIGHBOURS = Spec(
    "integer",
    NEIGHBOURS,
    "neighbours per node",
    "How many of its most similar nodes each node chooses. It may be chosen by more.",
    low=1,
    high=30,
)
_COMMUNITIES = Spec(
    "integer",
    0,
    "communities",
    "Auto finds as many as give the highest modularity. Any other count is met by splitting or merging.",
    high=40,
)
_CORES = Spec(
    "integer",
    1,
    "cores per community",
    "A core is a node with the most edges inside its community. IMF starts training from the cores.",
    low=1,
    high=10,
)


def choose_view(data: Dataset) -> str:
    """Which of `VIEWS` to show, of those that the dataset has."""
    options = {"users": "Users", "items": "Items"}
    if data.has("links"):
        options["trust"] = "Trust" if data.directed else "Friends"
    if data.has("tags"):
        options["tags"] = "Tags"
    help = (
        "Users and Items join similar nodes, as IMF does. Trust or Friends shows the declared links alone, "
        "and Tags the items that share tags, both weighted as in STListRank-MF. "
        "Those two are offered when the dataset has links or tags."
    )
    return controls.pick("Network", options, "network", help, buttons=True, width="content")


def network_settings(view: str) -> dict[str, Any]:
    """The sliders, as arguments of `network`."""
    side, source = VIEWS[view]
    idle = "This network has declared links only." if source == "links" else ""
    return {
        "side": side,
        "source": source,
        "threshold": controls.parameter(_THRESHOLD, "net_threshold", idle),
        "neighbours": controls.parameter(_NEIGHBOURS, "net_neighbours", idle),
        "communities": controls.parameter(_COMMUNITIES, "net_communities", zero="auto"),
        "cores": controls.parameter(_CORES, "net_cores"),
    }


class Focus:
    """The selected node and the open community, which the address holds.

    The community is named by one of its nodes, because sliders renumber communities but not nodes.
    """

    def __init__(self, tab: Tab, net: Network) -> None:
        self._tab, self._net = tab, net
        self._node_key, self._inside_key = (f"net_{word}{net.side[:-1]}" for word in ("", "open_"))
        self.subject = f"{tab.data.identity} {net.side} {net.source}"
        self.node = tab.recall_id(self._node_key, net.ids)
        self.inside = tab.recall_id(self._inside_key, net.ids)
        # On a map, and within an open community, the picture follows the selected node.
        if self.node is not None and (self.inside is not None or is_large(net)) and net.degree[self.node]:
            self.inside = self.node
        self.opened = ISOLATED if self.inside is None else int(net.community[self.inside])

    def _set(self, node: int | None, inside: int | None) -> None:
        for key, position in ((self._node_key, node), (self._inside_key, inside)):
            self._tab.remember(key, None if position is None else self._net.ids.labels[position])

    def select(self, node: int | None) -> None:
        self._set(node, self.inside)

    def open(self, community: int | None) -> None:
        self._set(None, None if community is None else int(self._net.leaders[community]))


@dataclass(frozen=True)
class Picture:
    """What is on screen."""

    scene: Scene
    colours: dict[int, str]
    """Of the communities, as the whole network's picture has them."""
    selected: int | None
    hidden: tuple[str, ...]


def show_picture(net: Network, table: pd.DataFrame, focus: Focus) -> Picture:
    """Draw the network, its map if it is large, or the open community."""
    subject, opened = focus.subject, focus.opened
    if is_large(net):
        about = table.columns[-1]
        captions = [f"{about}:\n{text}" if text else "" for text in table[about].head(MOST_BUBBLES)]
        whole = continued("network", subject, partial(community_map, net, captions))
    else:
        whole = continued("network", subject, partial(node_scene, net, net.degree > 0, selected=focus.node))
    scene = whole
    if opened != ISOLATED:
        subject, palette = f"{subject} {opened}", {opened: colour(opened)} | whole.colours
        members = partial(
            node_scene,
            net,
            net.community == opened,
            selected=focus.node,
            limit=_MOST_MEMBERS,
            palette=palette,
        )
        scene = continued("community", subject, members)
    selected, pick = (None, focus.open) if scene.content["map"] else (focus.node, focus.select)
    subject += " map" * scene.content["map"]
    return Picture(scene, whole.colours, selected, show_scene(scene, "network", subject, selected, pick))
