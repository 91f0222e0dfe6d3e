"""The datasets that a tab can choose from, and how its choice becomes a `Dataset`."""

from dataclasses import dataclass, field
from functools import cache

from socialrec_core.data import world
from socialrec_core.data.catalogue import CATALOGUE, fetch, is_cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.filters import filtered
from socialrec_core.data.samples import SAMPLES, sample
from socialrec_core.data.spec import Value, unknown
from socialrec_core.models.method import method
from socialrec_core.ui.tab import server
from socialrec_core.ui.tab.shelf import Shelf

LIST_MODEL = "social-ease"


def default_name() -> str:
    return next(iter(server.datasets), "films")


@dataclass(frozen=True)
class Source:
    """All that the address says of the dataset."""

    name: str = field(default_factory=default_name)
    """An entry of the picker, never a path."""
    filters: dict[str, int] = field(default_factory=dict)
    liked: str | float | None = None
    """Which ratings count as liked, if not those that the dataset was loaded with."""
    dials: dict[str, Value] = field(default_factory=dict)
    """Those of the synthetic world's dials that are not at their defaults."""


def turned(dials: dict[str, Value]) -> dict[str, Value]:
    return {name: value for name, value in dials.items() if value != world.DIALS[name].default}


def names(shelf: Shelf) -> list[str]:
    """The picker's entries: from the command line, the tab's own, synthetic ones, then downloaded ones."""
    downloaded = filter(is_cached, CATALOGUE)
    return list(dict.fromkeys([*server.datasets, *shelf.datasets, *SAMPLES, world.NAME, *downloaded]))


_downloaded = cache(fetch)


def whole(source: Source, shelf: Shelf) -> Dataset:
    """The picker's entry as it was loaded. A link never starts a download."""
    name = source.name
    if name not in names(shelf):
        raise unknown("dataset", name, names(shelf))
    if own := server.datasets.get(name) or shelf.datasets.get(name):
        return own
    if name == world.NAME:
        return world.world(**world.checked_dials(source.dials))
    return sample(name) if name in SAMPLES else _downloaded(name)


def build(source: Source, shelf: Shelf) -> Dataset:
    data = filtered(whole(source, shelf), **source.filters)
    return data if source.liked is None else data.with_liked(source.liked)


def first_model(data: Dataset, page: str = "") -> str:
    """The paper's model that suits this data. Recommend, which is about lists, opens on the best at those."""
    if page == "Recommend":
        return LIST_MODEL
    wanted = ("imf",) if data.has("ratings") else ("mrnmf", "bpr")
    return next((name for name in wanted if not method(name).lacks(data)), "popular")
