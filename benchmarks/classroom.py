"""A class on one server: many tabs each move a slider every ten seconds, with response curves on.

python -m benchmarks.classroom [--tabs N] [--seconds N] [--data NAME]

Sixty browsers would take the processor from the server that is being timed. So each tab here speaks the
protocol of Streamlit itself, on loopback, and asks for runs as the Train page does. Drawing is not timed.
"""

import argparse
import asyncio
import json
import random
import sys
import time
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

import socialrec_core as sr
from benchmarks.browser import serve
from benchmarks.measure import duration, header, real, row
from socialrec_core.data.samples import SAMPLES
from socialrec_core.evaluation.runs import Recipe, finish

_SECONDS_BETWEEN_MOVES = 10
_SLIDERS_IN_VIEW = 4
_RUNS_CHECKED = 20


class Student:
    """One tab. It keeps what the playground would: the scene, and the runs that have come."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.query = socket, "model=imf"
        self.components: dict[str, tuple[str, str]] = {}
        self.runs: dict[str, dict[str, Any]] = {}
        self.cached: dict[str, ForwardMsg] = {}
        self.scene: dict[str, Any] = {}
        self.page, self.wait = "", 0.0

    async def rerun(self, component: str = "", event: str = "", value: object = None) -> None:
        """Send an event of a component, or just open the page, and read the answer to its end."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.page_script_hash, state.query_string = "train", self.page, self.query
        state.cached_message_hashes.extend(self.cached)
        if component:
            widget, state.fragment_id = self.components[component]
            trigger = state.widget_states.widgets.add(id=f"$$STREAMLIT_INTERNAL_KEY_{widget}__events")
            trigger.json_trigger_value = json.dumps([{"event": event, "value": value}])
        await self.socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await self.socket.recv(decode=False))
            self._read(self.cached[answer.ref_hash] if answer.ref_hash else answer)
            if (
                answer.HasField("script_finished")
                and answer.script_finished != answer.FINISHED_EARLY_FOR_RERUN
            ):
                return

    def _read(self, answer: ForwardMsg) -> None:
        element = answer.delta.new_element
        if answer.HasField("page_info_changed"):
            self.query = answer.page_info_changed.query_string
        if answer.HasField("navigation"):
            self.page = answer.navigation.page_script_hash
        if element.HasField("exception"):
            raise RuntimeError(element.exception.message)
        name = element.bidi_component.component_name
        self.components[name] = element.bidi_component.id, answer.delta.fragment_id
        if name == "playground" and answer.metadata.cacheable:
            self.cached[answer.hash] = answer
        if name == "courier":
            letter = json.loads(element.bidi_component.json)
            self.scene, self.wait = letter["scene"] or self.scene, letter["wait"] / 1000
            self.runs |= letter["runs"]

    @property
    def finished(self) -> dict[str, Any] | None:
        run = self.runs.get(self.scene["main"]["key"], {})
        return run if run.get("done") and run["whole"] else None

    async def ask(self, deadline: float = np.inf) -> None:
        """Wait as long as the server said, then ask for the runs that are missing."""
        await asyncio.sleep(max(min(self.wait, deadline - time.monotonic()), 0))
        stops = [*slider["keys"] for slider in self.scene["sliders"][:_SLIDERS_IN_VIEW]]
        keys = [key for key in stops if not self.runs.get(key, {}).get("done")]
        keys = keys if self.finished else [self.scene["main"]["key"], *keys]
        if time.monotonic() < deadline:
            await self.rerun(
                "courier", "wants", {"keys": keys, "scene": self.scene["number"]}
            ) if keys else await asyncio.sleep(0.2)

    async def move(self, rng: random.Random) -> tuple[float, str, float]:
        """Move any slider to any other stop. The seconds until the run is here, its address, and its RMSE."""
        slider = rng.choice(self.scene["sliders"][:_SLIDERS_IN_VIEW])
        value = rng.choice([each for at, each in enumerate(slider["values"]) if at != slider["at"]])
        started = time.monotonic()
        await self.rerun("playground", "changes", [{"number": started, "values": {slider["name"]: value}}])
        while not (run := self.finished):
            await self.ask()
        return time.monotonic() - started, self.query, run["final"]["rmse"]


async def _attend(url: str, number: int, seconds: float) -> list[tuple[float, str, float]]:
    rng, moves = random.Random(number), []
    await asyncio.sleep(rng.uniform(0, _SECONDS_BETWEEN_MOVES))
    async with connect(url, max_size=None, proxy=None, compression=None, open_timeout=120) as socket:
        student = Student(socket)
        await student.rerun()
        while not student.finished:
            await student.ask()
        opened = time.monotonic()
        for turn in range(1, int(seconds / _SECONDS_BETWEEN_MOVES) + 1):
            while time.monotonic() < (due := opened + turn * _SECONDS_BETWEEN_MOVES):
                await student.ask(due)
            moves.append(await student.move(rng))
    return moves


async def _lesson(url: str, process: psutil.Process, tabs: int, seconds: float) -> tuple[list, float]:
    """Every move of every tab, and the server's peak memory in GB. The teacher's tab opens first."""
    await _attend(url, -1, 0)
    students, peak = asyncio.gather(*(_attend(url, number, seconds) for number in range(tabs))), 0
    while not students.done():
        peak = max(peak, process.memory_info().rss)
        await asyncio.sleep(0.5)
    return [*moves for moves in await students], peak / 1e9


def _alone(data: sr.Dataset, query: str) -> float:
    values = {name: text for name, text in parse_qsl(query) if name not in ("dataset", "model")}
    return finish(data, Recipe.of(data, "imf", values=values, protocols=["error"])).scores["rmse"]


def main(argv: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tabs", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=90, help="how long each tab goes on")
    parser.add_argument("--data", default="filmtrust", help="a real dataset, or the sample films")
    arguments = parser.parse_args(argv)
    source = arguments.data if arguments.data in SAMPLES else real(arguments.data)
    with serve(source, "--host=127.0.0.1") as server:
        url = server.url.replace("http", "ws") + "_stcore/stream"
        moves, peak = asyncio.run(_lesson(url, psutil.Process(server.pid), arguments.tabs, arguments.seconds))
        log = server.log()
    data, waits = sr.load(source), [seconds for seconds, _, _ in moves]
    checked = random.Random(0).sample(moves, min(len(moves), _RUNS_CHECKED))
    different = [query for _, query, shown in checked if abs(shown - _alone(data, query)) > 1e-6]
    header("tabs", "moves", "median", "95th percentile (≤ 2 s)", "memory (≤ 3 GB)", "unlike the run alone")
    times = map(duration, np.quantile(waits, [0.5, 0.95]))
    row(arguments.tabs, len(moves), *times, f"{peak:.2f} GB", f"{len(different)} of {len(checked)}")
    if different or "Traceback" in log:
        raise SystemExit("\n".join([*different, log]))


if __name__ == "__main__":
    main(sys.argv[1:])
