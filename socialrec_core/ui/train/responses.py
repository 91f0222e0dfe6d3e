"""Response curves: the run behind each stop of each main slider, and why a slider makes no difference."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from socialrec_core.data.sparse import row_sizes
from socialrec_core.data.spec import Spec, Value, written
from socialrec_core.evaluation.protocols import metric
from socialrec_core.ui.train.recording import Order, Recording

LARGE_INTERACTIONS = 150_000
"""Above this, a response curve takes minutes, so it waits to be asked for."""

# Every stop is a run, so a long range of whole numbers gets stops that grow by ratios.
_MOST_WHOLE_STOPS = 21
_WHOLE_STOPS = (*range(9), 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500, 700, 1000)


@dataclass(frozen=True, eq=False)
class Response:
    """One slider, and for each of its stops the run with the other sliders held."""

    spec: Spec
    measure: str
    values: tuple[Value, ...]
    orders: tuple[Order, ...]
    idle: str

    @property
    def stops(self) -> list[str]:
        return [value_text(self.spec, value) for value in self.values]


def noise_of(measure: str) -> float:
    """The share of a score below which a difference is of no interest. Lists are scored on far fewer hits."""
    return {"error": 0.001, "order": 0.002}.get(metric(measure).protocol.name, 0.01)


def value_text(spec: Spec, value: Value) -> str:
    # A count that starts at none, such as of communities, is left to the data.
    return "auto" if spec.kind == "integer" and not (spec.default or value) else written(value)


def short_name(spec: Spec) -> str:
    return spec.symbol or spec.title


def setting_text(spec: Spec, value: Value) -> str:
    """Such as ``λ = 3`` or ``biases off``."""
    return f"{short_name(spec)}{' ' if spec.kind == 'switch' else ' = '}{value_text(spec, value)}"


@lru_cache(maxsize=1024, typed=True)
def stops_of(spec: Spec, value: Value) -> tuple[Value, ...]:
    """A slider's stops. A value between two, as from a link or a search, becomes a stop itself."""
    if spec.kind in ("switch", "choice"):
        return tuple(spec.stops())
    if spec.kind == "integer" and not spec.log and spec.high - spec.low >= _MOST_WHOLE_STOPS:
        # The last of these would crowd the slider's end.
        inside = [stop for stop in _WHOLE_STOPS if spec.low <= stop < spec.high / 1.15]
        stops = [int(spec.low), *inside, int(spec.high), spec.default, spec.preset("paper")]
    else:
        stops = spec.stops()
    return tuple(sorted({written(stop): stop for stop in [*stops, value]}.values()))


def response(main: Order, spec: Spec, measure: str) -> Response:
    values = stops_of(spec, main.values[spec.name])
    orders = tuple(main.having(spec.name, value) for value in values)
    return Response(spec, measure, values, orders, main.params.idle_reason(spec.name, main.data))


def _why_flat(found: Response, recordings: Sequence[Recording], tolerance: float) -> str:
    data, params = found.orders[0].data, found.orders[0].params
    curves = [[point.held[found.measure] for point in each.curve if point.held] for each in recordings]
    if all(curve == curves[0] for curve in curves):
        return "Every stop gives the very same scores: this data holds nothing for it to change."
    active = row_sizes(data.matrix) > 0
    alone = np.mean(row_sizes(data.friends)[active] == 0)
    if found.spec.needs == "links" and alone > 1 / 3:
        return f"{alone:.0%} of the users have no link for it to act on."
    if found.spec.needs:
        part = "links" if found.spec.needs == "links" else "tags and places"
        return f"The {part} add little to what the {'ratings' if data.has('ratings') else 'visits'} say."
    if found.spec.name == "factors":
        return "The ridge shrinks the factors that the data does not need."
    if getattr(params, "pull", 0) and found.spec.name in ("omega", "user_communities", "item_communities"):
        return "The networks add too little to the ratings for their shape to matter."
    early = np.ptp([(curve + curve[-1:] * 2)[:3] for curve in curves], axis=0).max()
    if early > 2 * tolerance:
        return "It changes the first iterations, but every run ends alike."
    return "What it moves in the model is too small to show in held-out data."


def flat_note(found: Response, recordings: Sequence[Recording | None]) -> str:
    """Once every stop is known: that the slider makes no difference here, and why. Empty if it makes one."""
    finished = [each for each in recordings if each and each.run and not each.run.problem]
    scores = [each.run.scores.get(found.measure, math.nan) for each in finished if each.run]
    if len(finished) < len(found.orders) or not all(map(math.isfinite, scores)):
        return ""
    tolerance = noise_of(found.measure) * max(map(abs, scores))
    if max(scores) - min(scores) > tolerance:
        return ""
    return f"Makes no difference here. {_why_flat(found, finished, tolerance)}"
