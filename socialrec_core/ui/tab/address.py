"""The codec between a `Tab` and the address in the browser's bar.

The address holds the dataset, the split, every model's sliders, and the values of the page's own controls.
Whatever is at its default is left out. A value that makes no sense falls back to its default, with a message.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from socialrec_core.data import world
from socialrec_core.data.filters import FILTERS
from socialrec_core.data.liked import checked_liked
from socialrec_core.data.spec import Spec, unknown
from socialrec_core.data.splits import splitter
from socialrec_core.errors import SocialrecError
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS
from socialrec_core.ui.tab.datasets import Source
from socialrec_core.ui.widgets.text import notify
lazy from socialrec_core.ui.tab.state import Tab

Query = dict[str, str]

PRESET = Spec(
    "choice",
    "recommended",
    "preset",
    "Recommended has every repair on. Paper is the published form with the published values.",
    options=PRESETS,
    name="preset",
)
TRAIN_SHARE: Spec = Spec(
    "number",
    0.8,
    "training share",
    "The share of the data to learn from. An eighth of it is kept for validation; the rest is the test part.",
    low=0.1,
    high=0.9,
    name="train_share",
)
SEED: Spec = Spec(
    "integer", 0, "seed", "Decides the split and the random start.", low=0, high=999_999, name="seed"
)
MINIMUMS = {name: Spec("integer", 0, name, help, high=10**9, name=name) for name, help in FILTERS.items()}
DIALS = {f"world_{name}": dial for name, dial in world.DIALS.items()}

# A parameter with one of these names is written with its model's name in front. Streamlit itself takes embed.
_RESERVED = ("dataset", *FILTERS, "liked", "split", "train_share", "seed", "model", "embed", "embed_options")
# These pages name the model even while it only follows the dataset.
_MODEL_PAGES = ("Train", "Recommend", "Tune")


@dataclass
class Location:
    """Where a tab is, and what its address shows there."""

    page: str = ""
    by_page: dict[str, dict[str, str | None]] = field(default_factory=lambda: defaultdict(dict))
    """The keys that each page uses, with the text that its address shows. None stands for the default."""
    unread: set[str] = field(default_factory=set)
    """The keys of the last link that no control has asked for yet."""
    written: Query | None = None

    @property
    def shown(self) -> dict[str, str | None]:
        return self.by_page[self.page]


def as_text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(as_text, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(value).lower() if isinstance(value, bool) else str(value)


def ignored(problem: object) -> None:
    notify(f"Ignored in the link: {problem}", ":material/link_off:")


@contextmanager
def _forgiving() -> Iterator[None]:
    try:
        yield
    except SocialrecError as error:
        ignored(error)


def _stands_alone(tab: Tab, model: str, name: str, text: str | None = None) -> bool:
    """Whether this key, without a model's name in front, means the current model's parameter.

    A plug-in may name a parameter as a page names one of its controls. The page then keeps the short key.
    """
    chosen = method(model)
    if name in _RESERVED or chosen.built_in or name == PRESET.name:
        return name not in _RESERVED
    try:
        if text is not None:
            chosen.params.specs()[name].check(text)
    except SocialrecError:
        return False
    return not any(name in keys for keys in tab.location.by_page.values())


def encode(tab: Tab) -> Query:
    source = tab.source
    query: dict[str, Any] = {"dataset": source.name, **source.filters, "liked": source.liked}
    query |= {key: source.dials.get(dial.name) for key, dial in DIALS.items()}
    query["split"] = None if tab.split == splitter(tab.data).kind else tab.split
    query["model"] = tab.model if tab.location.page in _MODEL_PAGES else tab.chosen_model
    for spec in (TRAIN_SHARE, SEED):
        query[spec.name] = None if getattr(tab, spec.name) == spec.default else getattr(tab, spec.name)
    for model, (preset, params) in tab.sliders.items():
        changes = {"preset": None if preset == PRESET.default else preset} | params.changes(preset)
        for name, value in changes.items():
            bare = model == query["model"] and _stands_alone(tab, model, name)
            query[name if bare else f"{model}.{name}"] = value
    return {
        key: as_text(value) for key, value in (query | _set(tab.location.shown)).items() if value is not None
    }


def _set(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def decode(tab: Tab, query: Query) -> None:
    """Make the tab what `query` says. Only the values of other pages' controls stay as they were."""
    rest = dict(query)

    def take(key: str, check: Callable[[str], Any], default: Any = None) -> Any:
        if key in rest:
            with _forgiving():
                return check(rest.pop(key))
        return default

    minimums = {name: minimum for name, spec in MINIMUMS.items() if (minimum := take(name, spec.check))}
    dials = _set({dial.name: take(key, dial.check) for key, dial in DIALS.items()})
    name = take("dataset", str, Source().name)
    _use_nearest(
        tab, Source(name, minimums, take("liked", checked_liked), dials if name == world.NAME else {})
    )
    tab.split = take("split", lambda kind: splitter(tab.data, kind).kind)
    tab.train_share, tab.seed = (take(spec.name, spec.check, spec.default) for spec in (TRAIN_SHARE, SEED))
    tab.chosen_model, tab.sliders = take("model", lambda name: method(name).name), {}
    current = tab.model
    for model in dict.fromkeys([current, *(key.rpartition(".")[0] for key in query)]):
        if model not in methods():
            continue
        declared, values = method(model).params, {}
        for name, spec in ({"preset": PRESET} | declared.specs()).items():
            alone = model == current and _stands_alone(tab, model, name, rest.get(name))
            bare = take(name, spec.check) if alone else None
            values[name] = take(f"{model}.{name}", spec.check, bare)
        if values := _set(values):
            preset = values.pop("preset", PRESET.default)
            with _forgiving():
                tab.sliders[model] = preset, declared.of(preset, values)
    location = tab.location
    tab.values = {key: text for key, text in tab.values.items() if key not in location.shown} | rest
    location.shown.update(dict.fromkeys(location.shown) | rest)
    location.unread = set(rest)


