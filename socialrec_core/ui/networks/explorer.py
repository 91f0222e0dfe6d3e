"""The Networks page's controls and picture, and what the user has chosen in it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.networks import NEIGHBOURS, THRESHOLD, Network, Source
from socialrec_core.models.params import Spec
from socialrec_core.plots.network_scene import (
    MOST_BUBBLES,
    Scene,
    choose_nodes,
    community_map,
    is_large,
    node_scene,
)
from socialrec_core.plots.style import colour
from socialrec_core.ui.tab.state import current_tab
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


@dataclass
class Focus:
    """What this tab is looking at in one network."""

    subject: str = ""
    node: int | None = None
    inside: int | None = None
    """A node of the community that is open. Sliders renumber communities, but not nodes."""

    def select(self, node: int | None) -> None:
        self.node = node

    def open(self, node: int | None) -> None:
        self.node, self.inside = None, node

    def opened(self, net: Network) -> int:
        """The open community, or `ISOLATED` for none. On a map, choosing a node opens its community."""
        if self.node is not None and (self.inside is not None or is_large(net)) and net.degree[self.node]:
            self.inside = self.node
        return ISOLATED if self.inside is None else int(net.community[self.inside])


def focus_on(subject: str) -> Focus:
    if (focus := current_tab().keep(Focus)).subject != subject:
        focus.subject, focus.node, focus.inside = subject, None, None
    return focus


def show_picture(net: Network, table: pd.DataFrame, focus: Focus) -> tuple[Scene, dict[int, str]]:
    """Draw the network, its map if it is large, or the open community. Also gives the colours."""
    if is_large(net):
        subject, about = f"{focus.subject} map", table.columns[-1]
        captions = [f"{about}:\n{text}" if text else "" for text in table[about].head(MOST_BUBBLES)]
        whole = continued("network", focus.subject, lambda last: community_map(net, captions, last))
    else:
        subject, nodes = focus.subject, choose_nodes(net, net.degree > 0)
        whole = continued("network", focus.subject, lambda last: node_scene(net, nodes, last))
    scene, opened = whole, focus.opened(net)
    if opened != ISOLATED:
        members = choose_nodes(net, net.community == opened, focus.node, limit=_MOST_MEMBERS)
        subject, palette = f"{focus.subject} {opened}", {opened: whole.colours.get(opened, colour(opened))}
        scene = continued("community", subject, lambda last: node_scene(net, members, last, palette=palette))

    def pick(key: int | None) -> None:
        if scene.content["map"]:
            focus.open(None if key is None else int(net.leaders[key]))
        else:
            focus.select(key)

    show_scene(scene, "network", subject, None if scene.content["map"] else focus.node, pick)
    return scene, whole.colours
