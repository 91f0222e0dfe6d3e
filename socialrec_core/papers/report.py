"""What a trial found, as plain data. The page and the docs show a fresh trial and a recorded one alike."""

from collections.abc import Iterable
from enum import StrEnum
from functools import cache
from pathlib import Path

import msgspec

from socialrec_core.errors import DataError

RECORD = Path(__file__).with_name("trial.json")
"""The trial of each paper on its own data, as ``socialrec reproduce --record`` wrote it."""


class Reading(StrEnum):
    """The three ways in which each claim is tested."""

    PUBLISHED = "As published"
    TUNED = "Tuned"
    REPAIRED = "Repaired"


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    NOISE = "within noise"
    UNDECIDED = "no verdict"
    """A run failed, the data lacks what the claim is about, or our grid is too short to tell."""


class Finding(msgspec.Struct, frozen=True):
    verdict: Verdict
    evidence: str


class Line(msgspec.Struct, frozen=True):
    label: str
    x: list[float]
    """Empty for a lone score."""
    y: list[float | None]
    margins: list[float | None] = []
    """Half the 95% interval of each score's difference from the panel's reference."""


class Panel(msgspec.Struct, frozen=True):
    """The numbers of one chart."""

    metric: str
    x_title: str
    lines: list[Line]
    y_title: str = ""
    """If not the metric's own label."""
    claimed: float | None = None
    """Where the paper puts the best value, in this reading's units."""


class Outcome(msgspec.Struct, frozen=True):
    """One experiment under one reading."""

    findings: dict[str, Finding]
    """By the claim's label."""
    panels: list[Panel]
    runs: int
    unconverged: int
    """How many of the runs were ended by their iteration limit."""


class Report(msgspec.Struct, frozen=True):
    paper: str
    dataset: str
    description: str
    """The size of the data and how it was split."""
    outcomes: dict[str, dict[Reading, Outcome]]
    """By experiment. A reading is missing until its runs are finished."""
    tuned: dict[str, str]
    """The values that tuning chose, by method."""

    def finding(self, claim: str, reading: Reading) -> Finding | None:
        found = (each[reading].findings.get(claim) for each in self.outcomes.values() if reading in each)
        return next(filter(None, found), None)


def read_reports(path: Path) -> list[Report]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=list[Report]) if path.exists() else []
    except (OSError, msgspec.DecodeError) as error:
        raise DataError(f"{path} is no record of a trial: {error}") from None


def encoded(reports: Iterable[Report]) -> bytes:
    """A line for each paper and dataset. Of two reports on the same, the later stays."""
    latest = {(report.paper, report.dataset): report for report in reports}
    return b"[\n" + b",\n".join(msgspec.json.encode(latest[key]) for key in sorted(latest)) + b"\n]\n"


@cache
def recorded() -> list[Report]:
    return read_reports(RECORD)
