"""The run history: on disk for a server's only user, and otherwise private to the tab."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import streamlit as st

from socialrec_core.data import world
from socialrec_core.data.dataset import Dataset
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.protocols import PROTOCOLS, metric
from socialrec_core.evaluation.runs import Run
from socialrec_core.history.differences import differences
from socialrec_core.history.saved import MOST_BYTES, SavedRun, belongs_to, dumps, liked, loads, obstacle
from socialrec_core.history.snippets import PLACEHOLDER, as_command, as_python
from socialrec_core.history.store import Store, add, runs_folder
from socialrec_core.plots.style import safe
from socialrec_core.plots.training import Curve, metric_chart
from socialrec_core.ui.frame.picker import liked_label
from socialrec_core.ui.tab import datasets, server
from socialrec_core.ui.tab.datasets import Source
from socialrec_core.ui.tab.shelf import HOURS_KEPT
from socialrec_core.ui.tab.state import Tab, current_tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.display import chart, download, hint, show_table
from socialrec_core.ui.widgets.text import notify, plain

_LONGEST_NAME = 80
_MOST_COMPARED = 8


@dataclass
class Ticked:
    ids: list[str] | None = None
    """The runs that are ticked; None until the user has chosen."""
    imports: int = 0
    """A new number empties the file uploader, and closes its menu."""


def _candidates(tab: Tab, run: Run) -> Iterator[Source]:
    """Where the run's dataset may be: what is loaded, and any other entry of the picker with its name."""
    yield tab.source
    named = [*run.origin.source, run.dataset.removesuffix(" (filtered)")]
    if (dials := world.dials_in(named[0])) is not None:
        yield Source(world.NAME, run.origin.filters, dials=datasets.turned(dials))
    for name in dict.fromkeys([*named, *server.datasets, *tab.shelf.datasets]):
        yield Source(name, run.origin.filters)


def _source_of(tab: Tab, saved: SavedRun) -> Source | None:
    """How to choose the run's dataset, with its filters and liked setting; None if it is not at hand."""
    # A world's dials may be out of range in an imported run, and filters may leave nothing of other data.
    with suppress(SocialrecError):
        for source in _candidates(tab, saved.run):
            with suppress(SocialrecError):
                data = tab.data if source == tab.source else datasets.build(source, tab.shelf)
                if belongs_to(saved, data):
                    same = not data.has("ratings") or liked(saved.run) in (None, data.origin.liked)
                    return source if same else replace(source, liked=liked(saved.run))
    return None


def _restore(tab: Tab, saved: SavedRun, source: Source | None) -> None:
    """A run whose dataset is missing goes onto another only if the user asks for just that."""
    usable = not obstacle(saved.run.recipe)
    help = "Choose its dataset, put its settings on the sliders, and open Train."
    pressed = st.button("Restore", help=help, icon=":material/tune:", disabled=not (usable and source))
    if usable and not source:
        help = "Put its settings on the sliders and train on the current dataset. The scores will differ."
        pressed = st.button(plain(f"Try on {tab.source.name}"), help=help)
    if pressed:
        tab.use(source or tab.source)
        tab.restore(saved.run.recipe)
        st.switch_page("pages/train.py")


def _liked_in_short(run: Run) -> str:
    setting = liked(run)
    return "" if setting is None else liked_label(setting)


def _overview(runs: list[SavedRun]) -> pd.DataFrame:
    headlines = dict.fromkeys(
        PROTOCOLS[name].headline for saved in runs for name in saved.run.recipe.protocols
    )
    settings = {
        "Split": [saved.run.recipe.holdout.title for saved in runs],
        "Liked": [_liked_in_short(saved.run) for saved in runs],
    }
    columns = {
        "Run": ["📌 " * saved.pinned + saved.title for saved in runs],
        "Dataset": [saved.run.dataset for saved in runs],
        **{name: column for name, column in settings.items() if len(set(column) - {""}) > 1},
        "Part": [saved.run.recipe.holdout.part for saved in runs],
        **{
            f"{each.label} {'↑' if each.higher_is_better else '↓'}": [
                saved.run.scores.get(each.name) for saved in runs
            ]
            for each in map(metric, headlines)
        },
        "Iterations": [saved.run.iterations for saved in runs],
        "Ending": [saved.run.ending for saved in runs],
        "When": [f"{saved.time.astimezone():%Y-%m-%d %H:%M}" for saved in runs],
    }
    return pd.DataFrame(columns)


def _choose(runs: list[SavedRun]) -> list[SavedRun]:
    """The table of runs, and those that are ticked. The choice follows the runs when their order changes."""
    ids = [saved.id for saved in runs]
    kept = current_tab().keep(Ticked)
    ticked = [ids.index(each) for each in (ids[:1] if kept.ids is None else kept.ids) if each in ids]
    key, table = f"runs:{hash(tuple(ids))}", _overview(runs)

    def tick() -> None:
        kept.ids = [ids[row] for row in st.session_state[key].selection.rows]

    st.dataframe(
        table,
        key=key,
        hide_index=True,
        height=min(len(runs), 6) * 35 + 38,
        on_select=tick,
        selection_mode="multi-row",
        selection_default={"selection": {"rows": ticked}},
        placeholder="",
        column_config={
            name: st.column_config.NumberColumn(format="%.4f") for name in table.select_dtypes(float)
        },
    )
    kept.ids = [ids[row] for row in ticked]
    return [runs[row] for row in ticked]


