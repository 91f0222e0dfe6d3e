"""The dashboard: navigation and the dataset picker. Start it with `socialrec` or `streamlit run app.py`."""

import streamlit as st

from socialrec_core.ui.frame.page import ICON, frame, navigation

st.set_page_config(page_icon=ICON, layout="wide")
page = navigation()
st.set_page_config(page_title=f"{page.title} · socialrec")
with frame(page):
    page.run()
