"""Parameters that a model gained after runs of it were first saved.

A saved run holds every parameter that its model had. One that it lacks must not get today's default,
but the value at which the model behaves as it did before. Whoever adds a parameter adds it here.
"""

from socialrec_core.models.params import Value

BEFORE_IT_WAS_ADDED: dict[str, dict[str, Value]] = {
    "imf": {"pull": 0.0},
}
"""By model, then by parameter."""
