"""The Compare page's controls: the goal, and the settings for those who want more say."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.spec import Spec
from socialrec_core.data.splits import Holdout, Splitter
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.contest import Contest
from socialrec_core.evaluation.groups import COLD
from socialrec_core.evaluation.lineup import goal_metric, goal_of, lineup, scorable
from socialrec_core.evaluation.protocols import PROTOCOLS, metric, metrics_of
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.models.method import methods
from socialrec_core.ui.tab.state import Tab
from socialrec_core.ui.widgets import controls
from socialrec_core.ui.widgets.model_controls import split_controls
from socialrec_core.ui.widgets.text import plain

_GOALS = {"lists": "Lists of items", "ratings": "Predicted ratings"}
_VERSIONS = {"recommended": "Recommended", "paper": "Paper", "sliders": "My sliders"}
_BEST = "best"
# Every user's list is held in memory at once, and a shared server should not be asked for more.
_LONGEST_LIST = 1000

_FOLDS = Spec(
    "integer",
    1,
    "folds",
    "With 1, models are scored on the test part that Train and Tune never read. More is cross-validation.",
    low=1,
    high=10,
    name="folds",
)
_COLD = Spec(
    "integer",
    COLD,
    "cold up to",
    "A user or an item is cold if it has at most this many interactions in the training part.",
    low=0,
    high=10_000,
    name="cold",
)


def _checked_metric(data: Dataset, name: str) -> str:
    chosen = metric(name)
    if not scorable(data, chosen.protocol.name) or name == "unseen" or (chosen.k or 0) > _LONGEST_LIST:
        raise ParameterError(f"Models cannot be ranked by {name} on this page and dataset.")
    return name


def pick_goal(tab: Tab, where: Any) -> str:
    """Lists or ratings. Returns the metric that decides, which the sidebar can make more particular."""
    data = tab.data

    def checked_goal(goal: str) -> str:
        goal_metric(data, goal)
        return goal

    def change(goal: str) -> None:
        tab.remember("goal", goal)
        tab.remember("metric", None)

    goal = tab.recall("goal", "ratings" if data.has("ratings") else "lists", checked_goal)
    name = tab.recall("metric", goal_metric(data, goal), partial(_checked_metric, data))
    with where:
        st.markdown("**I want**", width="content")
        controls.held(
            st.segmented_control,
            "Goal",
            "goal",
            goal_of(name),
            change,
            options=list(_GOALS) if data.has("ratings") else ["lists"],
            format_func=_GOALS.get,
            required=True,
            label_visibility="collapsed",
        )
    return name


def _metric_controls(tab: Tab, name: str) -> None:
    """The measure and its list length, which the address holds as one name."""
    chosen, protocols = metric(name), [each for each in PROTOCOLS if scorable(tab.data, each)]
    offered = [*metrics_of(protocol, [chosen.k or 10]) for protocol in protocols]
    labels = {
        each.name: each.label + ", of rated items" * (each.protocol.name == "order")
        for each in [*offered, chosen]
    }
    help = "\n\n".join(f"**{PROTOCOLS[each].title}.** {PROTOCOLS[each].help}" for each in protocols)
    remember = partial(tab.remember, "metric")
    options = {"options": list(labels), "format_func": labels.get, "help": help}
    controls.held(st.selectbox, "Judged by", "metric", name, remember, **options)
    if chosen.k:
        controls.held(
            st.number_input,
            "List length k",
            "list_length",
            chosen.k,
            lambda k: remember(name.replace(f"@{chosen.k}", f"@{k}")),
            min_value=1,
            max_value=_LONGEST_LIST,
            required=True,
        )


def _own_sliders(tab: Tab, model: str, folds: int) -> list[Recipe]:
    """The model at its sliders, unless tuning them may have read a cell that is scored here."""
    recipe, tuned_on = tab.recipe(model), tab.tuned_on(model)
    if recipe.values and folds > 1:
        st.warning(
            plain(f"{recipe.label} is left out, because other folds test on cells that its tuning has read.")
            + " Set **folds** to 1 to compare it."
        )
    elif recipe.values and tuned_on != tab.holdout.test():
        st.warning(
            plain(
                f"{recipe.label} is left out, because it was tuned on another split ({tuned_on.label},"
                f" seed {tuned_on.seed}), and tuning there has read cells of this test part."
            )
        )
        st.button("Compare on that split", f"split_of:{model}", on_click=tab.use_split, args=(tuned_on,))
    else:
        return [recipe]
    return []


def _recipes(tab: Tab, model: str, versions: tuple[str, ...], folds: int) -> list[Recipe]:
    """A recipe for each version of a model that differs from those before it."""
    recipes: dict[object, Recipe] = {}
    for version in versions:
        made = (
            _own_sliders(tab, model, folds) if version == "sliders" else [Recipe.of(tab.data, model, version)]
        )
        for recipe in made:
            recipes.setdefault(recipe.params, recipe)
    return list(recipes.values())


def pick_contest(tab: Tab, name: str, where: Any) -> Contest | None:
    """The contest that the controls describe; None if they leave no model in it."""
    data, protocol = tab.data, metric(name).protocol.name
    holdout: Splitter = tab.holdout
    baseline = PROTOCOLS[protocol].baseline
    able = [each for each in scorable(data, protocol) if each != baseline]
    with where:
        _metric_controls(tab, name)
        help = "The trivial baseline is always added."
        tuned = [each for each in tab.sliders if each in able and tab.recipe(each).values]
        usual = [each for each in dict.fromkeys([*lineup(data, protocol), *tuned]) if each in able]
        titles = controls.model_titles(able)
        models = controls.pick_several(
            "Models", titles, f"models_{protocol}", help, usual, methods(), wrap=True
        )
        help = "Each model's presets, or its sliders as you last left them on the Train or Tune page."
        usual = ["recommended", "sliders"]
        versions = controls.pick_several("Versions", _VERSIONS, "versions", help, usual, wrap=True)
        cold, is_random = controls.parameter(_COLD), isinstance(holdout, Holdout)
        folds = controls.parameter(_FOLDS, idle="" if is_random else "Only a random split has folds.")
        folds = folds if is_random else 1
        split_controls(tab)
    recipes = [*_recipes(tab, model, versions or ("recommended",), folds) for model in models]
    if not recipes:
        return None
    return Contest.of(data, name, holdout, [*recipes, *filter(None, [baseline])], folds=folds, cold=cold)


def pick_tests(contest: Contest, where: Any) -> Contest:
    """The contest with the chosen rival, and the chosen model for the network test."""

    def pick_row(label: str, key: str, help: str, rows: list[str], best: str) -> str | None:
        labels = {contest.names[row]: row for row in rows}
        return labels.get(controls.pick(label, {_BEST: best} | labels, key, help))

    with where:
        help = "Each other model's difference from this one is tested."
        contest = replace(contest, rival=pick_row("Rival", "rival", help, list(contest.names), "The best"))
        if rows := contest.network_rows:
            help = "The model that is also trained with a shuffled network and with none."
            row = pick_row("Network test on", "network_model", help, rows, "The best that uses it")
            contest = replace(contest, network_row=row)
    return contest
