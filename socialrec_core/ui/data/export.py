"""The current split as files, for other programs to train and score on."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from socialrec_core.data.export import to_zip
from socialrec_core.data.splits.export import split_tables
from socialrec_core.errors import SocialrecError
from socialrec_core.ui.frame.picker import choose_split
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import download, show_table
from socialrec_core.ui.widgets.model_controls import split_controls
from socialrec_core.ui.widgets.text import plain

_FORMATS = {"csv": "CSV, for spreadsheets", "parquet": "Parquet, with exact ids"}


def show(tab: Tab) -> None:
    choices, result = st.columns(2, gap="large")
    with choices:
        choose_split(tab)
        split_controls(tab)
        meaning = "Also cut the part that Train and Tune score out of the training file."
        validation = controls.toggle("With a validation part", "with_validation", meaning)
        meaning = "In CSV, an id that starts like a formula, such as @v1, gets a leading apostrophe."
        suffix = controls.pick("Format", _FORMATS, "file_format", meaning, buttons=True)
    holdout = tab.holdout if validation else tab.holdout.test()
    with result:
        try:
            tables = split_tables(tab.data, holdout)
        except SocialrecError as error:
            st.warning(plain(error), icon=":material/warning:")
            return
        st.markdown(
            "These are the very pairs that Compare trains and scores on. Run another program on them, and "
            "bring its results to Compare. The zip also loads here, as a dataset with a given split."
        )
        sizes = {
            "File": [f"{name}.{suffix}" for name in tables],
            "Rows": [f"{len(table):,}" for table in tables.values()],
        }
        show_table(pd.DataFrame(sizes))
        stem = re.sub(r"\W+", "-", f"{tab.data.name} {holdout.kind} split").strip("-")
        download(
            "Download the split", partial(to_zip, tables, suffix), f"{stem}.zip", "A zip of these files."
        )
