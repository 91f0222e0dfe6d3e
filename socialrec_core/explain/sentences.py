"""The one short line that goes with each suggestion.

It follows the largest part of the model's score for which the data holds something to point at, so it
never credits friends to a model that ignores them.
"""

from collections.abc import Sequence

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.explain.reasons import FriendSuggestion, ItemSuggestion


def display_name(data: Dataset, side: Side, position: int) -> str:
    """A bare number would read as a count, so it becomes "Item 7" or "User 7"."""
    name = data.ids(side).names[position]
    return f"{side[:-1].title()} {name}" if name.isdecimal() else name


def listed(names: Sequence[str], shown: int) -> str:
    """Such as "Ann, Bo and 3 more"."""
    words = [*names[:shown], *([f"{len(names) - shown:,} more"] if len(names) > shown else [])]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(data: Dataset, side: Side, positions: Sequence[int], shown: int) -> str:
    # Only the first few names are looked up. The rest are only counted.
    names = [display_name(data, side, each) for each in positions[:shown]]
    return listed(names + [""] * len(positions[shown:]), shown)


def people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def distance(kilometres: float) -> str:
    return f"{1000 * kilometres:.0f} m" if kilometres < 1 else f"{kilometres:,.1f} km"


def liking(data: Dataset) -> str:
    """The verb for what a list aims at."""
    return "liked" if data.has("ratings") else "visited" if data.has("places") else "chosen"


def _strongest_line(parts: dict[str, float], lines: dict[str, str], otherwise: str) -> str:
    helping = sorted((name for name in parts if parts[name] > 0), key=lambda name: -parts[name])
    return next((lines[name] for name in helping if lines.get(name)), otherwise)


def item_reason(data: Dataset, found: ItemSuggestion) -> str:
    by = f"{liking(data).capitalize()} by"
    popular = f"{by} {people(found.fans)}" if found.fans else f"Not yet {liking(data)} by anyone"
    rated = found.ratings and f"Rated {found.ratings[1]:.1f} by {people(found.ratings[0])}"
    count = len(found.friends)
    friends = (
        f"{by} {count} friends" if count > 1 else f"{by} a friend, {named(data, 'users', found.friends, 1)}"
    )
    near = f"Goes with {named(data, 'items', found.near[:1], 1)}" if found.near else ""
    tags = f"Also tagged {listed([data.tag_names[tag] for tag in found.tags[:2]], 2)}" if found.tags else ""
    place = ""
    if found.nearest_place:
        place = (
            f"{distance(found.nearest_place[1])} from {display_name(data, 'items', found.nearest_place[0])}"
        )
    lines = {
        "popularity": popular,
        "item's bias": rated or popular,
        **dict.fromkeys(("friends", "friends' ratings"), friends if count else ""),
        "friends of friends": f"{by} friends of friends",
        **dict.fromkeys(("item-to-item weights", "similar items", "taste match"), near),
        "similar users": f"{by} people with a similar taste" if found.fans else "",
        "chosen by the user's communities": popular,
        "tags": tags,
        "distance": place,
        "like the user's own": place or tags,
        "chance": "Picked at random",
    }
    return _strongest_line(found.parts, lines, rated or popular)


def friend_reason(data: Dataset, found: FriendSuggestion) -> str:
    count, degree = len(found.friends), data.friends[[found.user]].nnz
    common = (
        f"{count} friends in common" if count > 1 else f"A friend of {named(data, 'users', found.friends, 1)}"
    )
    both = f"Has also {liking(data)} {named(data, 'items', found.items, 1)}" if found.items else ""
    popular = f"Has {degree:,} friend{'s' * (degree != 1)}"
    lines = {
        **dict.fromkeys(("shared friends", "friends of friends"), common if count else ""),
        "shared items": both,
        "similar taste": both or "Has a similar taste",
        "same community": "In the same community",
        "friends of similar users": "A friend of people with a similar taste",
        "popularity": popular,
    }
    return _strongest_line(found.parts, lines, popular)
