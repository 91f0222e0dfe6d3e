"""Cross-validate a model, or score it on one split."""

import argparse
import json
import math
import sys
from dataclasses import replace

import pandas as pd
from tqdm import tqdm

from socialrec_core.cli import options
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Holdout, Splitter
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.crossval import FOLDS, scores_by_fold
from socialrec_core.evaluation.protocols import PROTOCOLS, Scores, liked_note, metric
from socialrec_core.evaluation.runs import Recipe, Run, Runner

# A table with more metrics than this is too wide for a terminal, so it is printed with a metric a row.
_MOST_COLUMNS = 6


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    options.add_model(parser)
    options.add_split(parser, one_fold=True)
    help = f"cross-validate a random split; default: {FOLDS}, or one split with --train-share"
    parser.add_argument("--folds", type=int, metavar="N", help=help)
    parser.add_argument("--part", choices=("test", "validation"), default="test", help="default: test")
    help = "with --part validation: which of a sweep's validation draws, from 0"
    parser.add_argument("--draw", type=int, default=0, metavar="N", help=help)
    parser.add_argument(
        "--protocols", metavar="A,B", help=f"from {', '.join(PROTOCOLS)}; default: the model's"
    )
    options.add_scoring(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")


def _holdouts(arguments: argparse.Namespace, data: Dataset) -> list[Splitter]:
    holdout = replace(options.holdout(arguments, data), part=arguments.part, draw=arguments.draw)
    if arguments.train_share is None:
        return holdout.folds(FOLDS if arguments.folds is None else arguments.folds)
    if arguments.folds is not None:
        raise ParameterError("--train-share scores one split and --folds cross-validates. Give one of them.")
    return [holdout]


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
        "liked": data.origin.liked,
        "split": recipe.holdout.kind,
        "part": recipe.holdout.part,
        "protocols": recipe.protocols,
        "folds": [finite(row) for row in scores.to_dict("records")],
        "mean": finite(scores.mean().to_dict()),
    }
    return json.dumps(report, indent=2)


def _as_tables(data: Dataset, recipe: Recipe, scores: pd.DataFrame) -> str:
    holdout = recipe.holdout
    shown = scores.astype(float).rename(
        index=lambda fold: f"fold {fold}" if isinstance(holdout, Holdout) else holdout.part
    )
    if len(scores) > 1:
        shown.loc["mean"], shown.loc["std"] = scores.mean(), scores.std()
    blocks = [f"{recipe.label} on {options.title(data)}, {holdout.part} part, split {holdout.label}"]
    for protocol in (PROTOCOLS[name] for name in recipe.protocols):
        table = shown[[name for name in shown if metric(name).protocol is protocol]]
        if table.shape[1] > _MOST_COLUMNS:
            text = table.T.to_string(float_format="{:.4f}".format)
        else:
            text = table.to_string(float_format="{:.4f}".format, formatters={"unseen": "{:.0f}".format})
        headline = metric(protocol.headline)
        better = "higher" if headline.higher_is_better else "lower"
        except_for = ", except for popularity bias" * ("popularity_bias" in protocol.labels)
        liked = f"\n{note}" if (note := liked_note(data, headline)) else ""
        blocks.append(f"{protocol.title} ({better} is better{except_for}){liked}\n{text}")
    return "\n\n".join(blocks)


def run(arguments: argparse.Namespace) -> None:
    values, data = options.values(arguments), options.dataset(arguments)
    holdouts = _holdouts(arguments, data)
    protocols = arguments.protocols.split(",") if arguments.protocols else None
    settings = arguments.model, arguments.preset, values, arguments.seed, holdouts[0]
    recipe = Recipe.of(data, *settings, protocols, arguments.ks, arguments.cold)
    with tqdm(
        total=len(holdouts), desc=recipe.model, unit="fold", miniters=0, leave=False, disable=None
    ) as bar:
        runs = [_finish(data, recipe.on(holdout), bar) for holdout in holdouts]
    scores = scores_by_fold(runs).rename(index=lambda row: row + arguments.fold)
    for notice in dict.fromkeys(each.notice for each in runs if each.notice):
        print(notice, file=sys.stderr)
    print((_as_json if arguments.json else _as_tables)(data, recipe, scores))
