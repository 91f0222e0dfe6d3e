"""The `socialrec` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

from socialrec_core.errors import SocialrecError

COMMANDS = {
    "models": "list the models, or one model's parameters",
    "evaluate": "cross-validate a model",
    "sweep": "score a grid of one or two parameters",
    "reproduce": "rerun the papers' experiments",
}
"""Each is a module here with `add_arguments(parser)` and `run(arguments)`. With none, the dashboard opens."""


def _run(words: list[str]) -> None:
    name = words.pop(0) if words and words[0] in COMMANDS else None
    guess = get_close_matches(words[0], COMMANDS, 1, 0.75) if words and not name else None
    if guess and not Path(words[0]).exists():
        raise SocialrecError(f"{words[0]} is neither a command nor a file. Did you mean {guess[0]}?")
    command = import_module(f"{__name__}.{name or 'dashboard'}")
    others = "".join(f"\n  socialrec {each:10} {summary}" for each, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog=f"socialrec {name}" if name else "socialrec",
        description=command.__doc__,
        epilog=None if name else f"other commands:{others}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    command.add_arguments(parser)
    command.run(parser.parse_intermixed_args(words))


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
