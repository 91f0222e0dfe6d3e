"""Widgets from parameter declarations. The URL holds their values, which survive page switches.

Train's background requests rerun only a fragment, yet Streamlit sends every control's value with them. That
value may be the user's new choice, or an old one that the server's answer had not replaced yet. So it is
never applied: `Tab.note_change` has the browser rerun the whole page, with the values that it shows by then.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import streamlit as st
from streamlit.elements.lib.mutable_expander_container import ExpanderContainer

from socialrec_core.data.spec import Spec, Value, unknown, written
from socialrec_core.models.method import method, methods
from socialrec_core.ui.tab import browser
from socialrec_core.ui.tab.state import current_tab

Change = Callable[[Any], None]

# Whole numbers over a wider range are typed, not dragged.
_MOST_STOPS = 2000
_HELD = "widget:"


def held(
    widget: Callable[..., Any], label: str, key: str, value: Any, change: Change, **options: Any
) -> None:
    """Draw any Streamlit widget showing `value`; `change` gets the user's new value before the next run."""
    name, state = _HELD + key, st.session_state
    # A list goes on showing the old label of its choice, such as an old count, unless it is sent again.
    shown = options["format_func"](value) if widget == st.selectbox and "format_func" in options else None
    relabelled = state.get(f"{name}:label") != shown
    if name not in state or state[name] != value or relabelled:
        state[name], state[f"{name}:label"] = value, shown
    # The browser misses a value that was sent in a run which the next one overtook, or on another page.
    # It then falls back on the widget's default, and would report that as the user's choice.
    takes = signature(widget).parameters
    if "index" in takes:
        options["index"] = list(options["options"]).index(value) if value in options["options"] else None
    else:
        options["default" if "default" in takes else "value"] = value

    def changed() -> None:
        if browser.asked_in_background():
            state[name] = value
            current_tab().note_change()
        # As in `sent`, the widget may be gone by now.
        elif name in state:
            change(state[name])

    widget(label, key=name, on_change=changed, **options)


def button(label: str, click: Callable[[], None], **options: Any) -> None:
    """A button for a page with background requests. `click` is called before the next run."""

    def clicked() -> None:
        click()
        current_tab().note_change()

    st.button(label, on_click=clicked, **options)


def fold(title: str, key: str | None = None) -> ExpanderContainer:
    """An expander whose content need only be drawn while it is ``open``."""
    return st.expander(title, key=key or title, on_change=current_tab().note_change)


def sent(key: str, event: str) -> Any:
    """What one of our own components sent as `event`, for its callback; None if the component is gone.

    A message can arrive after Back or a change of page has removed its sender.
    """
    return st.session_state.get(key, {}).get(event)


def spec_widget(spec: Spec, key: str, value: Value, change: Change, idle: str = "", zero: str = "0") -> None:
    """One parameter's control, disabled if there is a reason `idle`. `zero` names that stop."""
    draw = partial(
        held,
        label=spec.label,
        key=key,
        value=value,
        change=change,
        help=f"{spec.help} {spec.paper_note}".strip(),
        disabled=bool(idle),
    )
    if spec.kind == "switch":
        draw(st.toggle)
    elif spec.kind == "choice":
        draw(st.selectbox, options=spec.options)
    elif spec.kind == "integer" and not spec.log and spec.high - spec.low > _MOST_STOPS:
        draw(st.number_input, min_value=int(spec.low), max_value=int(spec.high), step=1, required=True)
    else:
        # A value between two stops, as from a link or a search, becomes a stop itself.
        stops = {written(stop): stop for stop in [*spec.stops(), value]}
        draw(
            st.select_slider,
            options=sorted(stops.values()),
            format_func=lambda stop: written(stop) if stop else zero,
        )
    if idle:
        st.caption(idle)


def _remember(key: str) -> Change:
    return partial(current_tab().remember, key)


def parameter(spec: Spec, key: str | None = None, idle: str = "", zero: str = "0") -> Any:
    """The control for one parameter, and its value. `key` is its name in the URL, by default its own."""
    key = key or spec.name
    value = current_tab().recall(key, spec.default, replace(spec, name=key).check)
    spec_widget(spec, key, value, _remember(key), idle, zero)
    return value


def toggle(label: str, key: str, help: str, default: bool = False, **more: Any) -> bool:
    check = Spec("switch", default, label, help, name=key).check
    value = current_tab().recall(key, default, lambda text: bool(check(text)))
    held(st.toggle, label, key, value, _remember(key), help=help, **more)
    return value


def _among(key: str, options: Sequence[str] | Mapping[str, str], value: str) -> str:
    if value not in options:
        raise unknown(key.replace("_", " "), value, options)
    return value


def _labels(options: Sequence[str] | Mapping[str, str]) -> dict[str, Any]:
    labels = dict(options) if isinstance(options, Mapping) else {option: option for option in options}
    return {"options": list(labels), "format_func": lambda option: labels.get(option, option)}


def pick(
    label: str,
    options: Sequence[str] | Mapping[str, str],
    key: str,
    help: str,
    default: str | None = None,
    *,
    buttons: bool = False,
    **more: Any,
) -> str:
    """One of `options` (names, or name → label), from a list or a row of `buttons`."""
    value = current_tab().recall(
        key, next(iter(options)) if default is None else default, partial(_among, key, options)
    )
    widget = partial(st.segmented_control, required=True) if buttons else st.selectbox
    held(widget, label, key, value, _remember(key), help=help, **_labels(options), **more)
    return value


def pick_several(
    label: str,
    options: Sequence[str] | Mapping[str, str],
    key: str,
    help: str,
    default: Sequence[str] = (),
    known: Collection[str] = (),
    **more: Any,
) -> tuple[str, ...]:
    """Any of `options`. Others are left out, with a message if a link names one that is not even `known`."""

    def check(text: str) -> tuple[str, ...]:
        names = [name for name in dict.fromkeys(text.split(",")) if name]
        for name in names:
            if name not in options and name not in known:
                current_tab().complain(key, unknown(key.replace("_", " "), name, options))
        offered = tuple(name for name in names if name in options)
        return offered if offered or not names else tuple(default)

    value = current_tab().recall(key, tuple(default), check)
    change = _remember(key)
    held(st.multiselect, label, key, list(value), change, help=help, **_labels(options), **more)
    return value


def model_titles(names: Sequence[str] | None = None) -> dict[str, str]:
    """Options for `pick` and `pick_several`: every model, or these."""
    return {name: method(name).title for name in (methods() if names is None else names)}
