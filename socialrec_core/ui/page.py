"""What every page has: navigation, the dataset picker, errors as messages, and charts."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import SocialrecError
from socialrec_core.paths import APP_FOLDER
from socialrec_core.plots.style import CHART_CONFIG
from socialrec_core.ui import controls, state, url
from socialrec_core.ui.text import plain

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
div:has(> .st-key-courier) { display: none; }
.st-key-status { min-height: 1.7rem; }
.st-key-what_to_try button { min-height: 1.9rem !important; padding-block: 0 !important; }
div:has(> [class*="st-key-waiting_"]) {
    position: fixed; z-index: 1000; top: 45%; left: 50%; translate: -35%; width: auto; padding: 0.8rem 1rem;
    background: Canvas; border: 1px solid #858E99; border-radius: 0.5rem; animation: wait-a-moment 0.8s;
}
/* The curves on screen are those of the run before. */
.stMain:has(.st-key-cancelled) .live-chart { visibility: hidden; }
@keyframes wait-a-moment { from, to { visibility: hidden; } }
@media (min-width: 1800px) and (min-height: 900px) { html { font-size: 18px !important; } }
/* A table's own CSV export would let a name such as =1+1 run as a formula. */
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
</style>"""


def _first_screen() -> None:
    st.switch_page("pages/train.py", query_params=st.query_params.to_dict())


def navigation() -> st.Page:
    """The page that the URL names."""
    st.session_state["navigated"] = True
    files = [APP_FOLDER / "pages" / f"{name}.py" for name in PAGES]
    pages = [st.Page(file, title=file.stem.title()) for file in files if file.exists()]
    home = st.Page(_first_screen, title="Train", url_path="home", default=True, visibility="hidden")
    page = st.navigation([home, *pages], position="top")
    controls.enter_page(page.title)
    return page


def _dataset_picker() -> None:
    name, data = state.dataset_name(), state.dataset()
    url.write({"dataset": name})
    controls.held(
        st.selectbox,
        "Dataset",
        "dataset",
        name,
        state.choose_dataset,
        options=state.dataset_names(),
        help="Every page uses this dataset. Add your own on the Data page.",
    )
    badge = ":violet-badge[Synthetic] " if data.synthetic else ""
    what = "ratings" if data.has("ratings") else "counts"
    st.caption(f"{badge}{len(data.users):,} users · {data.matrix.nnz:,} {what}")


@contextmanager
def frame() -> Iterator[None]:
    """Around a page. An error that was written for the user is shown as a message."""
    st.html(_CSS)
    with st.sidebar:
        _dataset_picker()
    try:
        yield
    except SocialrecError as error:
        st.error(plain(error), icon=":material/error:")


def start_page() -> Dataset:
    """Call first on every page. Returns the current dataset."""
    if "navigated" not in st.session_state:
        # A fresh server runs a deep-linked page without app.py, until some script has called st.navigation.
        navigation()
        st.rerun()
    return state.dataset()


def chart(figure: go.Figure, where: Any = st, **options: Any) -> Any:
    """`st.plotly_chart` with the dashboard's tool bar, in the container `where`."""
    return where.plotly_chart(figure, config=CHART_CONFIG | options.pop("config", {}), **options)
