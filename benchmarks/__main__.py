"""Run every benchmark, or those named, and print their Markdown tables."""

import argparse
import subprocess
import sys

OURS = (
    "features",
    "loading",
    "networks",
    "scaling",
    "intrinsics",
    "sweeps",
    "stopping",
    "compare",
    "lists",
    "newcomers",
    "pages",
    "network_slider",
    "classroom",
)
WITH_PEERS = ("training", "neighbours", "bayes", "top_n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(OURS + WITH_PEERS))
    parser.add_argument("--peers", metavar="PYTHON", help="the interpreter of the peers' environment")
    arguments = parser.parse_args()
    for name in arguments.names or OURS + WITH_PEERS:
        if name not in OURS + WITH_PEERS:
            parser.error(f"there is no benchmark {name!r}")
        print(f"\n## {name}", flush=True)
        python = arguments.peers if name in WITH_PEERS else sys.executable
        if python:
            subprocess.run([python, "-m", f"benchmarks.{name}"], check=True)
        else:
            print("\nSkipped: it needs --peers.")


if __name__ == "__main__":
    main()
