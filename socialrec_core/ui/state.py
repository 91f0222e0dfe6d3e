"""This tab's datasets and training settings. Nothing here is seen by another tab."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.samples import SAMPLES, sample
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.runs import VALIDATION, Recipe
from socialrec_core.models.method import Method, method, methods
from socialrec_core.models.params import PRESETS, Params, Spec, Value, unknown
from socialrec_core.ui import server, url
from socialrec_core.ui.text import plain

MOST_OWN_DATASETS = 8

PRESET = Spec(
    "choice",
    "recommended",
    "preset",
    "Recommended has every repair on. Paper is the published form with the published values.",
    options=PRESETS,
    name="preset",
)
TRAIN_SHARE = Spec(
    "number",
    0.8,
    "training share",
    "The share of the data to learn from. An eighth of it is kept for validation; the rest is the test part.",
    low=0.1,
    high=0.9,
    name="train_share",
)
SEED = Spec("integer", 0, "seed", "Decides the split and the random start.", low=0, high=999_999, name="seed")
_SHARED = (PRESET, TRAIN_SHARE, SEED)
URL_KEYS = ("dataset", "model", *(spec.name for spec in _SHARED))


def _own() -> dict[str, Dataset]:
    return st.session_state.setdefault("own_datasets", {})


def dataset_names() -> list[str]:
    """From the command line, then this tab's own, then the samples."""
    return list(dict.fromkeys([*server.datasets, *_own(), *SAMPLES]))


def default_dataset() -> str:
    return next(iter(server.datasets), "films")


def _known_dataset(name: str) -> str:
    if name not in dataset_names():
        raise unknown("dataset", name, dataset_names())
    return name


def dataset_named(name: str) -> Dataset:
    return _own().get(name) or server.datasets.get(name) or sample(name)


def dataset_name() -> str:
    """The picker's entry for the current dataset."""
    if st.session_state.get("dataset_name") not in dataset_names():
        st.session_state["dataset_name"] = url.read("dataset", default_dataset(), _known_dataset)
    return st.session_state["dataset_name"]


def dataset() -> Dataset:
    return dataset_named(dataset_name())


def choose_dataset(name: str) -> None:
    st.session_state["dataset_name"] = _known_dataset(name)


def add_dataset(data: Dataset) -> None:
    """Keep `data` in this tab, in place of any of its own with that name, and make it current."""
    own = _own()
    name = f"{data.name} (yours)" if data.name in (*server.datasets, *SAMPLES) else data.name
    own.pop(name, None)
    own[name] = replace(data, name=name) if name != data.name else data
    if len(own) > MOST_OWN_DATASETS:
        del own[next(iter(own))]
    choose_dataset(name)


@dataclass(frozen=True)
class Settings:
    """What the Train page's controls say."""

    model: str
    preset: str = "recommended"
    changes: Mapping[str, Value] = field(default_factory=dict)
    """The parameters that differ from the preset."""
    train_share: float = 0.8
    seed: int = 0

    @property
    def method(self) -> Method:
        return method(self.model)

    @property
    def params(self) -> Params:
        return self.method.params.of(self.preset, self.changes)

    @property
    def label(self) -> str:
        """Such as ``IMF (paper) ω=0.4``."""
        return Recipe(self.model, self.preset, tuple(self.changes.items()), self.seed, VALIDATION, ()).label


def first_model(data: Dataset) -> str:
    """The paper's model that suits this data."""
    wanted = ("imf",) if data.has("ratings") else ("mrnmf", "bpr")
    return next((name for name in wanted if name in methods() and not method(name).lacks(data)), "popular")


def _from_url() -> Settings:
    model = url.read("model", "", lambda name: method(name).name)
    shared: dict[str, Any] = {spec.name: url.read(spec.name, spec.default, spec.check) for spec in _SHARED}
    chosen = method(model or first_model(dataset()))
    values = {
        name: url.read(name, spec.preset(shared["preset"]), spec.check)
        for name, spec in chosen.params.specs().items()
    }
    st.session_state["model_chosen"] = bool(model)
    changes = chosen.params.of(shared["preset"], values).changes(shared["preset"])
    return Settings(chosen.name, changes=changes, **shared)


def _keep(new: Settings) -> None:
    st.session_state["settings"] = new
    st.session_state.setdefault("changes_by_model", {})[new.model, new.preset] = new.changes


def settings_of(model: str, preset: str | None = None) -> Settings:
    """The current settings for another model or preset, with its sliders where they were last left."""
    now = _stored()
    preset = preset or now.preset
    changes = st.session_state["changes_by_model"].get((model, preset), {})
    return replace(now, model=model, preset=preset, changes=changes)


def _stored() -> Settings:
    if "settings" not in st.session_state:
        _keep(_from_url())
    return st.session_state["settings"]


def settings() -> Settings:
    """The current settings, which the URL then holds. Until a model is chosen, it follows the dataset."""
    now = _stored()
    if not st.session_state["model_chosen"]:
        _keep(now := settings_of(first_model(dataset())))
    written = st.session_state.get("parameters_in_url", now.method.params.specs())
    shared = {
        spec.name: getattr(now, spec.name) for spec in _SHARED if getattr(now, spec.name) != spec.default
    }
    stale = dict.fromkeys([*written, *(spec.name for spec in _SHARED)])
    url.write({"model": now.model} | stale | shared | dict(now.changes))
    st.session_state["parameters_in_url"] = tuple(now.changes)
    return now


def set_settings(
    model: str,
    preset: str = "recommended",
    values: Mapping[str, Any] | None = None,
    *,
    train_share: float | None = None,
    seed: int | None = None,
) -> None:
    """Move the sliders to a preset with some `values` changed. Raises `ParameterError` if they cannot."""
    now = _stored()
    changes = method(model).params.of(preset, values).changes(preset)
    share = now.train_share if train_share is None else float(TRAIN_SHARE.check(train_share))
    _keep(Settings(model, preset, changes, share, now.seed if seed is None else int(SEED.check(seed))))
    st.session_state["model_chosen"] = True


def choose_model(model: str, preset: str | None = None) -> None:
    chosen = settings_of(model, preset)
    set_settings(chosen.model, chosen.preset, chosen.changes)


def set_parameter(model: str, name: str, value: Value) -> None:
    now = settings_of(model)
    set_settings(model, now.preset, {**now.changes, name: value})


def set_shared(name: str, value: Any) -> None:
    """Set `train_share` or `seed`, which all models share."""
    _keep(replace(_stored(), **{name: value}))


def carry_to_sliders(
    model: str,
    preset: str = "recommended",
    values: Mapping[str, Any] | None = None,
    *,
    train_share: float | None = None,
    seed: int | None = None,
) -> None:
    """`set_settings`, then open the Train page. Call it from the script, not from a callback."""
    try:
        set_settings(model, preset, values, train_share=train_share, seed=seed)
    except ParameterError as error:
        st.error(plain(error))
    else:
        st.switch_page("pages/train.py")
