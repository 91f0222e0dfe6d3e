"""Values that last as long as the tab, and that the URL holds on the pages that use them."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

import streamlit as st

from socialrec_core.errors import ParameterError
from socialrec_core.models.params import unknown
from socialrec_core.ui.text import plain

T = TypeVar("T")

_LONGEST_MESSAGE = 300


def _values() -> dict[str, Any]:
    return st.session_state.setdefault("remembered", {})


def ignored(problem: object) -> None:
    """Tell the user that part of the URL is nonsense."""
    message = f"Ignored in the link: {problem}"
    st.toast(plain(message[:_LONGEST_MESSAGE]), icon=":material/link_off:", duration="long")


def read(key: str, default: T, check: Callable[[Any], T]) -> T:
    """What the URL says of `key`. `check` parses it, and raises `ParameterError` for nonsense."""
    if key in st.query_params:
        try:
            return check(st.query_params[key])
        except ParameterError as error:
            ignored(error)
    return default


def write(values: dict[str, Any]) -> None:
    """Put these in the URL in one step; None takes a key out."""
    now = st.query_params.to_dict()
    wanted = {key: str(value) for key, value in (now | values).items() if value is not None}
    if wanted != now:
        st.query_params.from_dict(wanted)


def report_unknown(known: Collection[str]) -> None:
    """Take any other key out of the URL, and say so: it may be a misspelt parameter."""
    for key in [key for key in st.query_params if key not in known]:
        ignored(unknown("setting", key, sorted(known)))
        write({key: None})


def remember(key: str, value: Any) -> None:
    """Set the control with this `key`, on any page."""
    _values()[key] = value


def recall(key: str, default: T, check: Callable[[Any], T]) -> T:
    """The value of `key`: from the URL on first use; `default` while none is set or `check` refuses it."""
    values = _values()
    if key not in values:
        first = read(key, None, check)
        values[key] = None if first == default else first
    try:
        value = default if values[key] is None else check(values[key])
    except ParameterError:
        value = default
    write({key: None if value == default else ",".join(value) if isinstance(value, tuple) else value})
    return value
