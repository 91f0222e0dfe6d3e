"""The controls for the current model, all made from its declaration."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import Spec
from socialrec_core.evaluation.protocols import PROTOCOLS, metrics_of
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS, Params
from socialrec_core.ui.tab.address import PRESET, SEED, TRAIN_SHARE
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls

_AIMS = {"ratings": "ratings", "ranking": "ranking", "top-n": "top-N"}
# Nearly every model has these, so they follow what is particular to it.
_COMMON = ("ridge", "factors", "learning_rate", "iterations")
_KINDS = ("number", "integer", "switch", "choice")

USUAL_MODELS = {
    "error": ("imf", "mf", "sr2", "socialmf"),
    "order": ("stlistrank-mf", "listrank-mf", "socialmf"),
    "top-n": ("mrnmf", "nmtf", "bpr", "social-ease"),
    "friends": ("mrnmf", "nmtf", "social-ease"),
    "communities": ("mrnmf", "nmtf", "nmf", "fcm"),
    "clusters": ("mrnmf", "nmtf"),
}
"""By protocol: those that are compared until the user chooses others."""

FOLDS = Spec(
    "integer",
    5,
    "folds",
    "How many splits each setting is run on. More take longer and give narrower intervals.",
    low=2,
    high=10,
    name="folds",
)


def pick_metric(protocols: Sequence[str]) -> str:
    """One metric of these protocols, by default the first one's headline."""
    measures = [*metrics_of(name) for name in protocols]
    labels = {each.name: f"{each.label} · {each.protocol.title.lower()}" for each in measures}
    help = "\n\n".join(f"**{PROTOCOLS[name].title}.** {PROTOCOLS[name].help}" for name in protocols)
    return controls.pick("Judged by", labels, "metric", help, PROTOCOLS[protocols[0]].headline)


def model_picker(tab: Tab, label: str = "Model", **options: object) -> None:
    controls.held(
        st.selectbox,
        label,
        "model",
        tab.model,
        tab.choose_model,
        options=list(methods()),
        format_func=lambda name: f"{method(name).title} · {_AIMS[method(name).task]}",
        help="After each name is what it is made for. Train, Clusters and Recommend share this choice.",
        **options,
    )


def preset_picker(tab: Tab, model: str | None = None, **options: object) -> None:
    model = model or tab.model
    controls.held(
        st.segmented_control,
        "Preset",
        "preset",
        tab.sliders_of(model)[0],
        partial(tab.set_sliders, model),
        options=PRESETS,
        format_func=str.title,
        required=True,
        help=PRESET.help,
        **options,
    )


def parameter_control(tab: Tab, model: str, spec: Spec) -> None:
    params, change = tab.sliders_of(model)[1], partial(tab.set_parameter, model, spec.name)
    idle = params.idle_reason(spec.name, tab.data)
    # A count that starts at none, such as of communities, is left to the data.
    zero = "auto" if spec.kind == "integer" and spec.default == 0 else "0"
    controls.spec_widget(spec, f"{model}:{spec.name}", getattr(params, spec.name), change, idle, zero)


def main_sliders(params: Params, data: Dataset) -> list[Spec]:
    """The main parameters: the model's own weights, its counts, the common ones, and last the idle ones."""

    def place(spec: Spec) -> tuple[bool, int, bool]:
        rank = len(_KINDS) + _COMMON.index(spec.name) if spec.name in _COMMON else _KINDS.index(spec.kind)
        return bool(params.idle_reason(spec.name, data)), rank, not spec.is_repair

    main = [spec for spec in params.specs().values() if spec.main]
    return sorted(
        (spec for spec in main if spec.kind in ("number", "integer") or not spec.is_repair), key=place
    )


def split_controls(tab: Tab) -> None:
    """The training share and the seed, which all models share."""
    fixed = "" if hasattr(tab.holdout, "train_share") else "This split fixes the share."
    for spec, idle in ((TRAIN_SHARE, fixed), (SEED, "")):
        controls.spec_widget(spec, spec.name, getattr(tab, spec.name), partial(setattr, tab, spec.name), idle)


def parameter_panel(tab: Tab, model: str | None = None, with_sliders: bool = True) -> None:
    """A model's main sliders, with its repairs and the rest folded away. By default, the current model's."""
    model = model or tab.model
    preset, params = tab.sliders_of(model)
    main = main_sliders(params, tab.data)
    rest = [spec for spec in params.specs().values() if spec not in main]
    repairs = sorted((spec for spec in rest if spec.is_repair), key=lambda spec: spec.kind == "choice")
    for spec in main:
        if with_sliders and not params.idle_reason(spec.name):
            parameter_control(tab, model, spec)
    if with_sliders and not params.specs():
        st.caption(f"{method(model).title} has nothing to tune.")
    # These are drawn only while open, because every widget slows the answer to a slider.
    if repairs and (fold := controls.fold("Repairs, one by one", "repairs")).open:
        with fold:
            for spec in repairs:
                parameter_control(tab, model, spec)
    if (fold := controls.fold("More settings", "more_settings")).open:
        with fold:
            for spec in rest:
                if not spec.is_repair:
                    parameter_control(tab, model, spec)
            split_controls(tab)
    controls.button(
        "Restore the preset",
        partial(tab.set_sliders, model, preset),
        icon=":material/undo:",
        type="tertiary",
        disabled=not params.changes(preset),
    )
