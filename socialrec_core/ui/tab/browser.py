"""What only the browser knows: which tab this is, and whether Back or Forward was pressed."""

from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from socialrec_core.ui.tab import shelf
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets.source import source


def _is_a_browser() -> bool:
    """Streamlit's `AppTest` is not, and runs no JavaScript."""
    return st.context.url is not None


def identify(tab: Tab) -> None:
    """Give the tab its shelf. A new connection's first run ends here, and the browser's answer starts one."""
    if not _is_a_browser():
        return
    component = st.components.v2.component("tab", js=source(Path(__file__).with_suffix(".js")))
    token = component(key="browser_tab", data={"session": tab.session}, on_token_change=lambda: None).get(
        "token"
    )
    if not tab.token:
        if not isinstance(token, str) or not token:
            st.stop()
        tab.token, tab.shelf = token, shelf.claim(token)
    shelf.touch(tab.token, tab.shelf)


def navigated() -> bool:
    """Whether Back or Forward started this script run."""
    context = get_script_run_ctx()
    return not _is_a_browser() or (context is not None and context.is_history_navigation)
