"""Parameters that a model gained after runs of it were first saved.

A saved run holds every parameter that its model had. One that it lacks must not get today's default,
but the value at which the model behaves as it did before. Whoever adds a parameter adds it here.
"""

from socialrec_core.data.spec import Value
from socialrec_core.errors import ParameterError
from socialrec_core.models.method import method

_RATING: dict[str, Value] = {"ridge_by_count": False, "average_unrated": False}
_SIGNED_START: dict[str, Value] = {"positive_start": False}
_DESCENT: dict[str, Value] = {"adaptive_rate": False, "descent_tolerance": 0.00001}

BEFORE_IT_WAS_ADDED: dict[str, dict[str, Value]] = {
    "imf": _RATING | {"pull": 0.0, "equation_7": "all"},
    "socialmf": _SIGNED_START | {"logistic": False},
    **dict.fromkeys(("mf", "sr2", "sodimrec"), _RATING),
    **dict.fromkeys(("pmf", "sorec", "ranknet-mf", "bradley-terry-mf"), _SIGNED_START),
    **dict.fromkeys(("listrank-mf", "stlistrank-mf"), _SIGNED_START | {"whole_scale": False}),
    **dict.fromkeys(("nmf", "nmtf", "mrnmf"), _DESCENT),
}
"""By model, then by parameter."""


def with_added(model: str, preset: str, saved: dict[str, Value]) -> dict[str, Value]:
    """A saved run's values, and those of the parameters that its model has gained since.

    A new parameter that does nothing in this run is left at its preset. The run is then labelled as
    it was, and is still known as the same run when it is repeated.
    """
    added = {name: value for name, value in BEFORE_IT_WAS_ADDED.get(model, {}).items() if name not in saved}
    try:
        params = method(model).params.of(preset, added | saved)
    except ParameterError:
        return added | saved
    return {name: value for name, value in added.items() if not params.idle_reason(name)} | saved