def _actions(store: Store, chosen: list[SavedRun], source: Source | None) -> None:
    first, several = chosen[0], len(chosen) > 1
    if not several:
        help = "What this run is called in the table and the charts."
        name = st.text_input(
            "Name", first.name, _LONGEST_NAME, f"name:{first.id}:{first.name}", help=help, width=260
        )
        if name.strip() != first.name.strip():
            store.put(replace(first, name=name.strip()))
            st.rerun()
        _restore(current_tab(), first, source)
    pinned = all(saved.pinned for saved in chosen)
    if st.button(
        "Unpin" if pinned else "Pin", help="Pinned runs stay at the top.", icon=":material/push_pin:"
    ):
        store.put(*(replace(saved, pinned=not pinned) for saved in chosen))
        st.rerun()

    download("Export", lambda: dumps(chosen), "socialrec-runs.json", "The ticked runs, as Import reads them.")
    with st.popover("Delete", help="Remove the ticked runs.", icon=":material/delete:"):
        if st.button(
            f"Delete {len(chosen)} run{'s' * several} for good", help="This cannot be undone.", type="primary"
        ):
            store.delete(*(saved.id for saved in chosen))
            st.rerun()


def _importer(store: Store) -> None:
    kept = current_tab().keep(Ticked)
    key = f"import:{kept.imports}"

    def take() -> None:
        if upload := st.session_state[key]:
            try:
                runs = loads(upload.getvalue())
                notify(f"{add(store, runs)} of the file's {len(runs)} runs were new.", ":material/upload:")
            except SocialrecError as error:
                st.error(plain(f"{upload.name}: {error} Nothing was imported."))
            kept.imports += 1

    help = "Add runs that were exported before. Runs that are here already stay as they are."
    with st.popover("Import", help=help, icon=":material/upload:", key=f"{key}:menu"):
        st.file_uploader("A file of runs", "json", key=key, on_change=take, max_upload_size=MOST_BYTES >> 20)


def _curves(chosen: list[SavedRun], titles: list[str]) -> None:
    names = {name: metric(name).label for saved in chosen for name in saved.run.scores if name != "unseen"}
    if not names:
        return
    with st.sidebar:
        name = controls.pick("Curve", names, "curve", "The metric that is drawn against the iteration.")
    curves = [Curve(safe(title), saved.run.curve) for title, saved in zip(titles, chosen, strict=True)]
    parts = " and ".join(dict.fromkeys(saved.run.recipe.holdout.part for saved in chosen))
    sampled = ", on a sample of users" * any(saved.run.sample for saved in chosen)
    chart(metric_chart(name, curves, part=parts + sampled))


def _code(run: Run, source: Source | None) -> None:
    if reason := obstacle(run.recipe):
        st.caption(plain(f"This release cannot run it again. {reason}"))
        return
    origin = datasets.build(source, current_tab().shelf).origin if source else run.origin
    if not origin.source:
        st.caption(
            plain(f"Replace {PLACEHOLDER} with the files of {run.dataset} (fingerprint {run.fingerprint}).")
        )
    for tab, (write, language) in zip(
        st.tabs(["Copy as Python", "Copy as command"]),
        ((as_python, "python"), (as_command, "bash")),
        strict=True,
    ):
        tab.code(write(run.recipe, origin), language, wrap_lines=True)


def show_history(data: Dataset, toolbar: Any) -> None:
    store = current_tab().history
    scopes = {"current": "This dataset", "all": "All datasets"}
    with toolbar:
        scope = controls.pick(
            "Runs on", scopes, "runs_on", "A dataset is known by its content.", buttons=True
        )
        _importer(store)
    saved_runs = sorted(store.all().values(), key=lambda saved: (saved.pinned, saved.time), reverse=True)
    for file, problem in list(store.damaged.items())[:_MOST_COMPARED]:
        st.warning(plain(f"{file} was left as it is. {problem}"), icon=":material/warning:")
    with st.sidebar:
        where = (
            f"Runs are saved in {runs_folder()}."
            if server.single_user
            else f"Runs belong to this tab, and last for {HOURS_KEPT} hours after its last use."
        )
        st.caption(plain(f"Tick several runs to overlay and diff them. {where}"))
    runs = [saved for saved in saved_runs if scope == "all" or belongs_to(saved, data)]
    if not runs:
        others = f" Other datasets have {len(saved_runs)}." if saved_runs else ""
        hint(f"No runs yet. Each run that finishes on the Train page appears here.{others}")
        return
    if not (chosen := _choose(runs)):
        hint("Tick a run to name, pin, restore, copy, export or delete it.")
        return
    source = _source_of(current_tab(), chosen[0]) if len(chosen) == 1 else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _actions(store, chosen, source)
    if len(chosen) == 1 and not source:
        missing = f"This run was made on {chosen[0].run.dataset}, which is not loaded."
        st.info(plain(f"{missing} Load it on the Data page, with the same filters, to restore the run."))
    if len(chosen) > _MOST_COMPARED:
        st.caption(f"The first {_MOST_COMPARED} of the ticked runs are shown.")
    shown = chosen[:_MOST_COMPARED]
    titles = [
        f"{place}. {saved.title}" if len(shown) > 1 else saved.title for place, saved in enumerate(shown, 1)
    ]
    left, right = st.columns([3, 2] if len(shown) < 3 else 2, gap="medium")
    with left:
        _curves(shown, titles)
        if len(shown) == 1:
            _code(shown[0].run, source)
    with right:
        show_table(differences(dict(zip(titles, (saved.run for saved in shown), strict=True))))
