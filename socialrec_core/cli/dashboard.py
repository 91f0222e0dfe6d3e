"""Open the dashboard."""

import argparse

import socialrec_core as sr
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui import server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="*", metavar="DATA", help="a folder, zip, table or sample")
    parser.add_argument("--port", type=int)
    parser.add_argument("--host")
    parser.add_argument("--no-browser", action="store_true")


def run(arguments: argparse.Namespace) -> None:
    server.datasets = {data.name: data for data in map(sr.load, arguments.data)}
    server.single_user = arguments.host is None
    from streamlit.web.cli import main

    main(
        [
            "run",
            str(APP_FOLDER / "app.py"),
            f"--server.port={arguments.port or 8501}",
            f"--server.headless={arguments.no_browser}",
        ]
    )