def _use_nearest(tab: Tab, source: Source) -> None:
    """Use this dataset, or else give up its liked setting, its filters, and at last the dataset itself."""
    problem, unfiltered = None, replace(source, filters={})
    for attempt in (
        source,
        replace(source, liked=None),
        unfiltered,
        replace(unfiltered, liked=None),
        Source(),
    ):
        try:
            tab.use(attempt)
            break
        except SocialrecError as error:
            problem = problem or error
    if problem:
        ignored(problem)


def enter(tab: Tab, page: str, navigated: bool) -> None:
    """Begin a script run on `page`. `navigated` says that the browser, not a control, chose the address.

    After a click on a control the tab is ahead of the address, and must not be set back to it.
    """
    location, query = tab.location, st.query_params.to_dict()
    arrived, location.page = page != location.page, page
    if query and (arrived or (navigated and query != location.written)):
        decode(tab, query)
    elif arrived:
        # Another page may have changed a value that both use.
        location.shown.update({key: tab.values.get(key) for key in location.shown})
    if query != location.written:
        location.written = None
    write(tab)


def write(tab: Tab) -> None:
    """Put the tab in the address. browser.js sees to it that one action makes one entry in the history."""
    if (query := encode(tab)) != tab.location.written:
        st.query_params.from_dict(query)
        tab.location.written = query


def report_unknown(tab: Tab, also: Collection[str] = ()) -> None:
    """Drop the link's keys that no control has asked for, and say so: they may be misspelt parameters.

    Call it once the page has drawn its controls. `also` names the keys of those that it has not drawn.
    """
    location = tab.location
    strays = sorted(location.unread.difference(also))
    known = {*_RESERVED[:-2], "preset", *tab.params.specs(), *location.shown, *also}.difference(strays)
    for key in strays:
        ignored(unknown("setting", key, sorted(known)))
        tab.remember(key, None)
        location.unread.discard(key)
    write(tab)
