"""Times `socialrec compare` as a new process, from launch to answer: `python -m benchmarks.compare`."""

import subprocess
import sys
from functools import partial

from benchmarks.measure import duration, header, real, row, timed

CASES = (("filmtrust", "lists"), ("filmtrust", "ratings"), ("lastfm", "lists"))


def answer(source: object, goal: str) -> str:
    command = [sys.executable, "-m", "socialrec_core.cli", "compare", str(source), "--goal", goal]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()[-1]


def main() -> None:
    for goal in ("lists", "ratings"):
        answer("films", goal)  # Compiles the kernels.
    header("dataset", "goal", "time", "target", "answer")
    for name, goal in CASES:
        seconds, sentence = timed(partial(answer, real(name), goal))
        row(name, goal, duration(seconds), "≤ 30 s", sentence)


if __name__ == "__main__":
    main()
