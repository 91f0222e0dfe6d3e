"""What the command line tells the pages. Under plain `streamlit run` it stays at these defaults."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from socialrec_core.data.dataset import Dataset

datasets: dict[str, Dataset] = {}
"""Named on the command line. Every tab reads them and none changes them."""

single_user = False
"""Only this machine's user can connect, so pages may keep files in their data folder."""
