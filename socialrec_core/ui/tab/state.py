"""`Tab`, the one owner of a browser tab's state. No other tab sees any of it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import streamlit as st
from cachetools import LRUCache

from socialrec_core.data.catalogue import CATALOGUE
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.ids import UNSEEN, Ids
from socialrec_core.data.spec import Value
from socialrec_core.data.splits import Splitter, possible_splits, splitter
from socialrec_core.errors import ParameterError, SocialrecError
from socialrec_core.evaluation.protocols import default_protocols
from socialrec_core.evaluation.runs import Recipe, Run
from socialrec_core.history.store import FolderStore, Store, record, runs_folder
from socialrec_core.models.method import Method, method
from socialrec_core.models.params import Params
from socialrec_core.ui.tab import address, datasets, server
from socialrec_core.ui.tab.datasets import Source
from socialrec_core.ui.tab.shelf import Shelf
from socialrec_core.ui.tasks.task import Task, Work
from socialrec_core.ui.widgets.text import notify

# A finished task holds its result, which may be a trained model.
_TASKS_KEPT = 4


@dataclass
class Tuned:
    """By model: the dataset, the sliders and the split as they were when a slider last moved."""

    splits: dict[str, tuple[str, tuple[str, Params], Splitter]] = field(default_factory=dict)


@dataclass(eq=False)
class Tab:
    """The fields down to `values` are what the address holds. Pages change them through the methods."""

    source: Source = field(default_factory=Source)
    split: str | None = None
    """The kind of split, if not the dataset's usual one."""
    train_share: float = float(address.TRAIN_SHARE.default)
    seed: int = int(address.SEED.default)
    chosen_model: str | None = None
    """Until a model is chosen, it follows the dataset."""
    sliders: dict[str, tuple[str, Params]] = field(default_factory=dict)
    """Each model's own preset and parameters, as they were last left."""
    values: dict[str, str] = field(default_factory=dict)
    """What the pages' own controls say, by key, as the address writes it."""

    location: address.Location = field(default_factory=address.Location)
    has_navigation: bool = False
    page_is_behind: bool = False
    """Whether a control has reported a change since the whole Train page last ran."""
    session: str = field(default_factory=lambda: uuid4().hex)
    token: str = ""
    """The browser's name for its tab, which stays the same from one session to the next."""
    shelf: Shelf = field(default_factory=Shelf)
    _kept: dict[type, Any] = field(default_factory=dict)
    _tasks: LRUCache = field(default_factory=lambda: LRUCache(_TASKS_KEPT))
    _data: Dataset | None = None
    _id_keys: set[str] = field(default_factory=set)

    # The dataset

    @property
    def data(self) -> Dataset:
        """The current dataset, filtered and with its liked setting."""
        if self._data is None:
            self._data = datasets.build(self.source, self.shelf)
        return self._data

    @property
    def unfiltered(self) -> Dataset:
        return datasets.whole(self.source, self.shelf)

    def use(self, source: Source) -> None:
        """Make this the current dataset. If it cannot be built, this raises and nothing changes."""
        if source != self.source:
            self._data, self.source = datasets.build(source, self.shelf), source
            if self.split not in possible_splits(self.data):
                self.split = None

    def adjust_data(self, **changes: Any) -> None:
        """Change fields of `source`, or tell the user why that cannot be done."""
        try:
            self.use(replace(self.source, **changes))
        except SocialrecError as error:
            notify(error)

    def choose_dataset(self, name: str) -> None:
        """Take an entry of the picker, whole, with its usual split, and with nobody selected."""
        for key in self._id_keys:
            self.remember(key, None)
        self.split = None
        self.adjust_data(**vars(Source(name)))

    def add_dataset(self, data: Dataset) -> None:
        """Make a dataset that was just loaded the current one. An upload gets a name of its own."""
        public = data.name in CATALOGUE and data.origin.source == (data.name,)
        if public and data.name not in (*server.datasets, *self.shelf.datasets):
            self.choose_dataset(data.name)
        else:
            self.choose_dataset(self.shelf.add(data, datasets.names(self.shelf)))

    def remove_dataset(self) -> None:
        """Forget the current dataset, which is one of the tab's own."""
        self.shelf.datasets.pop(self.source.name, None)
        self.choose_dataset(datasets.default_name())

    # The model and its sliders

    @property
    def model(self) -> str:
        return self.chosen_model or datasets.first_model(self.data, self.location.page)

    @property
    def method(self) -> Method:
        return method(self.model)

    def sliders_of(self, model: str) -> tuple[str, Params]:
        return self.sliders.get(model) or ("recommended", method(model).params.of())

    @property
    def preset(self) -> str:
        return self.sliders_of(self.model)[0]

    @property
    def params(self) -> Params:
        return self.sliders_of(self.model)[1]

    @property
    def holdout(self) -> Splitter:
        """The validation part of the chosen split."""
        return splitter(self.data, self.split, self.train_share, self.seed, part="validation")

    def recipe(
        self,
        model: str | None = None,
        protocols: Iterable[str] | None = None,
        ks: Iterable[int] | None = None,
        cold: int | None = None,
    ) -> Recipe:
        """A run of the current model, or of another, with its sliders where they were last left."""
        model = model or self.model
        preset, params = self.sliders_of(model)
        values = params.changes(preset)
        return Recipe.of(self.data, model, preset, values, self.seed, self.holdout, protocols, ks, cold)

    def choose_model(self, model: str) -> None:
        # A way of scoring that was chosen for one kind of model would not suit another.
        if default_protocols(method(model), self.data) != default_protocols(self.method, self.data):
            self.remember("scored_by", None)
        self.chosen_model = model

    def set_sliders(
        self, model: str, preset: str = "recommended", values: Mapping[str, Any] | None = None
    ) -> None:
        """Choose a model, at a preset with some `values` changed. Other models keep their own."""
        self.sliders[model] = preset, method(model).params.of(preset, values)
        self.choose_model(model)
        self._note_split(model)

    def set_parameters(self, model: str, values: Mapping[str, Any]) -> None:
        """Choose a model, and move some of its sliders."""
        preset, params = self.sliders_of(model)
        self.sliders[model], self.chosen_model = (preset, params.having(values)), model
        self._note_split(model)

    def _note_split(self, model: str) -> None:
        self.shelf.keep(Tuned).splits[model] = self.data.identity, self.sliders[model], self.holdout.test()

    def tuned_on(self, model: str) -> Splitter:
        """The split on which a model's sliders were set. Sliders from a link belong to the link's split."""
        *noted, holdout = self.shelf.keep(Tuned).splits.get(model, (None, None, self.holdout))
        return holdout if noted == [self.data.identity, self.sliders_of(model)] else self.holdout.test()

    def set_parameter(self, model: str, name: str, value: Value) -> None:
        self.set_parameters(model, {name: value})

    def restore(self, recipe: Recipe) -> None:
        """Put a recipe's model, sliders, split and scoring on the controls, or raise and change nothing."""
        method(recipe.model).params.of(recipe.preset, dict(recipe.values))
        self.use_split(replace(recipe.holdout, seed=recipe.seed))
        self.set_sliders(recipe.model, recipe.preset, dict(recipe.values))
        self.remember("scored_by", recipe.protocols or None)
        self.remember("scored_users", None if recipe.cold is None else "few")

    def use_split(self, holdout: Splitter) -> None:
        share = address.TRAIN_SHARE.check(getattr(holdout, "train_share", self.train_share))
        self.train_share, self.seed = float(share), int(address.SEED.check(holdout.seed))
        self.split = holdout.kind if holdout.kind in possible_splits(self.data) else None

    # The pages' own values

    def recall[T](self, key: str, default: T, check: Callable[[str], T], holds_ids: bool = False) -> T:
        """The value of `key`, which this page's address holds from now on.

        `check` parses its text, and raises `ParameterError` if that makes no sense here. The value is then
        `default`, and the user is told if the text came from a link. Another dataset clears a value that
        `holds_ids`.
        """
        if holds_ids:
            self._id_keys.add(key)
        value = default
        try:
            if key in self.values:
                value = check(self.values[key])
        except ParameterError as error:
            self.complain(key, error)
        self.location.unread.discard(key)
        self.location.shown[key] = None if value == default else address.as_text(value)
        address.write(self)
        return value

    def recall_id(self, key: str, ids: Ids) -> int | None:
        """The position of the user or item whose id is the value of `key`. Another dataset clears it."""

        def check(label: str) -> str:
            if ids.position(label) == UNSEEN:
                raise ParameterError(f"{self.data.name} has nothing with the id {label!r}.")
            return label

        label = self.recall(key, None, check, holds_ids=True)
        return None if label is None else ids.position(label)

    def remember(self, key: str, value: Any) -> None:
        """Set the value of `key`, for any page. None puts its default back."""
        if value is None:
            self.values.pop(key, None)
        else:
            self.values[key] = address.as_text(value)
        if key in self.location.shown:
            self.location.shown[key] = self.values.get(key)

    def note_change(self) -> None:
        """Have the page run again, even if the change came with a background request: see `controls`."""
        self.page_is_behind = True

    def complain(self, key: str, problem: object) -> None:
        """Tell the user what is wrong with the value of `key`, if it has just come from a link."""
        if key in self.location.unread:
            address.ignored(problem)

    # What the address cannot hold

    def keep[T](self, kind: type[T]) -> T:
        """This tab's one instance of `kind`, made without arguments. A reload drops it: see `shelf`."""
        return self._kept[kind] if kind in self._kept else self._kept.setdefault(kind, kind())

    def task[T](self, key: Hashable, work: Work[T]) -> Task[T]:
        """The task known by `key`, which is made from `work` unless it is among the last few."""
        return self._tasks.setdefault(key, Task(work))

    def forget_task(self, key: Hashable) -> None:
        self._tasks.pop(key, None)

    @property
    def history(self) -> Store:
        """On disk for a server's only user, and otherwise private to the tab."""
        return FolderStore(runs_folder()) if server.single_user else self.shelf.runs

    def record(self, run: Run) -> None:
        """Keep a finished run in the history."""
        try:
            record(self.history, run, self.data)
        except SocialrecError as error:
            notify(error)


def current_tab() -> Tab:
    if "tab" not in st.session_state:
        st.session_state["tab"] = Tab()
    return st.session_state["tab"]
