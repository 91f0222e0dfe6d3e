"""Find the model that suits a dataset, and whether its social network helps."""

import argparse
import json
from pathlib import Path
from textwrap import fill
from typing import Any

from socialrec_core.cli import options
from socialrec_core.cli.working import add_scheduler
from socialrec_core.comparing import Standings, compare, made_folder
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Splitter
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.contest import Entrant
from socialrec_core.evaluation.groups import COLD
from socialrec_core.evaluation.lineup import GOALS, goal_metric, lineup
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.runs import Recipe

_LINE = 110


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    help = "lists of items, ranked by NDCG@10, or predicted ratings, ranked by RMSE; default: lists"
    parser.add_argument("--goal", choices=GOALS, default="lists", help=help)
    help = "default: the strong models, the papers' models that suit the data, a baseline, and plug-ins"
    parser.add_argument("--models", nargs="+", action="extend", metavar="A,B", help=help)
    help = "add a model with tuned values, such as imf.omega=0.3 or imf.preset=paper"
    parser.add_argument(
        "--set", nargs="+", action="extend", default=[], metavar="MODEL.NAME=VALUE", help=help
    )
    help = "add a row from predictions or lists that were made elsewhere for this split"
    parser.add_argument(
        "--results", nargs="+", action="extend", default=[], type=Path, metavar="FILE", help=help
    )
    parser.add_argument("--rival", metavar="NAME", help="test the others against this row; default: the best")
    parser.add_argument("--metric", metavar="M", help="rank by this, such as recall@20 or rmse:cold_users")
    options.add_scoring(parser)
    options.add_split(parser)
    help = "cross-validate a random split; default: 1, a single test part"
    parser.add_argument("--folds", type=int, default=1, metavar="N", help=help)
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="of the split and models; default: 0"
    )
    add_scheduler(parser)
    parser.add_argument(
        "--all", action="store_true", help="also print every measure, groups and the network test"
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of tables")
    help = "write every table as CSV and LaTeX, every chart as SVG, and report.html"
    parser.add_argument("--export", type=Path, metavar="FOLDER", help=help)


def _tuned(assignments: list[str], data: Dataset, holdout: Splitter) -> list[Recipe]:
    """A recipe for each model that ``--set`` names."""
    by_model: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        model, _, name = key.strip().rpartition(".")
        if not (equals and model):
            raise ParameterError(f"--set takes MODEL.NAME=VALUE, not {assignment!r}. Put DATA before --set.")
        by_model.setdefault(model, {})[name.replace("-", "_")] = value.strip()
    return [
        Recipe.of(data, model, values.pop("preset", "recommended"), values, holdout=holdout)
        for model, values in by_model.items()
    ]


def _as_json(standings: Standings) -> str:
    tables = {
        name: json.loads(each.numbers.to_json(orient="records", double_precision=15))
        for name, each in standings.tables.items()
    }
    return json.dumps({"answer": standings.answer} | tables, indent=2)


def _as_text(standings: Standings, everything: bool) -> str:
    blocks = []
    for table in standings.tables.values() if everything else [standings.tables["comparison"]]:
        blocks += [f"{table.title}\n{table.plain}", fill(table.caption, _LINE)]
        blocks += [table.answer] * (table.name == "network-test")
    return "\n\n".join([*blocks, standings.answer])


def run(arguments: argparse.Namespace) -> None:
    if arguments.folds > 1 and arguments.train_share is not None:
        raise ParameterError("--folds sets the training share itself, so leave out --train-share.")
    data = options.dataset(arguments)
    holdout, name = (
        options.holdout(arguments, data),
        arguments.metric or goal_metric(data, arguments.goal, arguments.ks),
    )
    chosen = [each.strip() for words in arguments.models or () for each in words.split(",") if each.strip()]
    models: list[Entrant] = [
        *(chosen or lineup(data, metric(name).protocol.name)),
        *_tuned(arguments.set, data, holdout),
    ]
    if arguments.export:
        made_folder(arguments.export)
    standings = compare(
        data,
        models=models,
        split=holdout,
        folds=arguments.folds,
        metric=name,
        ks=arguments.ks,
        cold=COLD if arguments.cold is None else arguments.cold,
        rival=arguments.rival,
        results=arguments.results,
        scheduler=arguments.scheduler,
        progress=True,
    )
    print(_as_json(standings) if arguments.json else _as_text(standings, arguments.all), flush=True)
    if arguments.export:
        standings.save(arguments.export)
