"""A guided lesson on each paper: its method step by step, then its experiments on the current dataset."""

import streamlit as st

from socialrec_core.papers import PAPERS
from socialrec_core.ui.frame.page import start_page
from socialrec_core.ui.papers import papers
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
    meaning = "Follow the method on a tiny sample, or rerun the paper's experiments."
    part = controls.pick("Part", PARTS, "part", meaning, buttons=True, label_visibility="collapsed")

if part == "method":
    papers.show_method(paper, toolbar)
else:
    papers.show_experiments(data, paper, toolbar)
