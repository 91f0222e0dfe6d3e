"""Arithmetic that writes itself down, so that every number in a lesson can show where it came from.

A sum is made of the rounded numbers that the lesson has shown, as a student's would be. Whoever
repeats it on a calculator therefore gets the slide's number to the last digit.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Literal

# Moves an exact half, which floats may store a hair too low, to where people round it.
_NUDGE = 1 + 1e-12


class Binding(IntEnum):
    """How tightly a piece of arithmetic holds together. A looser piece needs brackets inside a tighter."""

    NEGATIVE = 0
    SUM = 1
    QUOTIENT = 2
    PRODUCT = 3
    WHOLE = 4


@dataclass(frozen=True)
class Sum:
    """A value, and the arithmetic that gives it. Combine sums with ``+ - * /``."""

    value: float
    text: str
    binding: Binding

    def _inside(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def __add__(self, other: Sum) -> Sum:
        text = f"{self.text} + {other._inside(Binding.SUM)}"
        return Sum(self.value + other.value, text, Binding.SUM)

    def __sub__(self, other: Sum) -> Sum:
        text = f"{self.text} − {other._inside(Binding.QUOTIENT)}"
        return Sum(self.value - other.value, text, Binding.SUM)

    def __mul__(self, other: Sum) -> Sum:
        text = f"{self._inside(Binding.PRODUCT)} × {other._inside(Binding.PRODUCT)}"
        return Sum(self.value * other.value, text, Binding.PRODUCT)

    def __truediv__(self, other: Sum) -> Sum:
        text = f"{self._inside(Binding.PRODUCT)} / {other._inside(Binding.WHOLE)}"
        return Sum(self.value / other.value, text, Binding.QUOTIENT)

    def __neg__(self) -> Sum:
        return Sum(-self.value, f"−{self._inside(Binding.WHOLE)}", Binding.NEGATIVE)

    def squared(self) -> Sum:
        return Sum(self.value**2, f"{self._inside(Binding.WHOLE)}²", Binding.WHOLE)

    def shown(self, digits: int, note: str) -> Number:
        """The result as a slide shows it. `note` says in words what was added up."""
        return _number(self.value, digits, "summed", note, self.text)


@dataclass(frozen=True)
class Number(Sum):
    """A number on a slide. In a further sum it counts as exactly what is shown."""

    kind: Literal["given", "learned", "summed"]
    """Part of the data, found by training, or worked out from numbers that came before."""
    note: str
    working: str = ""
    """The arithmetic of a summed number."""

    def __str__(self) -> str:
        return self.text

    @property
    def equation(self) -> str:
        """Such as ``2 × 0.31 = 0.62``, or the number alone if it was only copied."""
        return f"{self.working} = {self.text}" if self.working not in ("", self.text) else self.text


def _number(
    value: float, digits: int, kind: Literal["given", "learned", "summed"], note: str, working: str = ""
) -> Number:
    rounded = round(float(value) * _NUDGE, digits)
    binding = Binding.NEGATIVE if rounded < 0 else Binding.WHOLE
    return Number(rounded, f"{rounded:z.{digits}f}".replace("-", "−"), binding, kind, note, working)


def given(value: float, note: str, digits: int = 0) -> Number:
    return _number(value, digits, "given", note)


def learned(value: float, note: str, digits: int = 2) -> Number:
    return _number(value, digits, "learned", note)


def constant(value: float) -> Sum:
    """A count, or a setting that the slide names."""
    text = f"{value:g}".replace("-", "−")
    return Sum(float(f"{value:g}"), text, Binding.NEGATIVE if value < 0 else Binding.WHOLE)


ONE = constant(1)


def total(terms: Iterable[Sum]) -> Sum:
    return reduce(Sum.__add__, list(terms) or [constant(0)])


def dot(left: Iterable[Sum], right: Iterable[Sum]) -> Sum:
    return total(a * b for a, b in zip(left, right, strict=True))


def weighted_mean(weights: list[Number], values: Iterable[Sum]) -> Sum:
    return dot(weights, values) / total(weights)


def sqrt(inner: Sum) -> Sum:
    return Sum(math.sqrt(inner.value), f"√({inner.text})", Binding.WHOLE)


def exp(inner: Sum) -> Sum:
    return Sum(math.exp(inner.value), f"exp({inner.text})", Binding.WHOLE)


def ln(inner: Sum) -> Sum:
    return Sum(math.log(inner.value), f"ln({inner.text})", Binding.WHOLE)


def two_to_the(power: Number) -> Sum:
    return Sum(2**power.value, f"2^{power.text}", Binding.WHOLE)


def larger(first: Sum, second: Sum) -> Sum:
    return Sum(max(first.value, second.value), f"max({first.text}, {second.text})", Binding.WHOLE)


def smaller(first: Sum, second: Sum) -> Sum:
    return Sum(min(first.value, second.value), f"min({first.text}, {second.text})", Binding.WHOLE)


def length(vector: Iterable[Sum]) -> Sum:
    return sqrt(total(each.squared() for each in vector))


def cosine(left: list[Number], right: list[Number]) -> Sum:
    return dot(left, right) / (length(left) * length(right))
