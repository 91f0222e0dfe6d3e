"""List the models, or one model's parameters, as a Markdown table."""

import argparse
from collections.abc import Iterable, Sequence

from socialrec_core.data.spec import Spec, written
from socialrec_core.models.method import method, methods
from socialrec_core.models.params import PRESETS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the model whose parameters to list")


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))


def model_table() -> str:
    rows = (
        (f"`{each.name}`", each.task, ", ".join(each.needs), each.source, each.provenance)
        for each in methods().values()
    )
    return _table(("model", "task", "needs", "source", "formula"), rows)


def _range(spec: Spec) -> str:
    if spec.kind in ("switch", "choice"):
        return ", ".join(map(written, spec.stops()))
    return f"{spec.low:g} to {spec.high:g}"


def parameter_table(name: str) -> str:
    rows = (
        (
            f"`{spec.name}` {spec.symbol}".strip(),
            _range(spec),
            *(written(spec.preset(each)) for each in PRESETS),
            spec.help,
        )
        for spec in method(name).params.specs().values()
    )
    return _table(("parameter", "range", *PRESETS, "what it does"), rows)


def run(arguments: argparse.Namespace) -> None:
    print(parameter_table(arguments.name) if arguments.name else model_table())
