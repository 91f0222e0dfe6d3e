"""`compare`: one call from a dataset to the model that suits it."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from tqdm import tqdm

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.reading.results import read_table
from socialrec_core.data.splits import Splitter, splitter
from socialrec_core.display import in_notebook
from socialrec_core.errors import ParameterError, SocialrecError
from socialrec_core.evaluation.contest import Contest, Entrant
from socialrec_core.evaluation.executors import connect
from socialrec_core.evaluation.groups import COLD
from socialrec_core.evaluation.jobs import Results, problem_of
from socialrec_core.evaluation.lineup import goal_metric
from socialrec_core.evaluation.protocols import checked_ks
from socialrec_core.evaluation.protocols import metric as metric_named
from socialrec_core.evaluation.tables import Table, tables_of
from socialrec_core.plots.report import charts_of, files_of, html_table, save_svgs

File = str | PathLike[str]


class Standings(pd.DataFrame):
    """What `compare` returns: a DataFrame with a row a model, best first, which also knows the answer."""

    _metadata = ["_contest", "_results"]  # noqa: RUF012

    @classmethod
    def of(cls, contest: Contest, results: Results) -> Standings:
        table = contest.ranked(results).table(results, contest.metric)
        standings = cls(table.assign(model=table.model.map(contest.names)).set_index("model"))
        standings._contest, standings._results = contest, results
        standings.attrs["answer"] = standings.answer
        return standings

    @property
    def answer(self) -> str:
        """Which model wins, by how much, how surely, and whether the network helped."""
        return self._contest.answer(self._results)

    @property
    def tables(self) -> dict[str, Table]:
        """By name: comparison, measures, groups, network-test and network-test-groups.

        Each has its `numbers` as a DataFrame, and its `latex`.
        """
        return tables_of(self._contest, self._results)

    @property
    def charts(self) -> dict[str, go.Figure]:
        """The Compare page's charts, by name."""
        return charts_of(self._contest, self._results)

    def save(self, folder: File, charts: bool = True) -> None:
        """Write each table as CSV and LaTeX, report.html, and the `charts` as SVG into `folder`."""
        folder = made_folder(folder)
        try:
            for name, content in files_of(self._contest, self._results).items():
                (folder / name).write_bytes(content)
            if charts:
                save_svgs(self.charts, folder)
        except OSError as error:
            raise SocialrecError(f"Cannot write to {folder}: {error.strerror}.") from None

    def __repr__(self) -> str:
        table = self.tables["comparison"]
        return f"{table.answer}\n\n{table.plain}"

    def _repr_html_(self) -> str:
        table = self.tables["comparison"]
        return f"<p><b>{escape(table.answer)}</b></p>{html_table(table)}"


def made_folder(folder: File) -> Path:
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SocialrecError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    return Path(folder)


def _tables(results: Any) -> dict[str, pd.DataFrame]:
    """Results made elsewhere by name, which is a file's own unless one is given."""
    if not isinstance(results, Mapping):
        sources = [results] if isinstance(results, str | PathLike | pd.DataFrame) else list(results)
        results = {
            "imported" if isinstance(each, pd.DataFrame) else Path(each).stem: each for each in sources
        }
        if len(results) < len(sources):
            raise ParameterError("Two of the results have the same name. Give each its own.")
    return {str(name): read_table(source) for name, source in results.items()}


def _play(contest: Contest, scheduler: str | None, progress: bool) -> Results:
    """Run the contest. With `progress`, each row is told as soon as it is finished."""
    results: Results = {}
    plan, waiting = contest.comparison, [label for label, jobs in contest.comparison.rows.items() if jobs]
    with (
        connect(scheduler) as executor,
        tqdm(
            unit="run",
            leave=False,
            miniters=0,
            disable=(False if in_notebook() else None) if progress else True,
        ) as bar,
        closing(contest.play(results, executor)) as counts,
    ):
        for finished, bar.total in counts:
            bar.update(finished - bar.n)
            for label in [
                row for row in waiting if progress and all(job in results for job in plan.rows[row])
            ]:
                waiting.remove(label)
                score = (
                    f"{metric_named(contest.metric).label} {plan.estimate(results, label, contest.metric)}"
                )
                bar.write(f"{label}: {problem_of(plan.rows[label], results) or score}", sys.stderr)
    return results


def compare(
    data: Dataset,
    goal: str = "lists",
    models: Iterable[Entrant] | Entrant | None = None,
    *,
    split: str | Splitter | None = None,
    folds: int = 1,
    seed: int = 0,
    metric: str | None = None,
    ks: Iterable[int] | None = None,
    cold: int = COLD,
    rival: str | None = None,
    results: Mapping[str, File | pd.DataFrame] | Iterable[File] | File | pd.DataFrame = (),
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Standings:
    """Find out which model suits a dataset, and whether its social network helps.

    Every model trains on the same training part and is scored on the same test part, which neither
    Train nor a sweep ever reads. The best model that uses the network is trained twice more, with a
    shuffled network and with none.

    Parameters
    ----------
    data
        What `load` returns.
    goal
        "lists" ranks models by NDCG@10 over the whole catalogue, and "ratings" by RMSE.
    models
        Names, `Method`s, or `Recipe`s with tuned values. By default, the strong models and the papers'
        models that suit the data, the trivial baseline, and every registered plug-in.
    split, seed, ks, cold
        As in `evaluate`.
    folds
        More than one cross-validates a random split. Tuned values and `results` need a single test part.
    metric
        Rank by this instead of the goal's, such as ``"recall@20"`` or ``"rmse:cold_users"``.
    rival
        The name of the row that the others are tested against. By default it is the best.
    results
        Predictions or ranked lists made elsewhere for this split, as files or as ``{name: table}``.
        Each becomes a row. One that does not match the split raises `DataError`.
    scheduler
        The address of a Dask cluster to run on.
    progress
        Print each score as it comes. By default, that happens in a terminal or a notebook.

    Returns
    -------
    A DataFrame indexed by model name, best first. It has each metric with the margin of its 95%
    interval, and the paired difference from the rival with its p, corrected for the number of rows.
    A model that fails comes last, with the reason under "problem". Its `answer` is the result in a
    sentence, and ``save(folder)`` writes the tables and charts for a paper.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> table = sr.compare(sr.load("films"), goal="ratings", models=["bias", "mf"])
    >>> list(table.index)
    ['mf', 'bias']
    """
    if not isinstance(data, Dataset):
        raise ParameterError(f"compare takes a dataset, as load returns it, not a {type(data).__name__}.")
    ks = checked_ks(ks)
    contest = Contest.of(
        data,
        metric or goal_metric(data, goal, ks),
        split if isinstance(split, Splitter) else splitter(data, split, seed=seed),
        [models] if isinstance(models, Entrant) else models,
        folds=folds,
        ks=ks,
        cold=cold,
        rival=rival,
        tables=_tables(results),
    )
    watched = sys.stderr.isatty() or in_notebook()
    return Standings.of(contest, _play(contest, scheduler, watched if progress is None else progress))
