"""See what the current dataset holds, thin it, or bring another."""

import streamlit as st

from socialrec_core.ui.data import catalogue, filters, overview, upload
from socialrec_core.ui.data.loading import sections
from socialrec_core.ui.frame.page import start_page

tab = start_page()
with st.sidebar:
    filters.show(tab)

overview_tab, upload_tab, catalogue_tab = sections()
with overview_tab:
    overview.show(tab.data)
with upload_tab:
    upload.show()
with catalogue_tab:
    catalogue.show()
