"""The `socialrec` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from socialrec_core.errors import SocialrecError

COMMANDS = {
    "models": "list the models, or one model's parameters",
    "evaluate": "cross-validate a model",
    "sweep": "score a grid of one or two parameters",
    "reproduce": "rerun the papers' experiments",
}
"""Each is a module here with `add_arguments(parser)` and `run(arguments)`. With none, the dashboard opens."""


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else None
    command = import_module(f"{__name__}.{name or 'dashboard'}")
    others = "".join(f"\n  socialrec {each:10} {summary}" for each, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"socialrec {name}" if name else "socialrec",
        description=command.__doc__,
        epilog=None if name else f"other commands:{others}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    try:
        command.run(parser.parse_intermixed_args(words))
    except SocialrecError as error:
        print(f"socialrec: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
