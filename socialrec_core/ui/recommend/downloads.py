"""Taking a model away: everyone's lists, or the model itself."""

from typing import Any

import streamlit as st

from socialrec_core.data.export import to_csv, to_parquet
from socialrec_core.errors import SocialrecError
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.models.saving import check_savable, model_bytes
from socialrec_core.models.scoring import Model
from socialrec_core.ui.widgets.text import plain


def _why_unsavable(model: Model) -> str:
    try:
        check_savable(model)
    except SocialrecError as error:
        return plain(error)
    return ""


def show(recipe: Recipe, model: Model, n: int) -> None:
    name, problem = recipe.model, "" if recipe.method.built_in else _why_unsavable(model)
    columns = "A row for each user and rank: user, rank, item, name and score."
    offers = (
        (
            "Save the model",
            lambda: model_bytes(model),
            f"{name}.npz",
            problem
            or f"Open it with `sr.load_model('{name}.npz')`, or run `socialrec recommend {name}.npz`. "
            "It says who has which items and friends, so share it only as you would the data.",
        ),
        (
            f"Everyone's top {n} as CSV",
            lambda: to_csv(model.recommend_all(n, names=True)),
            f"{name}-top-{n}.csv",
            columns,
        ),
        (
            "as Parquet",
            lambda: to_parquet(model.recommend_all(n, names=True)),
            f"{name}-top-{n}.parquet",
            "The same table for programs. It keeps every id exact, even one that a spreadsheet would run.",
        ),
    )
    with st.container(horizontal=True):
        for label, content, file, help in offers:
            disabled = bool(problem) and file.endswith(".npz")
            options: dict[str, Any] = {"help": help, "icon": ":material/download:", "disabled": disabled}
            st.download_button(label, content, file, key=f"download:{file}", on_click="ignore", **options)
