"""A guided lesson on each paper: its method step by step, then the trial of its claims."""

import streamlit as st

from socialrec_core.papers import PAPERS
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.papers.lesson import show_lesson
from socialrec_core.ui.papers.trial import show_trial
from socialrec_core.ui.widgets import controls

PARTS = {"method": "The method", "experiments": "Does it hold?"}

data = start_page().data

# Choose a paper, and a part of its lesson.
toolbar = st.container(horizontal=True, vertical_alignment="center")
with toolbar:
    titles = controls.model_titles(list(PAPERS))
    meaning = "IMF predicts ratings, STListRank-MF orders items, and MRNMF suggests places and friends."
    paper = PAPERS[
        controls.pick("Paper", titles, "paper", meaning, buttons=True, label_visibility="collapsed")
    ]
    meaning = "Follow the method on a tiny sample, or see which of the paper's claims hold."
    part = controls.pick("Part", PARTS, "part", meaning, buttons=True, label_visibility="collapsed")

if part == "method":
    show_lesson(paper, toolbar)
else:
    show_trial(data, paper, toolbar)
