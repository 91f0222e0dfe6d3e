"""The run history of this browser tab."""

import streamlit as st

from socialrec_core.evaluation.runs import Run


def record(run: Run) -> None:
    """Keep a finished run. The same recipe on the same data is kept once."""
    st.session_state.setdefault("history", {})[run.fingerprint, run.recipe] = run
