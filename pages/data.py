"""See what the current dataset holds, thin it, or bring another."""

import streamlit as st

from socialrec_core.ui.data import catalogue, export, filters, overview, upload
from socialrec_core.ui.data.loading import sections
from socialrec_core.ui.frame.page import start_page

tab = start_page()
with st.sidebar:
    filters.show(tab)

overview_tab, upload_tab, catalogue_tab, export_tab = sections()
with overview_tab:
    overview.show(tab.data)
with upload_tab:
    upload.show(tab)
with catalogue_tab:
    catalogue.show()
if export_tab.open:
    with export_tab:
        export.show(tab)
