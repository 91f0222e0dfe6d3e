"""The `socialrec` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from socialrec_core.errors import PluginError, SocialrecError
lazy from socialrec_core.models import plugins

COMMANDS = {
    "models": "list the models, or one model's parameters",
    "compare": "find the model that suits a dataset",
    "evaluate": "score a model on held-out data",
    "split": "write a split's train and test parts as files",
    "sweep": "score a grid of one or two parameters",
    "fit": "train a model and save it",
    "recommend": "write lists from a saved model",
    "reproduce": "rerun the papers' experiments",
    "records": "score our models beside published figures",
}
"""Each is a module here with `add_arguments(parser)` and `run(arguments)`. With none, the dashboard opens."""


def _plugin_option() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="socialrec", add_help=False, allow_abbrev=False)
    parser.add_argument(
        "--plugin",
        action="append",
        default=[],
        metavar="FILE.py",
        help="run this file, and add the models that it defines; may be repeated",
    )
    return parser


def _load_plugins(paths: list[str]) -> None:
    """A plug-in that fails is reported and left out, and the command goes on with the other models."""
    for path in paths:
        try:
            # What a plug-in prints while it loads must not end up in a command's JSON or CSV.
            with redirect_stdout(sys.stderr):
                plugins.register(path)
        except PluginError as error:
            plugins.problems.append(f"A plug-in was left out. {error}")
            print(f"socialrec: {plugins.problems[-1]}", file=sys.stderr)


def _run(words: list[str]) -> None:
    # Plug-ins come first, because a command's own options list and check the models' names.
    early, words = _plugin_option().parse_known_args(words)
    _load_plugins(early.plugin)
    name = words.pop(0) if words and words[0] in COMMANDS else None
    guess = get_close_matches(words[0], COMMANDS, 1, 0.75) if words and not name else None
    if guess and not Path(words[0]).exists():
        raise SocialrecError(f"{words[0]} is neither a command nor a file. Did you mean {guess[0]}?")
    command = import_module(f"{__name__}.{name or 'dashboard'}")
    others = "".join(f"\n  socialrec {each:10} {summary}" for each, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"socialrec {name}" if name else "socialrec",
        parents=[_plugin_option()],
        description=command.__doc__,
        epilog=None if name else f"other commands:{others}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    arguments = parser.parse_intermixed_args(words)
    # Only an abbreviation, such as --plug, gets this far.
    _load_plugins(arguments.plugin)
    command.run(arguments)


def _print_any_text() -> None:
    """Write UTF-8 to files and pipes, since a system's own encoding may lack ω or the letters of an id."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    _print_any_text()
    try:
        _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except SocialrecError as error:
        print(f"socialrec: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0
