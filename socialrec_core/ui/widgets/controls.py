"""Widgets from parameter declarations. The URL holds their values, which survive page switches.

Streamlit may pack a click into one of Train's background requests, which rerun only a fragment. So each
control calls `Tab.note_change`, and the fragment then reruns the whole page.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import signature
from typing import Any
from uuid import uuid4

import streamlit as st

from socialrec_core.data.spec import Spec, Value, unknown, written
from socialrec_core.models.method import method, methods
from socialrec_core.ui.tab.state import current_tab

Change = Callable[[Any], None]

# Whole numbers over a wider range are typed, not dragged.
_MOST_STOPS = 2000


@dataclass(frozen=True)
class _Shown:
    """What a control last showed, and under which key Streamlit knows it."""

    name: str
    value: Any
    label: str | None


def held(
    widget: Callable[..., Any], label: str, key: str, value: Any, change: Change, **options: Any
) -> None:
    """Draw any Streamlit widget showing `value`; `change` gets the user's new value before the next run.

    A value that the user did not choose gets a new widget. The browser sends every widget's value with
    every message, so if the old one were updated, its old value could still arrive and pass for a choice.
    """
    state, slot = st.session_state, f"shown:{key}"
    # A list would go on showing the old label of its choice, such as an old count.
    text = options["format_func"](value) if widget == st.selectbox and "format_func" in options else None
    last: _Shown | None = state.get(slot)
    if last and state.get(last.name, last.value) == value and (last.value != value or last.label == text):
        name = last.name
    else:
        name = f"widget:{key}:{uuid4().hex}"
    state[slot] = _Shown(name, value, text)
    takes = signature(widget).parameters
    if "index" in takes:
        options["index"] = list(options["options"]).index(value) if value in options["options"] else None
    else:
        options["default" if "default" in takes else "value"] = value

    def changed() -> None:
        # As in `sent`, the widget may be gone or replaced by now.
        if name in state and state[slot].name == name:
            change(state[name])
            current_tab().note_change()

    widget(label, key=name, on_change=changed, **options)


def button(label: str, click: Callable[[], None], **options: Any) -> None:
    """A button for a page with background requests. `click` is called before the next run."""

    def clicked() -> None:
        click()
        current_tab().note_change()

    st.button(label, on_click=clicked, **options)


def fold(title: str, key: str | None = None) -> Any:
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
