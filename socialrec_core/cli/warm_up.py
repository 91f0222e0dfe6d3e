"""Gets the dashboard's first screen ready while the browser starts.

At the very first launch numba has to compile that screen's kernels, and it compiles one at a time. So a
second process, which is this module run as a program, compiles the neighbour search into numba's disk cache
while the server compiles the rest.
"""

import gc
import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import socialrec_core as sr
from socialrec_core.ui.tab import server
lazy from socialrec_core.evaluation.runs import Recipe, Runner
lazy from socialrec_core.graphs import kernels
lazy from socialrec_core.graphs.similarity import nearest, pair_similarity, strongest
lazy from socialrec_core.ui.tab.datasets import default_name, first_model

# The server answers the browser's requests in between the imports, so threads take turns more often then.
_SWITCH_SECONDS = 0.001


def begin() -> subprocess.Popen[bytes] | None:
    """Call before the server starts. Returns the second process, if one is worth starting."""
    # Importing makes many objects and no garbage, and looking for it would take a sixth of the launch.
    gc.disable()
    folder = kernels.top_rows.stats.cache_path  # type: ignore[attr-defined]
    if not folder or any(Path(folder).glob("*top_rows*.nbi")) or (os.process_cpu_count() or 1) < 2:
        return None
    server.compiled.clear()
    # With -P, a folder of the user's that happens to have a module's name is not imported.
    return subprocess.Popen([sys.executable, "-P", "-m", __name__], stderr=subprocess.DEVNULL)


def finish(helper: subprocess.Popen[bytes] | None) -> None:
    """Import the pages' code and take the first screen's first step."""
    usual_switch = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        import_module("socialrec_core.ui.frame.page")
        if helper:
            _compile_the_rest()
            helper.wait()
        server.compiled.set()
        # The first step on a large dataset is long, and does make garbage.
        gc.freeze()
        gc.enable()
        # The page meets the same error, and shows it.
        with suppress(sr.SocialrecError):
            data = server.datasets.get(default_name()) or sr.load(default_name())
            Runner(data, Recipe.of(data, first_model(data))).advance()
    finally:
        server.compiled.set()
        sys.setswitchinterval(usual_switch)
        gc.enable()


def _compile_the_rest() -> None:
    data = sr.load("classroom")
    links = data.links.tocoo()
    pair_similarity(data, "users", links.row, links.col)
    sr.fit("mf", data).predict(data.users.labels[:1], data.items.labels[:1])


if __name__ == "__main__":
    gc.disable()
    strongest(nearest(sr.load("classroom"), "users", 3), 1)
