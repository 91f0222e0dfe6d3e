"""Open the dashboard. Each folder, zip or name is a dataset of its own; loose tables make one together."""

import argparse
import socket
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

lazy from streamlit.web.cli import main as streamlit

import socialrec_core as sr
from socialrec_core.cli import warm_up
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
    parser.add_argument(
        "--url",
        metavar="URL",
        help="the address at which a reverse proxy offers the dashboard, such as https://example.org/socialrec",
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


def _proxy_flags(url: str) -> tuple[str, list[str]]:
    """The proxy's host name, and Streamlit's flags for serving pages that come from `url`."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and not (parts.query or parts.fragment):
            origin = f"--server.corsAllowedOrigins={parts.scheme}://{parts.netloc}"
            return parts.hostname, [origin, f"--server.baseUrlPath={parts.path.strip('/')}"]
    raise sr.ParameterError(f"--url needs a whole address, such as https://example.org/socialrec, not {url}.")


def _when_listening(arguments: argparse.Namespace, host: str, port: int, then: Callable[[], None]) -> None:
    own = _EVERYWHERE.get(host, host)
    while True:
        with suppress(OSError), socket.create_connection((own, port)):
            break
        time.sleep(0.02)
    path = urlsplit(arguments.url or "").path.rstrip("/")
    url = f"http://{f'[{own}]' if ':' in own else own}:{port}{path}"
    public = arguments.url or (f"http://{socket.gethostname()}:{port}" if host in _EVERYWHERE else "")
    print(
        f"socialrec is at {url}{f', and for others at {public}' * bool(public)} (Ctrl+C stops it)", flush=True
    )
    if arguments.url and server.single_user:
        print(
            f"Whoever the proxy lets in shares your saved runs. For a class, add --host {host}.", flush=True
        )
    if not arguments.no_browser:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    then()


def run(arguments: argparse.Namespace) -> None:
    host = arguments.host or _LOOPBACK
    port = _free_port(host, arguments.port)
    proxy, flags = _proxy_flags(arguments.url) if arguments.url else (_LOOPBACK, [])
    server.datasets, server.single_user = load_all(arguments.data), not arguments.host
    # Streamlit's own welcome would look up this machine's public address on the internet.
    flags += [f"--server.address={host}", f"--server.port={port}", "--server.headless=true"]
    flags += ["--logger.hideWelcomeMessage=true", "--logger.level=warning"]
    if server.single_user:
        # Otherwise a web page whose own name resolves to loopback could read the user's data.
        flags += [f"--server.allowedHosts={name}" for name in {_LOOPBACK, "localhost", proxy}]
    warming = partial(warm_up.finish, warm_up.begin())
    threading.Thread(target=_when_listening, args=(arguments, host, port, warming), daemon=True).start()
    streamlit(["run", str(APP_FOLDER / "app.py"), *flags])
