"""Results made elsewhere on the Compare page: the split goes out, and predictions or lists come back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from socialrec_core.data.export import to_zip
from socialrec_core.data.reading.results import read_table
from socialrec_core.data.splits.export import split_tables
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.contest import Contest
from socialrec_core.evaluation.protocols import Measured
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets.display import download
from socialrec_core.ui.widgets.text import notify, plain

_MOST_FILES = 10


@dataclass(eq=False)
class _Upload:
    table: pd.DataFrame
    scored_for: Hashable = None
    outcome: Measured | str = ""
    """Its scores under the latest settings, or why it was refused there."""

    def scored(self, contest: Contest, label: str) -> Measured | str:
        recipe = contest.comparison.jobs[0].recipe
        key = contest.data.fingerprint, contest.comparison.holdouts, recipe.protocols, recipe.ks, recipe.cold
        if key != self.scored_for:
            try:
                self.outcome = contest.measure(label, self.table)
            except SocialrecError as error:
                self.outcome = str(error)
            self.scored_for = key
        return self.outcome


@dataclass
class Uploads:
    """A tab's files of results, by the dataset's name and then by their own."""

    files: dict[str, dict[str, _Upload]] = field(default_factory=dict)
    batches: int = 0
    """Counts uploads. A new key empties the uploader, whose files are kept here instead."""

    def take(self, dataset: str, files: list[Any]) -> None:
        own = self.files.setdefault(dataset, {})
        self.batches += 1
        for file in files:
            if sum(map(len, self.files.values())) >= _MOST_FILES:
                notify(f"A tab keeps {_MOST_FILES} files of results. Remove one, then add {file.name} again.")
                return
            try:
                table = read_table((file.name, file.getvalue()))
            except SocialrecError as error:
                notify(error)
                continue
            stem = PurePath(file.name).stem
            names = (stem if number == 1 else f"{stem} ({number})" for number in range(1, _MOST_FILES + 1))
            own[next(name for name in names if name not in own)] = _Upload(table)


def _zipped_split(contest: Contest, suffix: str) -> bytes:
    return to_zip(split_tables(contest.data, contest.comparison.holdouts[0]), suffix)


def with_uploads(tab: Tab, contest: Contest, where: Any) -> Contest:
    """The controls, in `where`. Returns the contest with a row for each file that matches its split."""
    uploads, dataset = tab.shelf.keep(Uploads), tab.source.name
    own = uploads.files.get(dataset, {})
    with where:
        st.caption("Train your own model on this split's training part, and add what it predicts.")
        with st.container(horizontal=True, gap="xsmall"):
            help = "The training and test parts and the links, in a zip."
            download("Split as CSV", partial(_zipped_split, contest, "csv"), "split.zip", help)
            help = "The same as Parquet, which keeps ids such as @v1 exact."
            download("Split as Parquet", partial(_zipped_split, contest, "parquet"), "split.zip", help)
        lists = contest.comparison.protocols[0] == "top-n"
        label = "Lists: user, item, rank" if lists else "Predictions: user, item, prediction"
        key = f"results:{uploads.batches}"
        if files := st.file_uploader(label, key=key, accept_multiple_files=True):
            uploads.take(dataset, files)
            st.rerun()
        for name in own:
            remove: Callable[..., Any] = partial(own.pop, name, None)
            st.button(
                plain(f"Remove {name}"),
                f"remove:{name}",
                on_click=remove,
                icon=":material/delete:",
                type="tertiary",
            )
    for name, upload in own.items():
        outcome = upload.scored(contest, name)
        if isinstance(outcome, str):
            st.error(plain(outcome), icon=":material/error:")
        else:
            contest = contest.with_row(name, outcome)
    return contest
