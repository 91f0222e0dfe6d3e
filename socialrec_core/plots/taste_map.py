"""The map of taste as plain values for the browser's canvas, in the colours of the Networks page."""

import base64
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import triu

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.data.sparse import row_sizes
from socialrec_core.explain.taste import Layout, layout_of
from socialrec_core.graphs.communities import ISOLATED
from socialrec_core.graphs.layout import inherit_colours
from socialrec_core.graphs.networks import Network, network
from socialrec_core.plots.style import GREY, PALETTE

# A user's mark is one byte: a place in the palette or none, and two flags. paint.js reads it.
_NO_COLOUR, _CORE, _LEADER = 15, 16, 32
_LARGEST_INT16 = 32767
# Among 800 active users there can be 50,000 friendships, far more than a browser should be sent.
_MOST_LINKS = 5000


def _packed(array: np.ndarray) -> str:
    return base64.b64encode(array.tobytes()).decode()


def frame(places: np.ndarray, iteration: int = 0) -> dict[str, Any]:
    """Places as 16-bit whole numbers and one scale, which is a fifth of their size as JSON."""
    scale = float(np.abs(places).max()) / _LARGEST_INT16 or 1.0
    return {"at": iteration, "scale": scale, "xy": _packed(np.round(places / scale).astype("<i2"))}


def marks(colours: np.ndarray, cores: np.ndarray, leaders: np.ndarray) -> str:
    """Each user's place in the palette, negative for none, and whether they are a core or a leader."""
    shades = np.where(colours < 0, _NO_COLOUR, colours % len(PALETTE))
    return _packed((shades + _CORE * cores + _LEADER * (cores & leaders)).astype(np.uint8))


def colours_like(community: np.ndarray, shown: np.ndarray) -> np.ndarray:
    """For each node, the palette's colour that most of its community has in the partition `shown`."""
    both = (community != ISOLATED) & (shown != ISOLATED)
    worn = np.zeros((community.max() + 1, len(PALETTE)))
    np.add.at(worn, (community[both], shown[both] % len(PALETTE)), 1)
    return np.append(inherit_colours(worn), ISOLATED)[community]


def user_marks(data: Dataset, layout: Layout, own: Network | None) -> str:
    """The marks of the layout's users: by a model's `own` communities, or else by the Networks page's."""
    usual = network(data)
    net = own or usual
    colours = colours_like(own.community, usual.community) if own else usual.community
    return marks(colours[layout.users], net.core[layout.users], net.rank[layout.users] == 0)


def names_of(data: Dataset, side: Side, positions: np.ndarray | list[int]) -> list[str]:
    """Names to show. A bare number would read as a score, so it becomes ``item 207``."""
    return [f"{side[:-1]} {name}" if name.isdecimal() else name for name in data.ids(side).names[positions]]


def cast(key: str, users: Sequence[str], items: Sequence[str], links: Sequence[Sequence[int]] = ()) -> dict:
    """Who is drawn. The browser takes it for the same cast while `key` stays the same."""
    people = {"names": [*map(str, users), *map(str, items)], "users": len(users), "links": list(links)}
    return {"key": key, "palette": PALETTE, "grey": GREY, **people}


def friendships(data: Dataset, users: np.ndarray) -> list[list[int]]:
    """The friendships among `users`, as pairs of places in that list. An even sample, if there are many."""
    links = triu(data.friends[users][:, users], k=1, format="coo")
    return np.column_stack([links.row, links.col])[:: links.nnz // _MOST_LINKS + 1].tolist()


@cached
def cast_of(data: Dataset, by_ratings: bool) -> dict[str, Any]:
    """The cast of a dataset's map, and a sentence that says so if it is a sample."""
    layout, active = layout_of(data, by_ratings), np.count_nonzero(row_sizes(data.matrix))
    samples = [
        f"the {len(drawn):,} {kind} of {count:,} {side}"
        for drawn, kind, count, side in (
            (layout.users, "most active", active, "users"),
            (layout.items, "best-known", len(data.items), "items"),
        )
        if len(drawn) < count
    ]
    names = names_of(data, "users", layout.users), names_of(data, "items", layout.items)
    sampled = f"A sample: {' and '.join(samples)}." if samples else ""
    return cast(data.fingerprint, *names, friendships(data, layout.users)) | {"sampled": sampled}
