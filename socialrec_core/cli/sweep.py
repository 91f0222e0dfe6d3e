"""Score a model over a grid of one or two parameters, on validation data.

  socialrec sweep films --model imf --vary omega
  socialrec sweep films --model mf --vary ridge=0.5,1,2 --vary factors=2:20:4 --csv grid.csv

Ctrl-C prints the points that are finished.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from socialrec_core.cli import options, working
from socialrec_core.data.export import to_csv
from socialrec_core.data.splits import Holdout
from socialrec_core.errors import DataError, ParameterError
from socialrec_core.evaluation.executors import connect
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.statistics import Estimate
from socialrec_core.evaluation.sweeps import MOST_RUNS, Sweep, grid, spec_of
from socialrec_core.models.params import Spec, Value, written


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser)
    options.add_model(parser)
    parser.add_argument(
        "--vary",
        action="append",
        required=True,
        metavar="NAME[=VALUES]",
        help="once or twice; VALUES is A,B,C or LOW:HIGH:COUNT; default: across the slider",
    )
    parser.add_argument("--metric", help="such as mae or recall@10; default: the model's main one")
    repeats = parser.add_mutually_exclusive_group()
    repeats.add_argument("--folds", type=int, default=5, metavar="N", help="splits a point; default: 5")
    repeats.add_argument("--seeds", type=int, metavar="N", help="one split, and this many seeds a point")
    parser.add_argument("--train-share", type=float, default=0.8, metavar="S", help="default: 0.8")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the table there")
    working.add_scheduler(parser)


def _spaced(spec: Spec, text: str) -> list[Value]:
    """LOW:HIGH:COUNT, by ratios where the parameter's scale is logarithmic."""
    *ends, count = text.split(":")
    if (
        len(ends) != 2
        or not count.isdecimal()
        or not 2 <= int(count) <= MOST_RUNS
        or spec.kind in ("switch", "choice")
    ):
        raise ParameterError(
            f"A range is LOW:HIGH:COUNT, of a number and with 2 or more points, not {text!r}."
        )
    low, high = (float(spec.check(end)) for end in ends)
    values = (np.geomspace if spec.log and low * high > 0 else np.linspace)(low, high, int(count))
    return [round(value) if spec.kind == "integer" else float(f"{value:.6g}") for value in values]


def _axes(recipe: Recipe, assignments: Sequence[str]) -> dict[str, Sequence[Value]]:
    axes: dict[str, Sequence[Value]] = {}
    for assignment in assignments:
        name, equals, text = assignment.replace(" ", "").partition("=")
        spec = spec_of(recipe, name.replace("-", "_"))
        if spec.name in axes:
            raise ParameterError(f"{spec.name} is varied twice. Give all its values at once, as A,B,C.")
        if equals:
            axes[spec.name] = _spaced(spec, text) if ":" in text else text.split(",")
        else:
            axes[spec.name] = grid(spec, 11 if len(assignments) == 1 else 5)
    return axes


def _report(sweep: Sweep, results: Results, csv: Path | None) -> None:
    table, name, best = sweep.table(results), sweep.metric.name, sweep.best(results)
    shown = table[sweep.names].map(written)
    shown[name] = [str(Estimate(*pair)) for pair in zip(table[name], table.margin, strict=True)]
    shown[""] = [
        "best" if at == best else problem for at, problem in zip(sweep.points, table.problem, strict=True)
    ]
    print(shown.to_string(index=False))
    if np.isfinite(trivial := sweep.trivial(results)):
        print(f"Trivial baseline, {sweep.baseline[0].recipe.label}: {trivial:.4f}")
    if csv:
        try:
            csv.write_bytes(to_csv(table))
        except OSError as error:
            raise DataError(f"{csv} cannot be written: {error.strerror}.") from None


def run(arguments: argparse.Namespace) -> None:
    values, data = options.values(arguments), options.dataset(arguments)
    holdout = Holdout(arguments.train_share, seed=arguments.seed, part="validation")
    recipe = Recipe.of(data, arguments.model, arguments.preset, values, arguments.seed, holdout)
    by_folds = arguments.seeds is None
    repeats = arguments.folds if by_folds else arguments.seeds
    sweep = Sweep.of(
        data,
        recipe,
        _axes(recipe, arguments.vary),
        arguments.metric,
        repeats,
        "folds" if by_folds else "seeds",
    )
    results: Results = {}
    with connect(arguments.scheduler) as executor:
        print(
            f"{recipe.label} on {data.name}{' (synthetic)' * data.synthetic}: validation"
            f" {sweep.metric.label}, mean ± 95% interval over {repeats} {sweep.over}"
            f" ({'higher' if sweep.metric.higher_is_better else 'lower'} is better)",
            flush=True,
        )
        try:
            working.work_through(data, sweep.jobs, results, executor, recipe.model)
        finally:
            if len(results) < len(sweep.jobs):
                print(f"Stopped after {len(results)} of {len(sweep.jobs)} runs.", file=sys.stderr)
            _report(sweep, results, arguments.csv)
