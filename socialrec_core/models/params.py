"""A parameter is declared once. Sliders, URLs, ``--set``, sweeps, validation and the docs derive from it."""

import numbers
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from functools import cache
from typing import Any, Literal, Self

import numpy as np

from socialrec_core.data.dataset import PART_NAMES, Dataset, Part
from socialrec_core.errors import ParameterError

Value = float | int | bool | str
PRESETS = ("recommended", "paper")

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
    """The published value, where it differs from the default."""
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

    @property
    def label(self) -> str:
        return f"{self.symbol} · {self.title}" if self.symbol else self.title[0].upper() + self.title[1:]

    @property
    def is_repair(self) -> bool:
        """Whether this is a change of form by which the recommended preset departs from the paper."""
        return (self.repair or self.kind in ("switch", "choice")) and self.preset("paper") != self.default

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
            except (ValueError, OverflowError):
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


def _declare(spec: Spec) -> Any:
    return field(default=spec.default, metadata={"spec": spec})


def number(default: float, title: str, help: str, low: float, high: float, **more: Any) -> Any:
    return _declare(Spec("number", float(default), title, help, low=low, high=high, **more))


def integer(default: int, title: str, help: str, low: int, high: int, **more: Any) -> Any:
    return _declare(Spec("integer", default, title, help, low=low, high=high, **more))


def switch(default: bool, title: str, help: str, **more: Any) -> Any:
    return _declare(Spec("switch", default, title, help, **more))


def choice(default: str, title: str, help: str, options: tuple[str, ...], **more: Any) -> Any:
    return _declare(Spec("choice", default, title, help, options=options, **more))


def changed(base: type["Params"], name: str, **changes: Any) -> Any:
    """An inherited parameter with another default, paper value or other detail."""
    return _declare(replace(base.specs()[name], **changes))


def unknown(what: str, name: object, known: Any) -> ParameterError:
    """The error for a misspelt name, with the nearest known one."""
    guess = get_close_matches(str(name), list(known), n=1)
    hint = f" Did you mean {guess[0]}?" if guess else ""
    return ParameterError(f"There is no {what} {name!r}.{hint} Choose from: {', '.join(known) or 'none'}.")


@dataclass(frozen=True)
class Params:
    """Base of each model's parameter class. An instance is always valid."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.check(getattr(self, name)))

    @classmethod
    @cache
    def specs(cls) -> dict[str, Spec]:
        return {each.name: replace(each.metadata["spec"], name=each.name) for each in fields(cls)}

    @classmethod
    def repairs(cls) -> list[Spec]:
        """The repairs, in the order in which the ladder turns them on."""
        return [spec for spec in cls.specs().values() if spec.is_repair]

    @classmethod
    @cache
    def carried_by(cls, repair: str) -> tuple[Spec, ...]:
        """The values that change with a repair, because it changes their unit or what suits them."""
        names = [spec.name for spec in cls.repairs()]
        return tuple(
            spec
            for spec in cls.specs().values()
            if repair in names
            and spec.preset("paper") != spec.default
            and not spec.is_repair
            and (spec.carried_by if spec.carried_by in names else names[-1]) == repair
        )

    @classmethod
    def _implied(cls, preset: str, values: Mapping[str, Any]) -> dict[str, Value]:
        """A preset's values, with each carried one following its repair as `values` sets that."""
        implied = {name: spec.preset(preset) for name, spec in cls.specs().items()}
        for repair in cls.repairs():
            repaired = repair.check(values.get(repair.name, implied[repair.name])) != repair.paper
            side = "recommended" if repaired else "paper"
            implied |= {spec.name: spec.preset(side) for spec in cls.carried_by(repair.name)}
        return implied

    @classmethod
    def of(cls, preset: str = "recommended", values: Mapping[str, Any] | None = None) -> Self:
        """A preset with some `values` changed. A repair among them brings along the values that it carries.

        So the paper preset with every repair on equals the recommended one, and the reverse holds too.
        """
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        values = dict(values or {})
        for name in values:
            if name not in cls.specs():
                raise unknown("parameter", name, cls.specs())
        return cls(**cls._implied(preset, values) | values)

    @classmethod
    def ladder(cls) -> list[tuple[Spec | None, Self]]:
        """The paper preset, then each repair with the parameters once it too is on."""
        rungs: list[tuple[Spec | None, Self]] = [(None, cls.of("paper"))]
        for repair in cls.repairs():
            rungs.append((repair, rungs[-1][1].having({repair.name: repair.default})))
        return rungs

    def changes(self, preset: str = "recommended") -> dict[str, Value]:
        """The fewest values from which `of` makes these parameters again."""
        implied = self._implied(preset, vars(self))
        return {name: value for name, value in vars(self).items() if value != implied[name]}

    def having(self, values: Mapping[str, Any]) -> Self:
        """These parameters with some `values` set. A repair that flips resets the values that it carries."""
        wanted = self.of(values=vars(self) | dict(values))
        flipped = [
            each.name
            for each in self.repairs()
            if wanted.is_repaired(each.name) != self.is_repaired(each.name)
        ]
        reset = {spec.name for name in flipped for spec in self.carried_by(name)} - set(values)
        return self.of(values={name: value for name, value in vars(wanted).items() if name not in reset})

    def is_repaired(self, repair: str) -> bool:
        """Whether a repair is on, which is at any value but the paper's."""
        return getattr(self, repair) != self.specs()[repair].paper

    def idle_reason(self, name: str, data: Dataset | None = None, varied: Collection[str] = ()) -> str:
        """Why moving parameter `name` would change nothing on `data`; empty if it would change something.

        `varied` names the parameters that move together with it, as in a sweep over two.
        """
        spec = self.specs()[name]
        needs = (spec.needs,) if isinstance(spec.needs, str) else spec.needs
        if data is not None and needs and not any(map(data.has, needs)):
            missing = " or ".join(PART_NAMES[part] for part in needs)
            return f"{spec.label} needs {missing}, and this dataset has none."
        if spec.only_if and spec.only_if[0] not in varied:
            other, value = spec.only_if
            if getattr(self, other) != value:
                return f"{spec.label} does nothing unless “{self.specs()[other].label}” is {written(value)}."
        return ""
