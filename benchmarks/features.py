"""Every feature through Python, the command line and the page, on small and large data, with peak memory.

python -m benchmarks.features [DATASET ...]: a sample, a real dataset's folder name, or a number of ratings.
A number gives synthetic data, which is timed in Python alone.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd

import socialrec_core as sr
from benchmarks.browser import chromium, open_tab, serve, settle
from benchmarks.measure import duration, header, in_fresh_process, peak_gb, real, row, timed
from socialrec_core.data.export import to_csv
from socialrec_core.data.samples import SAMPLES
from socialrec_core.data.splits import Holdout, split
from socialrec_core.data.synthetic import long_tailed
from socialrec_core.evaluation.executors import completed
from socialrec_core.evaluation.protocols import default_protocols, score
from socialrec_core.evaluation.runs import Recipe
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.models.method import method, methods
from socialrec_core.plots.network_files import to_graphml
from socialrec_core.ui.frame.page import PAGES

DATASETS = ("filmtrust", "lastfm", "epinions")
SIZES = ("1000000", "10000000")
# Past this many interactions only the main path is timed, or one dataset would take most of an hour.
EVERY_MODEL_UP_TO = 200_000
# `settle` waits this long to be sure that the page is at rest.
_SETTLING = 0.6

Cells = dict[str, str]


def _write(count: int, folder: Path) -> None:
    data = long_tailed(count)
    data.interactions.rename(columns={"value": "rating"}).to_csv(folder / "ratings.csv", index=False)
    for name, matrix, columns in (
        ("trust", data.links, ("user", "friend")),
        ("tags", data.tags, ("item", "tag")),
    ):
        rows, others = matrix.nonzero()
        ids = (data.users.labels,) * 2 if name == "trust" else (data.items.labels, pd.Index(data.tag_names))
        pd.DataFrame({columns[0]: ids[0][rows], columns[1]: ids[1][others]}).to_csv(
            folder / f"{name}.csv", index=False
        )


@contextmanager
def _source(name: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        if name.isdigit():
            in_fresh_process(_write, int(name), Path(folder))
        yield folder if name.isdigit() else name if name in SAMPLES else str(real(name))


def _main_model(data: sr.Dataset) -> str:
    return "imf" if data.has("ratings") else "mrnmf"


def _warm_up() -> None:
    for name in methods():
        sr.evaluate(name, sr.load("classroom"), folds=1)


def in_python(source: str) -> tuple[str, Cells]:
    _warm_up()
    cells: Cells = {}

    def clock(title: str, work: Callable, *arguments: object):
        seconds, result = timed(work, *arguments)
        cells[title] = duration(seconds)
        return seconds, result

    loading, data = clock("load", sr.load, source)
    building, nets = clock("both networks", lambda: [sr.network(data, side) for side in ("users", "items")])
    main = _main_model(data)
    training, model = clock("then IMF, or MRNMF on counts", sr.fit, main, data)
    cells["**those three**"], cells["their peak memory"] = (
        duration(loading + building + training),
        f"{peak_gb():.2f} GB",
    )
    clock("one user's top 10", model.recommend, data.users.labels[0])
    _, lists = clock("every user's top 10", model.recommend_all)
    clock("export them as CSV", to_csv, lists)
    clock("export a network as GraphML", to_graphml, nets[0])
    parts = split(data, Holdout(hide_links=True))
    model = sr.fit(main, parts.train)
    clock("metrics of one split", score, model, parts, default_protocols(method(main), data))
    if data.matrix.nnz <= EVERY_MODEL_UP_TO:
        jobs = Sweep.of(data, Recipe.of(data, main), {"ridge": [0.7, 1, 1.5]}, repeats=1).jobs
        clock("3-point sweep", completed, data, jobs)
        for name, each in methods().items():
            if not each.lacks(data):
                clock(f"fit `{name}`", partial(sr.fit, name, parts.train))
    cells["peak memory of all the above"] = f"{peak_gb():.2f} GB"
    return main, cells


def on_the_command_line(source: str, model: str) -> Cells:
    commands = {
        "`socialrec evaluate`, one split": ["evaluate"],
        "`socialrec sweep`, 3 points": ["sweep", "--vary", "ridge=0.7,1,1.5"],
    }
    cells = {}
    for title, (command, *more) in commands.items():
        line = [
            sys.executable,
            "-m",
            "socialrec_core.cli",
            command,
            source,
            "--model",
            model,
            "--folds",
            "1",
            *more,
        ]
        cells[title] = duration(timed(subprocess.run, line, check=True, capture_output=True)[0])
    return cells


def on_the_page(source: str) -> Cells:
    """From opening each page's address until it is at rest, in the order of the navigation bar."""
    cells = {}
    with serve(source) as server, chromium() as browser:
        for page in PAGES:
            tab = open_tab(browser, server.url + page)
            tab.page.set_default_timeout(900_000)
            cells[f"{page.title()} page"] = duration(timed(settle, tab.page)[0] - _SETTLING)
            if problems := tab.close():
                raise RuntimeError(problems)
    return cells


def main(names: tuple[str, ...] = (*DATASETS, *SIZES)) -> None:
    columns = []
    for name in names:
        with _source(name) as source:
            model, cells = in_fresh_process(in_python, source)
            if not name.isdigit():
                cells |= on_the_command_line(source, model) | on_the_page(source)
            columns.append(cells)
        print(f"Timed {name}.", file=sys.stderr)
    titles = (
        f"{int(name) / 1e6:g}M, synthetic" if name.isdigit() else name + ", synthetic" * (name in SAMPLES)
        for name in names
    )
    header("", *titles)
    for feature in dict.fromkeys(*cells for cells in columns):
        row(feature, *(cells.get(feature, "") for cells in columns))


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or (*DATASETS, *SIZES))
