"""Open the dashboard. Each folder, zip or name is a dataset of its own; loose tables make one together."""

from __future__ import annotations

import argparse
import socket
import threading
import time
import webbrowser
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import socialrec_core as sr
from socialrec_core.paths import APP_FOLDER
from socialrec_core.ui.tab import server

_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = range(8501, 8601)
# Addresses that mean every interface, and the one by which this machine then reaches itself.
_EVERYWHERE = {"0.0.0.0": _LOOPBACK, "::": "::1"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="*",
        metavar="DATA",
        help="a folder, a zip, tables, or a sample's or public dataset's name",
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    parser.add_argument(
        "--host",
        metavar="H",
        help="serve a class from this address, such as 0.0.0.0. Anyone who can reach it sees DATA",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def load_all(sources: list[str]) -> dict[str, sr.Dataset]:
    """The datasets that the command line names, each under a name of its own."""
    tables = [each for each in sources if Path(each).is_file() and Path(each).suffix.lower() != ".zip"]
    groups = dict.fromkeys(tuple(tables) if each in tables else (each,) for each in sources)
    datasets: dict[str, sr.Dataset] = {}
    for data in map(sr.load, groups):
        name = f"{data.name} ({len(datasets) + 1})" if data.name in datasets else data.name
        datasets[name] = data if name == data.name else replace(data, name=name)
    return datasets


def _free_port(host: str, asked: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in _USUAL_PORTS if asked is None else [asked]:
        try:
            with socket.create_server((host, port), family=family) as trial:
                return trial.getsockname()[1]
        except (OSError, OverflowError) as error:
            problem = error
    raise sr.ParameterError(f"Cannot listen on {host}, port {port}: {problem}. Try another --port or --host.")


def _warm_up() -> None:
    """While the browser starts, import the pages' code and take the first screen's first step."""
    import_module("socialrec_core.ui.frame.page")
    from socialrec_core.evaluation.runs import Recipe, Runner, Watch
    from socialrec_core.ui.tab.datasets import default_name, first_model

    # The page meets the same error, and shows it.
    with suppress(sr.SocialrecError):
        data = server.datasets.get(default_name()) or sr.load(default_name())
        Runner(data, Recipe.of(data, first_model(data)), Watch(sample=300)).advance()


def _when_listening(host: str, port: int, open_browser: bool) -> None:
    own = _EVERYWHERE.get(host, host)
    while True:
        with suppress(OSError), socket.create_connection((own, port)):
            break
        time.sleep(0.05)
    url = f"http://{f'[{own}]' if ':' in own else own}:{port}"
    others = f", and for others at http://{socket.gethostname()}:{port}" if host in _EVERYWHERE else ""
    print(f"socialrec is at {url}{others} (Ctrl+C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    _warm_up()


def run(arguments: argparse.Namespace) -> None:
    host = arguments.host or _LOOPBACK
    port = _free_port(host, arguments.port)
    server.datasets, server.single_user = load_all(arguments.data), not arguments.host
    # Streamlit's own welcome would look up this machine's public address on the internet.
    flags = [f"--server.address={host}", f"--server.port={port}", "--server.headless=true"]
    flags += ["--logger.hideWelcomeMessage=true", "--logger.level=warning"]
    if server.single_user:
        # Otherwise a web page whose own name resolves to loopback could read the user's data.
        flags += [f"--server.allowedHosts={name}" for name in (_LOOPBACK, "localhost")]
    from streamlit.web.cli import main as streamlit

    threading.Thread(target=_when_listening, args=(host, port, not arguments.no_browser), daemon=True).start()
    streamlit(["run", str(APP_FOLDER / "app.py"), *flags])
