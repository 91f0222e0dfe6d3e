"""What every page has: navigation, the dataset picker, and errors as messages."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from socialrec_core.errors import SocialrecError
from socialrec_core.models import plugins
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.frame import picker
from socialrec_core.ui.tab import address, browser, server
from socialrec_core.ui.tab.state import Tab, current_tab
from socialrec_core.ui.tasks.progress import Following, wait_for
from socialrec_core.ui.widgets.text import plain

PAGES = ("data", "networks", "train", "clusters", "recommend", "tune", "compare", "papers")

# Drawn here, because Streamlit would fetch a Material icon for the browser's tab from the internet.
ICON = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">
<path d="M16 7 7 24h18z" fill="none" stroke="#858E99" stroke-width="3"/>
<circle cx="16" cy="7" r="6" fill="#2B83C6"/><circle cx="7" cy="24" r="6" fill="#E69F00"/>
<circle cx="25" cy="24" r="6" fill="#009E73"/></svg>"""

_CSS = """<style>
[data-testid="stMainBlockContainer"] { padding-left: 2rem; padding-right: 2rem; }
[data-testid="stSidebarHeader"] { height: 2.6rem; margin-bottom: 0; }
[data-testid="stSidebarHeader"]::before { content: "socialrec"; font-size: 1.3rem; font-weight: 700; }
[data-testid="stSidebarUserContent"] [data-testid="stVerticalBlock"] { gap: 0.5rem; }
[data-testid="stCaptionContainer"] { opacity: 0.85; }
.js-plotly-plot text { fill-opacity: 1 !important; }
.js-plotly-plot .infolayer > [class^="g-"] text { opacity: 1 !important; }
div:has(> .st-key-courier), .st-key-browser_tab { display: none; }
/* Streamlit keeps a replaced control beside its successor until the script ends. */
[class*="st-key-widget-"] + [class*="st-key-widget-"][data-retained] { display: none; }
/* The header's Stop would end the script and leave the page claiming to run. Each task has its own. */
[data-testid="stStatusWidget"] button { display: none; }
@media (min-width: 1800px) and (min-height: 900px) { html { font-size: 18px !important; } }
/* A table's own CSV export would let a name such as =1+1 run as a formula. Only the buttons that are known to
   be harmless are shown, so a label that is renamed or translated hides a button and never reveals one. */
.stDataFrame [data-testid="stElementToolbarButton"]:not(
    :has([aria-label^="Search"], [aria-label*="fullscreen" i], [aria-label*=" row"])
) { display: none; }
</style>"""


def _first_screen() -> None:
    st.switch_page("pages/train.py", query_params=st.query_params.to_dict())


def navigation() -> st.Page:
    """The page that the address names."""
    pages = [st.Page(APP_FOLDER / "pages" / f"{name}.py", title=name.title()) for name in PAGES]
    home = st.Page(_first_screen, title="Train", url_path="home", default=True, visibility="hidden")
    current_tab().has_navigation = True
    return st.navigation([home, *pages], position="top")


@contextmanager
def frame(page: st.Page) -> Iterator[None]:
    """Around a page. An error that was written for the user is shown as a message."""
    st.html(_CSS)
    tab = current_tab()
    browser.identify(tab)
    if not page.url_path:
        _first_screen()
    address.enter(tab, page.title, browser.navigated())
    tab.keep(Following).begin_run()
    for problem in plugins.problems:
        st.warning(plain(problem), icon=":material/extension_off:")
    try:
        with st.sidebar:
            picker.show(tab)
        if not server.compiled.is_set() and page.title != "Data":
            wait_for("Compiling for this machine, at the first launch only", None, server.compiled.wait)
        yield
    except SocialrecError as error:
        st.error(plain(error), icon=":material/error:")


def start_page() -> Tab:
    """Call first on every page."""
    tab = current_tab()
    if not tab.has_navigation:
        # A fresh server runs a deep-linked page without app.py, until some script has called st.navigation.
        navigation()
        st.rerun()
    return tab
