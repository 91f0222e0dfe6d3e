"""Charts, tables, hints and downloads in the dashboard's own look."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from socialrec_core.plots.style import CHART_CONFIG
from socialrec_core.ui.widgets.text import plain


def chart(figure: go.Figure, where: Any = st, **options: Any) -> Any:
    """`st.plotly_chart` with the dashboard's tool bar, in the container `where`."""
    return where.plotly_chart(figure, config=CHART_CONFIG | options.pop("config", {}), **options)


def hint(text: str) -> None:
    """What to do next, where there is nothing to show yet."""
    st.info(text, icon=":material/lightbulb:")


def download(label: str, content: Any, file_name: str, help: str) -> None:
    """`content` may be a function, which is called on the click."""
    st.download_button(label, content, file_name, help=help, icon=":material/download:", on_click="ignore")


def show_table(table: pd.DataFrame) -> None:
    """A table of text in the page's own type size, which a projector needs."""
    st.table(table.map(plain).rename(columns=plain), hide_index=True, border="horizontal")
