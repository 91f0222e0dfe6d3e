"""Find the model that suits the data, and ask whether the social network helps."""

import streamlit as st

from socialrec_core.ui.compare import choices, elsewhere, standings
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.widgets.display import hint

tab = start_page()

# The page asks one question. The sidebar holds the rest, folded.
toolbar = st.container(horizontal=True, vertical_alignment="center")
name = choices.pick_goal(tab, toolbar)
settings = st.sidebar.expander("Models and measures", key="compare_settings")
contest = choices.pick_contest(tab, name, settings)

if contest is None:
    hint("Choose at least one model in the sidebar.")
else:
    contest = elsewhere.with_uploads(
        tab, contest, st.sidebar.expander("Results made elsewhere", key="elsewhere")
    )
    standings.show(tab, choices.pick_tests(contest, settings), toolbar)
