"""One declared setting, such as a model's parameter or a world's dial: its range, stops and checks."""

import numbers
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np

from socialrec_core.data.dataset import Part
from socialrec_core.errors import ParameterError

Value = float | int | bool | str

_TRUTH = {
    "true": True,
    "on": True,
    "yes": True,
    "1": True,
    "false": False,
    "off": False,
    "no": False,
    "0": False,
}


@dataclass(frozen=True)
class Spec:
    """All that is known of one parameter."""

    kind: Literal["number", "integer", "switch", "choice"]
    default: Value
    title: str
    help: str
    paper: Value | None = None
    """The paper preset's value, where it differs from the default. It may be our choice: see `published`."""
    symbol: str = ""
    low: float = 0
    high: float = 1
    log: bool = False
    """Sliders and sweeps move by ratios. `low` may still be zero, which is then the first stop."""
    options: tuple[str, ...] = ()
    main: bool = False
    """Shown unfolded."""
    needs: Part | tuple[Part, ...] = ()
    """Without this part of the data, or with none of these parts, the parameter does nothing."""
    only_if: tuple[str, Value] | None = None
    """Another parameter, and the value it must have for this one to do anything."""
    carried_by: str = ""
    """The repair that moves this value from the paper's to the default. Without it, the last repair does."""
    repair: bool = False
    """Marks a number that is itself a repair, such as a weight that is zero in the paper."""
    measure: str = ""
    """The metric that this parameter acts on, if that is not the model's headline metric."""
    name: str = ""
    published: str = ""
    """What the paper itself gives as the value. It comes from `Params.PUBLISHED`."""

    @property
    def label(self) -> str:
        return f"{self.symbol} · {self.title}" if self.symbol else self.title[0].upper() + self.title[1:]

    @property
    def is_repair(self) -> bool:
        """Whether this is a change of form by which the recommended preset departs from the paper."""
        return (self.repair or self.kind in ("switch", "choice")) and self.preset("paper") != self.default

    @property
    def paper_note(self) -> str:
        """A sentence for a tooltip. It credits the paper only with a value that the paper gives."""
        if self.published:
            return f"In the paper: {self.published}."
        if self.paper is None or self.paper == self.default:
            return ""
        if self.is_repair:
            return f"Without this repair: {written(self.paper)}."
        return f"The Paper preset uses {written(self.paper)}, which is our choice."

    @property
    def smallest(self) -> float:
        """Where a log scale starts."""
        return self.low or min(value for value in (self.high / 1e4, self.default, self.paper) if value)  # type: ignore[return-value]

    def preset(self, preset: str) -> Value:
        return self.paper if preset == "paper" and self.paper is not None else self.default

    def stops(self) -> list[Any]:
        """Every position of this parameter's control, both presets' values among them."""
        if self.kind in ("switch", "choice"):
            return list(self.options or (False, True))
        if self.log:
            decades = range(int(np.floor(np.log10(self.smallest))), int(np.log10(self.high)) + 1)
            grid = [float(f"{digits}e{decade}") for decade in decades for digits in (1, 1.5, 2, 3, 5, 7)]
            grid = [value for value in grid if self.smallest <= value <= self.high]
        elif self.kind == "integer":
            grid = list(range(int(self.low), int(self.high) + 1))
        else:
            grid = np.linspace(self.low, self.high, 21).round(6).tolist()
        cast = int if self.kind == "integer" else float
        return sorted(
            {cast(value) for value in (self.low, *grid, self.high, self.default, self.preset("paper"))}
        )

    def check(self, value: Any) -> Value:
        """`value` in this parameter's own type. Text, as from a URL or ``--set``, is parsed."""
        if self.kind == "switch":
            if (truth := _TRUTH.get(str(value).lower())) is not None:
                return truth
            expected = "true or false"
        elif self.kind == "choice":
            if value in self.options:
                return str(value)
            expected = "one of " + ", ".join(self.options)
        else:
            try:
                amount = float(value) if isinstance(value, str | numbers.Real) else np.nan
            except ValueError, OverflowError:
                amount = np.nan
            if self.low <= amount <= self.high and (self.kind == "number" or amount.is_integer()):
                return amount if self.kind == "number" else int(amount)
            expected = (
                f"{'a' if self.kind == 'number' else 'a whole'} number from {self.low:g} to {self.high:g}"
            )
        raise ParameterError(f"{self.name} must be {expected}, not {value!r}.")


def written(value: Value) -> str:
    """A parameter's value in short."""
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{value:g}"


def unknown(what: str, name: object, known: Any) -> ParameterError:
    """The error for a misspelt name, with the nearest known one."""
    guess = get_close_matches(str(name), list(known), n=1)
    hint = f" Did you mean {guess[0]}?" if guess else ""
    return ParameterError(f"There is no {what} {name!r}.{hint} Choose from: {', '.join(known) or 'none'}.")
