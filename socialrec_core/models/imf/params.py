"""IMF's parameters."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.graphs.networks import NEIGHBOURS, THRESHOLD
from socialrec_core.models.params import changed, choice, integer, number, switch
from socialrec_core.models.parts.rating import IMF_PAPER_VALUES, RatingParams

SIDES: tuple[Side, ...] = ("users", "items")

_OF_NETWORKS = ("omega", "user_communities", "item_communities", "threshold", "neighbours", "core_share")


def _community_count(side: str) -> Any:
    help = f"How many communities to find in the {side} network. At 0, modularity decides."
    return integer(0, f"{side} communities", help, 0, 60, main=True)


def _start_repair(title: str, help: str) -> Any:
    return switch(True, title, help, paper=False, only_if=("start", "communities"))


@dataclass(frozen=True)
class IMFParams(RatingParams):
    PUBLISHED = IMF_PAPER_VALUES | {"omega": "0.6"}

    omega: float = number(
        0.6,
        "community share",
        "How much a node follows its community and its cores. For the rest, it follows its own neighbours.",
        0,
        1,
        symbol="ω",
        main=True,
    )
    user_communities: int = _community_count("user")
    item_communities: int = _community_count("item")
    start: str = choice(
        "communities",
        "start",
        "Start from the communities, or at random to see what that start buys.",
        ("communities", "random"),
    )
    threshold: float = number(
        THRESHOLD, "similarity threshold", "The least similarity that makes an edge.", 0, 1
    )
    neighbours: int = integer(
        NEIGHBOURS, "neighbours", "The most similarity edges that a node chooses.", 1, 50
    )
    core_share: float = number(
        0.2,
        "share of cores",
        "The best-connected share of each community that are its cores. There is always at least one.",
        0,
        1,
        paper=0,
        carried_by="mix_neighbours",
    )
    shared_space: bool = _start_repair(
        "one latent space",
        "Solve the core items against U*. Factorised apart, U* and V* multiply unrelated axes.",
    )
    mix_neighbours: bool = _start_repair(
        "mix in neighbours",
        "Average the cores' and neighbours' vectors. As printed, one core's vector is only lengthened.",
    )
    equation_7: str = choice(
        "outside",
        "reading of eq. 7",
        "Whose similarity lengthens a starting vector: the neighbours outside the community, as the paper's "
        "Property 4 says, or all of them. With example it shortens the vector, as in the worked example.",
        ("outside", "all", "example"),
        only_if=("mix_neighbours", False),
    )
    place_isolated: bool = _start_repair(
        "place isolated nodes", "Start a node with no edge from the mean core, not at random."
    )
    pull: float = number(
        1,
        "lasting pull",
        "How hard users and items are held near their community and their neighbours all through training, "
        "in multiples of a level found from the training data. At 0 the networks only give the start.",
        0,
        100,
        paper=0,
        symbol="λ",
        log=True,
        main=True,
        repair=True,
    )
    solver: str = changed(RatingParams, "solver", paper="als")
    learning_rate: float = changed(RatingParams, "learning_rate", main=False)

    @property
    def uses_networks(self) -> bool:
        return self.start == "communities" or self.pull > 0

    def network_settings(self, side: Side) -> dict[str, Any]:
        """The keywords of `network` for the users' or the items' network."""
        count = self.user_communities if side == "users" else self.item_communities
        shared = {name: getattr(self, name) for name in ("threshold", "neighbours", "core_share")}
        return shared | {"communities": count}

    def idle_reason(self, name: str, data: Dataset | None = None, varied: Collection[str] = ()) -> str:
        if name in _OF_NETWORKS and not self.uses_networks and not {"start", "pull"} & set(varied):
            return f"{self.specs()[name].label} does nothing with a random start and no lasting pull."
        return super().idle_reason(name, data, varied)
