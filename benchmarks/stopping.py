"""How long Stop may have to wait: the longest stretch of a run, scoring included, without a checkpoint."""

import time
import traceback
from pathlib import Path

import socialrec_core as sr
from benchmarks.measure import duration, header, real, row
from socialrec_core.compute.cache import clear_cache
from socialrec_core.compute.stopping import stop_when
from socialrec_core.evaluation.protocols import possible_protocols
from socialrec_core.evaluation.runs import Recipe, finish
from socialrec_core.models.method import Method, methods


def _brief_run(data: sr.Dataset, model: Method) -> None:
    values = {"iterations": 2} if "iterations" in model.params.specs() else {}
    finish(data, Recipe.of(data, model, values=values, protocols=possible_protocols(model, data)))


def longest_stretch(data: sr.Dataset, model: Method) -> tuple[float, str]:
    """Its processor seconds, and the calls that lead to the checkpoint which ends it."""
    longest, last = (0.0, ""), time.thread_time()

    def note() -> None:
        nonlocal longest, last
        if (seconds := time.thread_time() - last) > longest[0]:
            frames = [each for each in traceback.extract_stack() if "compute" not in each.filename]
            names = [
                f"{Path(each.filename).stem}.{each.name}"
                for each in frames
                if "socialrec_core" in each.filename
            ]
            longest = seconds, " → ".join(names[-2:])
        last = time.thread_time()

    clear_cache()
    with stop_when(note):
        _brief_run(data, model)
    note()
    return longest


def main() -> None:
    data = sr.load(real("epinions"))
    header(f"model on {data.name}", "longest wait (target ≤ 1 s)", "ends in")
    for model in methods().values():
        if not model.lacks(data):
            _brief_run(sr.load("films" if data.has("ratings") else "city"), model)  # Compiles the kernels.
            seconds, place = longest_stretch(data, model)
            row(model.name, duration(seconds), place)


if __name__ == "__main__":
    main()
