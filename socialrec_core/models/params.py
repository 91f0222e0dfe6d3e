"""A parameter is declared once. Sliders, URLs, ``--set``, sweeps, validation and the docs derive from it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, ClassVar, Self

from socialrec_core.data.dataset import PART_NAMES, Dataset
from socialrec_core.data.spec import Spec, Value, unknown, written

PRESETS = ("recommended", "paper")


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


def changed(base: type[Params], name: str, **changes: Any) -> Any:
    """An inherited parameter with another default, paper value or other detail."""
    return _declare(replace(base.specs()[name], **changes))


@dataclass(frozen=True)
class Params:
    """Base of each model's parameter class. An instance is always valid."""

    PUBLISHED: ClassVar[Mapping[str, str]] = {}
    """The values that the paper itself gives, by parameter. A subclass does not inherit them."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.check(getattr(self, name)))

    @classmethod
    @cache
    def specs(cls) -> dict[str, Spec]:
        published = vars(cls).get("PUBLISHED", {})
        return {
            each.name: replace(each.metadata["spec"], name=each.name, published=published.get(each.name, ""))
            for each in fields(cls)
        }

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
