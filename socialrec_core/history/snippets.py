"""A run as Python or as a command, either of which gives its numbers again."""

import shlex

from socialrec_core.data.dataset import Origin
from socialrec_core.evaluation.runs import Recipe

PLACEHOLDER = "PATH/TO/YOUR/DATA"
"""Stands for a dataset that was uploaded, or is not loaded now."""


def as_python(recipe: Recipe, origin: Origin) -> str:
    source = origin.source or (PLACEHOLDER,)
    imports = ["data.splits import Holdout", "evaluation.runs import Recipe, finish"]
    loading = f"sr.load({source[0] if len(source) == 1 else list(source)!r})"
    if origin.filters:
        imports.insert(0, "data.filters import filtered")
        loading = f"filtered({loading}, {', '.join(f'{name}={n}' for name, n in origin.filters.items())})"
    scoring = f"protocols={list(recipe.protocols)}" + (f", ks={list(recipe.ks)}" if recipe.ks else "")
    lines = [
        "import socialrec_core as sr",
        *(f"from socialrec_core.{each}" for each in imports),
        "",
        f"data = {loading}",
        f"values = {dict(recipe.values)}",
        f"holdout = {recipe.holdout}",
        f"recipe = Recipe.of(data, {recipe.model!r}, {recipe.preset!r}, values, {recipe.seed}, holdout,"
        f" {scoring})",
        "print(finish(data, recipe).scores)",
    ]
    return "\n".join(lines)


def as_command(recipe: Recipe, origin: Origin) -> str:
    holdout = recipe.holdout
    options = {
        "model": recipe.model,
        "preset": recipe.preset,
        "seed": recipe.seed,
        "train_share": holdout.train_share,
        "fold": holdout.fold,
        "part": holdout.part,
        "protocols": ",".join(recipe.protocols),
        **origin.filters,
    }
    words = ["socialrec", "evaluate", *(origin.source or (PLACEHOLDER,))]
    words += [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", str(value))]
    words += [word for name, value in recipe.values for word in ("--set", f"{name}={value}")]
    if holdout.hide_links and "friends" not in recipe.protocols:
        words.append("--hide-links")
    return shlex.join(words)
