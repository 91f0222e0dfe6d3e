"""The controls for the current model, all made from its declaration."""

from collections import Counter
from functools import partial

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS, Params, Spec
from socialrec_core.ui import controls, state

_AIMS = {"ratings": "ratings", "ranking": "ranking", "top-n": "top-N"}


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
    idle = controls.idle_reason(spec, data, params)
    # A count that starts at none, such as of communities, is left to the data.
    zero = "auto" if spec.kind == "integer" and spec.default == 0 else "0"
    controls.spec_widget(
        spec, f"{settings.model}:{spec.name}", getattr(params, spec.name), change, idle, zero
    )


def _in_view(params: Params, data: Dataset) -> list[Spec]:
    """The main parameters that the switches leave in play; those that few other models have come first."""
    sharing = Counter(name for other in methods().values() for name in other.params.specs())
    main = [spec for spec in params.specs().values() if spec.main and not spec.is_repair]
    in_play = [spec for spec in main if not controls.idle_reason(spec, None, params)]
    return sorted(in_play, key=lambda spec: (bool(controls.idle_reason(spec, data)), sharing[spec.name]))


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
    return next((spec for spec in sliders if not controls.idle_reason(spec, data, params)), None)


def what_to_try(settings: state.Settings, data: Dataset) -> str:
    """One sentence for a newcomer."""
    slider = leading_slider(settings.params, data)
    repaired = any(spec.is_repair for spec in settings.params.specs().values())
    if repaired and settings.preset == "paper":
        return "This is the published form: turn on the **repairs** one at a time and watch the curve."
    if slider is None:
        return "Choose another **model**, or overlay one, and see which beats the dashed baseline."
    more = ", or choose **Paper** for the published form" if repaired else ""
    return f"Drag **{slider.label}** and watch the model retrain against the dashed baseline{more}."
