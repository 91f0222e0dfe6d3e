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
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.export import write_table
from socialrec_core.data.spec import Spec, Value, written
from socialrec_core.errors import ParameterError
from socialrec_core.evaluation.executors import connect
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.protocols import liked_note
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.statistics import Estimate
from socialrec_core.evaluation.sweeps import MOST_RUNS, Sweep, exported, grid, spec_of
from socialrec_core.history.snippets import as_command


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
    repeats.add_argument(
        "--folds", type=int, default=5, metavar="N", help="validation draws a point; default: 5"
    )
    repeats.add_argument("--seeds", type=int, metavar="N", help="one draw, and this many seeds a point")
    options.add_split(parser)
    options.add_scoring(parser)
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


def _report(data: Dataset, sweep: Sweep, results: Results, csv: Path | None) -> None:
    table, name, best = sweep.table(results), sweep.metric.name, sweep.best(results)
    shown = table[sweep.names].map(written)
    shown[name] = [str(Estimate(*pair)) for pair in zip(table[name], table.margin, strict=True)]
    shown[""] = [
        "best" if at == best else problem for at, problem in zip(sweep.points, table.problem, strict=True)
    ]
    print(shown.to_string(index=False))
    if np.isfinite(trivial := sweep.trivial(results)):
        print(f"Trivial baseline, {sweep.baseline[0].recipe.label}: {trivial:.4f}")
    if note := liked_note(data, sweep.metric):
        print(note)
    if best is not None:
        tuned = sweep.recipe_at(best)
        command = as_command(tuned.on(tuned.holdout.test()), data.origin)
        print(f"To score the best point on the test part, which this sweep has not read:\n  {command}")
    if csv:
        write_table(exported(data, sweep, results), csv)


def run(arguments: argparse.Namespace) -> None:
    values, data = options.values(arguments), options.dataset(arguments)
    settings = arguments.model, arguments.preset, values, arguments.seed, options.holdout(arguments, data)
    recipe = Recipe.of(data, *settings, ks=arguments.ks, cold=arguments.cold)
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
            f"{recipe.label} on {options.title(data)}, split {recipe.holdout.label}: validation"
            f" {sweep.metric.label}, mean ± 95% interval over {sweep.repeats}"
            f" ({'higher' if sweep.metric.higher_is_better else 'lower'} is better)",
            flush=True,
        )
        try:
            working.work_through(data, sweep.jobs, results, executor, recipe.model)
        finally:
            if len(results) < len(sweep.jobs):
                print(f"Stopped after {len(results)} of {len(sweep.jobs)} runs.", file=sys.stderr)
            _report(data, sweep, results, arguments.csv)
