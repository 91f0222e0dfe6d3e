"""One run as a task, for the pages that need a trained model or its scores."""

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import ALL_DATA
from socialrec_core.evaluation.runs import Progress, Recipe, Run, Runner
from socialrec_core.models.scoring import Model
from socialrec_core.ui.tab.state import current_tab
from socialrec_core.ui.tasks.progress import follow
from socialrec_core.ui.tasks.task import Report, Task
from socialrec_core.ui.widgets.text import plain


def training(data: Dataset, recipe: Recipe) -> Task[Run]:
    """The tab's task for this run. Its `latest` is the model so far."""
    runner, title = Runner(data, recipe), recipe.method.title

    def work(report: Report) -> Run:
        for progress in runner:
            if isinstance(progress, Progress):
                report(runner.share, f"Training {title}, iteration {progress.iteration}", progress.model)
        return runner.finish()

    return current_tab().task((data.fingerprint, recipe), work)


def trained_model(data: Dataset, recipe: Recipe) -> Model:
    """The recipe's model, having learned from all of `data`. A tab keeps its last few.

    After Stop it is the model so far. If there is none yet, the page ends here.
    """
    task, title = training(data, recipe.on(ALL_DATA)), recipe.method.title
    if follow(task, text=f"Preparing {title}") and (run := task.result).notice:
        kept = " This is the last finite model." * (run.ending == "diverged")
        st.warning(plain(f"{title}: {run.notice}{kept}"), icon=":material/warning:")
    if task.latest is None:
        st.stop()
    return task.latest
