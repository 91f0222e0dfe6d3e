"""The controls for the current model, all made from its declaration."""

from functools import partial

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS, Params, Spec
from socialrec_core.ui import controls, state

_AIMS = {"ratings": "ratings", "ranking": "ranking", "top-n": "top-N"}
# Nearly every model has these, so they follow what is particular to it.
_COMMON = ("factors", "ridge", "learning_rate", "iterations")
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


def model_picker(settings: state.Settings, label: str = "Model", **options: object) -> None:
    controls.held(
        st.selectbox,
        label,
        "model",
        settings.model,
        state.choose_model,
        options=list(methods()),
        format_func=lambda name: f"{method(name).title} · {_AIMS[method(name).task]}",
        help="After each name is what it is made for. Train, Clusters and Recommend share this choice.",
        **options,
    )


def preset_picker(settings: state.Settings) -> None:
    controls.held(
        st.segmented_control,
        "Preset",
        "preset",
        settings.preset,
        partial(state.set_settings, settings.model),
        options=PRESETS,
        format_func=str.title,
        required=True,
        help=state.PRESET.help,
    )


def _control(spec: Spec, settings: state.Settings, data: Dataset) -> None:
    params, change = settings.params, partial(state.set_parameter, settings.model, spec.name)
    idle = params.idle_reason(spec.name, data)
    # A count that starts at none, such as of communities, is left to the data.
    zero = "auto" if spec.kind == "integer" and spec.default == 0 else "0"
    controls.spec_widget(
        spec, f"{settings.model}:{spec.name}", getattr(params, spec.name), change, idle, zero
    )


def _in_view(params: Params, data: Dataset) -> list[Spec]:
    """The main parameters that are in play: the model's own weights, its counts, then the common ones."""
    main = [spec for spec in params.specs().values() if spec.main and not spec.is_repair]
    in_play = [spec for spec in main if not params.idle_reason(spec.name)]

    def place(spec: Spec) -> tuple[bool, int]:
        rank = len(_KINDS) + _COMMON.index(spec.name) if spec.name in _COMMON else _KINDS.index(spec.kind)
        return bool(params.idle_reason(spec.name, data)), rank

    return sorted(in_play, key=place)


def _folded(specs: list[Spec], settings: state.Settings, data: Dataset) -> None:
    for spec in specs:
        _control(spec, settings, data)
    for spec in (state.TRAIN_SHARE, state.SEED):
        controls.spec_widget(
            spec, spec.name, getattr(settings, spec.name), partial(state.set_shared, spec.name)
        )


def parameter_panel(settings: state.Settings, data: Dataset) -> None:
    """The main sliders, the repairs, and the rest folded away."""
    specs = settings.params.specs().values()
    repairs = [spec for spec in specs if spec.is_repair]
    main = _in_view(settings.params, data)
    for spec in main:
        _control(spec, settings, data)
    if not specs:
        st.caption(f"{settings.method.title} has nothing to tune.")
    if repairs:
        st.markdown(
            "**Repairs**", help="Where the recommended preset departs from the paper. Try one at a time."
        )
    for spec in sorted(repairs, key=lambda spec: spec.kind == "choice"):
        _control(spec, settings, data)
    # Drawn only while open: the browser redraws every widget before it shows a new curve.
    more = st.expander("More settings", key="more_settings", on_change="rerun")
    if more.open:
        with more:
            _folded([spec for spec in specs if spec not in main and not spec.is_repair], settings, data)
    st.button(
        "Restore the preset",
        help="Put every slider and switch back to the preset's value.",
        icon=":material/undo:",
        type="tertiary",
        disabled=not settings.changes,
        on_click=state.set_settings,
        args=(settings.model, settings.preset),
    )


def leading_slider(params: Params, data: Dataset) -> Spec | None:
    """The first main slider that does something on this data."""
    sliders = (spec for spec in _in_view(params, data) if spec.kind in ("number", "integer"))
    return next((spec for spec in sliders if not params.idle_reason(spec.name, data)), None)
