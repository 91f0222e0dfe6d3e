"""What differs between saved runs."""

from collections.abc import Mapping

import pandas as pd

from socialrec_core.data.liked import Liked
from socialrec_core.data.spec import written
from socialrec_core.evaluation.protocols import PROTOCOLS, metric
from socialrec_core.evaluation.runs import Run
from socialrec_core.history.saved import liked, parameters
from socialrec_core.models.method import methods

_LIKED: dict[Liked, str] = {"middle": "above the middle", "any": "any rating"}


def _facts(run: Run) -> dict[str, str]:
    recipe, model, setting = run.recipe, methods().get(run.recipe.model), liked(run)
    # A saved run may name a model or a parameter that this release no longer has.
    labels = {name: spec.label for name, spec in model.params.specs().items()} if model else {}
    return {
        **{
            metric(name).label: f"{value:.0f}" if name == "unseen" else f"{value:.4f}"
            for name, value in run.scores.items()
        },
        "Ending": f"{run.ending} at iteration {run.iterations}",
        "Seconds": f"{run.seconds:.2f}",
        "Dataset": f"{run.dataset} ({run.identity[:6]})",
        "Model": model.title if model else recipe.model,
        "Preset": recipe.preset,
        "Scored on": recipe.holdout.part,
        "Split": recipe.holdout.label,
        "Scored by": ", ".join(PROTOCOLS[name].title for name in recipe.protocols),
        **({} if setting is None else {"Liked": _LIKED.get(setting) or f"{setting:g} or more"}),
        "Seed": str(recipe.seed),
        **{labels.get(name, name): written(value) for name, value in parameters(recipe).items()},
    }


def differences(runs: Mapping[str, Run]) -> pd.DataFrame:
    """A column a run, and a row for each score or setting in which they differ. One run shows all of its."""
    table = pd.DataFrame({title: _facts(run) for title, run in runs.items()}).fillna("–")
    table = table[table.nunique(axis=1) > 1] if len(runs) > 1 else table
    return table.reset_index(
        names="What differs" if len(runs) > 1 else "Score or setting", allow_duplicates=True
    )
