"""See what the current dataset holds, thin it, or bring another."""

import streamlit as st

from socialrec_core.ui import data_catalogue, data_filters, data_overview, data_upload
from socialrec_core.ui.data_loading import sections
from socialrec_core.ui.page import start_page

data = start_page()
with st.sidebar:
    data_filters.show(data)

overview, upload, catalogue = sections()
with overview:
    data_overview.show(data)
with upload:
    data_upload.show()
with catalogue:
    data_catalogue.show()
