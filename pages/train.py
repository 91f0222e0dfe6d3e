import streamlit as st

from socialrec_core.ui import state
from socialrec_core.ui.page import start_page

data = start_page()
st.write(state.settings().model)
