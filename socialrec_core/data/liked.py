"""The setting that says which ratings count as liked."""

import math
from numbers import Real
from typing import Any, Literal

from socialrec_core.errors import ParameterError

Liked = Literal["middle", "any"] | float
"""Above the middle of the scale, any rating, or the lowest rating that is liked."""


def checked_liked(value: Any) -> Liked:
    """The setting in its one spelling. A number may come as text, as it does from a command or a URL."""
    if isinstance(value, str) and (word := value.strip().lower()) in ("middle", "any"):
        return "middle" if word == "middle" else "any"
    try:
        if isinstance(value, str | Real) and not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except ValueError:
        pass
    raise ParameterError(
        f'liked must be "middle", "any" or the lowest rating that counts as liked, such as 4, not {value!r}.'
    )
