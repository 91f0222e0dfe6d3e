"""A Plotly chart that is updated in place.

`st.plotly_chart` builds a changed figure anew, which blanks it for a moment.
"""

from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import plotly
import plotly.graph_objects as go
import streamlit as st
from streamlit.components.v1 import declare_component

from socialrec_core.plots.style import CHART_CONFIG

# It fills the window, whatever its size, and takes the theme's text colour.
_HOST = """<div class="live-chart"></div><style>
.live-chart { height: max(470px, 100vh - 18.25rem); }
.live-chart .main-svg text:not(.hoverlayer text) { fill: currentColor !important; }
.live-chart:empty::before { content: "The curves will appear here."; opacity: 0.7; }
</style>"""


@cache
def _script() -> str:
    return Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


class LiveChart:
    """Keeps its last picture, from one script run to the next, until `show` gives it another. One a page."""

    def __init__(self, place_later: bool = False) -> None:
        if not place_later:
            self.place()
        self._courier = st.container(key="courier").empty()
        self._frames = count()
        # Declaring a folder makes the server hand out its files: here, the plotly.js that plotly ships.
        folder = declare_component("plotly", path=Path(plotly.__file__).with_name("package_data"))
        self._library = f"component/{folder.name}/plotly.min.js"
        self._component = st.components.v2.component("live_chart", js=_script())
        # The browser can fetch the library while the first step is being prepared.
        self._send(None)

    def place(self) -> None:
        """Put the chart here. `show` may come earlier in the script, and then draws where it last stood."""
        st.html(_HOST)

    def _send(self, figure: dict[str, Any] | None) -> None:
        with self._courier:
            self._component(
                key=f"frame:{next(self._frames)}",
                data={"figure": figure, "library": self._library, "config": CHART_CONFIG},
            )

    def show(self, figure: go.Figure) -> None:
        self._send(figure.to_dict())
