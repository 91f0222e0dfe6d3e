"""Cross-validate a model, or score it on one split."""

import argparse
import json
import math
import sys

import pandas as pd
from tqdm import tqdm

from socialrec_core.cli import options
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.crossval import scores_by_fold
from socialrec_core.evaluation.protocols import PROTOCOLS, Scores, metric
from socialrec_core.evaluation.runs import Recipe, Run, Runner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    options.add_model(parser)
    splits = parser.add_mutually_exclusive_group()
    splits.add_argument("--folds", type=int, metavar="N", help="default: 5; 1 is a single 80/20 split")
    splits.add_argument("--train-share", type=float, metavar="S", help="score one split with this share")
    parser.add_argument("--fold", type=int, default=0, metavar="N", help="with --train-share: which split")
    parser.add_argument("--part", choices=("test", "validation"), default="test", help="default: test")
    parser.add_argument(
        "--protocols", metavar="A,B", help=f"from {', '.join(PROTOCOLS)}; default: the model's"
    )
    parser.add_argument(
        "--hide-links", action="store_true", help="hold out friendships even if they are not scored"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def _holdouts(arguments: argparse.Namespace) -> list[Holdout]:
    if arguments.fold < 0:
        raise ParameterError(f"--fold must be 0 or more, not {arguments.fold}.")
    if arguments.train_share is not None:
        return [
            Holdout(
                arguments.train_share, arguments.fold, arguments.seed, arguments.part, arguments.hide_links
            )
        ]
    if arguments.fold:
        raise ParameterError("--fold picks one split of --train-share. For cross-validation use --folds.")
    whole = Holdout(seed=arguments.seed, part=arguments.part, hide_links=arguments.hide_links)
    return whole.folds(5 if arguments.folds is None else arguments.folds)


def _finish(data: Dataset, recipe: Recipe, bar: tqdm) -> Run:
    runner = Runner(data, recipe)
    for _ in runner:
        bar.set_postfix(iteration=runner.curve[-1].iteration, refresh=False)
        bar.update(0)
    bar.update()
    return runner.finish()


def _as_json(data: Dataset, recipe: Recipe, scores: pd.DataFrame) -> str:
    def finite(row: Scores) -> dict[str, float | None]:
        return {name: value if math.isfinite(value) else None for name, value in row.items()}

    report = {
        "dataset": data.name,
        "synthetic": data.synthetic,
        "model": recipe.model,
        "preset": recipe.preset,
        "parameters": vars(recipe.params),
        "seed": recipe.seed,
        "part": recipe.holdout.part,
        "protocols": recipe.protocols,
        "folds": [finite(row) for row in scores.to_dict("records")],
        "mean": finite(scores.mean().to_dict()),
    }
    return json.dumps(report, indent=2)


def _as_tables(data: Dataset, recipe: Recipe, scores: pd.DataFrame) -> str:
    shown = scores.astype(float).rename(index=lambda fold: f"fold {fold}")
    if len(scores) > 1:
        shown.loc["mean"], shown.loc["std"] = scores.mean(), scores.std()
    blocks = [f"{recipe.label} on {data.name}{' (synthetic)' * data.synthetic}, {recipe.holdout.part} part"]
    for protocol in (PROTOCOLS[name] for name in recipe.protocols):
        table = shown[[name for name in shown if metric(name).protocol is protocol]]
        text = table.to_string(float_format="{:.4f}".format, formatters={"unseen": "{:.0f}".format})
        better = "higher" if metric(protocol.headline).higher_is_better else "lower"
        blocks.append(f"{protocol.title} ({better} is better)\n{text}")
    return "\n\n".join(blocks)


def run(arguments: argparse.Namespace) -> None:
    values, holdouts, data = options.values(arguments), _holdouts(arguments), options.dataset(arguments)
    protocols = arguments.protocols.split(",") if arguments.protocols else None
    recipes = [
        Recipe.of(data, arguments.model, arguments.preset, values, arguments.seed, holdout, protocols)
        for holdout in holdouts
    ]
    with tqdm(
        total=len(recipes), desc=arguments.model, unit="fold", miniters=0, leave=False, disable=None
    ) as bar:
        runs = [_finish(data, recipe, bar) for recipe in recipes]
    for notice in dict.fromkeys(each.notice for each in runs if each.notice):
        print(notice, file=sys.stderr)
    scores = scores_by_fold(runs).set_axis([holdout.fold for holdout in holdouts])
    print((_as_json if arguments.json else _as_tables)(data, recipes[0], scores))
