"""A run as Python or as a command, either of which gives its numbers again."""

import shlex
from dataclasses import fields

from socialrec_core.data.dataset import Origin
from socialrec_core.data.splits import Splitter
from socialrec_core.evaluation.runs import Recipe

PLACEHOLDER = "PATH/TO/YOUR/DATA"
"""Stands for a dataset that was uploaded, or is not loaded now."""


def _changed(holdout: Splitter) -> dict[str, object]:
    """The fields of a split that differ from their defaults."""
    values = {each.name: getattr(holdout, each.name) for each in fields(holdout)}
    return {each.name: values[each.name] for each in fields(holdout) if values[each.name] != each.default}


def _keywords(values: dict) -> list[str]:
    return [f"{name}={value!r}" for name, value in values.items() if value is not None]


def as_python(recipe: Recipe, origin: Origin) -> str:
    source, kind = origin.source or (PLACEHOLDER,), type(recipe.holdout).__name__
    imports = [f"data.splits import {kind}", "evaluation.runs import Recipe, finish"]
    liked = _keywords({"liked": None if origin.liked == "middle" else origin.liked})
    loading = f"sr.load({', '.join([repr(source[0] if len(source) == 1 else list(source)), *liked])})"
    if origin.filters:
        imports.insert(0, "data.filters import filtered")
        loading = f"filtered({', '.join([loading, *_keywords(origin.filters)])})"
    scoring = {"protocols": list(recipe.protocols), "ks": recipe.ks and list(recipe.ks), "cold": recipe.cold}
    lines = [
        "import socialrec_core as sr",
        *(f"from socialrec_core.{each}" for each in imports),
        "",
        *([f"sr.register({str(plugin)!r})"] if (plugin := recipe.method.file) else []),
        f"data = {loading}",
        f"values = {dict(recipe.values)}",
        f"holdout = {kind}({', '.join(_keywords(_changed(recipe.holdout)))})",
        f"recipe = Recipe.of(data, {recipe.model!r}, {recipe.preset!r}, values, {recipe.seed}, holdout,"
        f" {', '.join(_keywords(scoring))})",
        "print(finish(data, recipe).scores)",
    ]
    return "\n".join(lines)


def as_command(recipe: Recipe, origin: Origin) -> str:
    holdout = recipe.holdout
    options = {
        "plugin": recipe.method.file or None,
        "model": recipe.model,
        "preset": None if recipe.preset == "recommended" else recipe.preset,
        "seed": recipe.seed or None,
        "split": holdout.kind,
        "train_share": getattr(holdout, "train_share", None),
        "fold": getattr(holdout, "fold", 0) or None,
        "part": holdout.part,
        "draw": holdout.draw or None,
        "protocols": ",".join(recipe.protocols),
        "ks": recipe.ks and ",".join(map(str, recipe.ks)),
        "cold": recipe.cold,
        "liked": None if origin.liked == "middle" else origin.liked,
        **origin.filters,
    }
    words = ["socialrec", "evaluate", *(origin.source or (PLACEHOLDER,))]
    for name, value in options.items():
        words += [] if value is None else [f"--{name.replace('_', '-')}", str(value)]
    words += [word for name, value in recipe.values for word in ("--set", f"{name}={value}")]
    if holdout.hide_links and "friends" not in recipe.protocols:
        words.append("--hide-links")
    return shlex.join(words)
