"""What the command line tells the pages. Under plain `streamlit run` it stays at these defaults."""

import threading

lazy from socialrec_core.data.dataset import Dataset

datasets: dict[str, Dataset] = {}
"""Named on the command line. Every tab reads them and none changes them."""

single_user = False
"""The server is one person's own, so pages may keep files in that person's data folder."""

compiled = threading.Event()
"""Cleared while the very first launch compiles kernels. A page that went ahead would compile them again."""
compiled.set()
