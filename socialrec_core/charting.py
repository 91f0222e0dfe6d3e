"""`charts`: the dashboard's charts, for a notebook or a script."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

from socialrec_core.comparing import Standings
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Splitter, splitter
from socialrec_core.display import progress
from socialrec_core.errors import DivergenceError, ParameterError
from socialrec_core.evaluation.protocols import baselines
from socialrec_core.evaluation.runs import NOW_AND_THEN, Recipe, Runner, Watch
from socialrec_core.graphs.networks import Network
from socialrec_core.models.method import ModelName
from socialrec_core.models.scoring import Model
from socialrec_core.plots.distributions import distributions
from socialrec_core.plots.maps import Layer, place_map
from socialrec_core.plots.still import network_chart, taste_chart
from socialrec_core.plots.style import BLUE, Chart, safe
from socialrec_core.plots.training import Curve, training_charts

_LIST_LENGTHS = (1, 3, 5, 10, 15, 20)
# Scoring every iteration on all users would take far longer than training does.
_WATCHED_USERS = 1000


class Charts(dict[str, Chart]):
    """Plotly figures by title. A notebook shows them all."""

    @classmethod
    def of(cls, figures: Iterable[tuple[str, go.Figure]]) -> Charts:
        return cls({title: Chart(figure).update_layout(template="plotly_white") for title, figure in figures})

    def __repr__(self) -> str:
        return f"Charts({', '.join(map(repr, self))})"

    def _ipython_display_(self) -> None:
        for chart in self.values():
            chart.show()


def charts(
    subject: Dataset | Network | Model | Standings,
    model: ModelName | None = None,
    preset: str = "recommended",
    seed: int = 0,
    *,
    split: str | Splitter | None = None,
    **values: Any,
) -> Charts:
    """The charts that the dashboard draws of a dataset, a network, a model, a comparison or a training run.

    Parameters
    ----------
    subject
        A dataset gives its distributions, and a map if it has places. A network gives a drawing of its
        communities. A trained model with factors gives its map of taste. What `compare` returns gives
        the Compare page's charts.
    model, preset, seed, split, **values
        With a dataset, train this model as the Train page does, and chart its loss and its scores on
        the validation part against the iteration. They mean what they do in `evaluate`.

    Returns
    -------
    A dict of Plotly figures by title. As a cell's last line in a notebook, it shows them all.

    Examples
    --------
    >>> import socialrec_core as sr
    >>> list(sr.charts(sr.load("films")))
    ['Ratings', 'User activity', 'Item popularity', 'Links per user']
    """
    if model is not None or values or split:
        if model is None or not isinstance(subject, Dataset):
            raise ParameterError('To chart training, give a dataset and a model, as in charts(data, "imf").')
        holdout = (
            split if isinstance(split, Splitter) else splitter(subject, split, seed=seed, part="validation")
        )
        figures = _of_training(
            subject, Recipe.of(subject, model, preset, values, seed, holdout, ks=_LIST_LENGTHS)
        )
    elif isinstance(subject, Standings):
        return Charts.of(subject.charts.items())
    elif isinstance(subject, Dataset):
        figures = distributions(subject)
        if subject.has("places"):
            places = np.flatnonzero(subject.located)
            chart = place_map(subject, [Layer("Places", places, BLUE)], places, tiles=False, height=470)
            figures.append(chart.update_layout(title_text="Places", showlegend=False))
    elif isinstance(subject, Network):
        figures = [network_chart(subject)]
    elif isinstance(subject, Model):
        figures = [taste_chart(subject)]
    else:
        raise ParameterError(
            f"charts takes a dataset, a network, a model or a comparison, not a {type(subject).__name__}."
        )
    return Charts.of((figure.layout.title.text, figure) for figure in figures)


def _of_training(data: Dataset, recipe: Recipe) -> list[go.Figure]:
    runner = Runner(data, recipe, Watch(NOW_AND_THEN, _WATCHED_USERS, training=True))
    with progress(title := f"Training {recipe.method.title}") as report:
        for _ in runner:
            report(runner.share, title)
    run = runner.finish()
    if run.problem:
        raise DivergenceError(run.problem)
    found = (baselines(data, recipe.holdout, name, recipe.ks, run.sample) for name in recipe.protocols)
    to_beat = {label: scores for lines in found for label, scores in lines.items()}
    return training_charts(recipe.protocols, _LIST_LENGTHS, [Curve(safe(recipe.label), run.curve)], to_beat)
