"""A paper's trial in words: three sentences, and the tables of the docs."""

from collections.abc import Sequence

from socialrec_core.papers.classroom import listed
from socialrec_core.papers.experiment import Claim, Paper
from socialrec_core.papers.report import Reading, Report, Verdict
from socialrec_core.papers.tuning import BUDGET

# A sentence names this many claims at most. A paper's main claims come first.
_NAMED = 2


def own_reports(paper: Paper, reports: Sequence[Report]) -> list[Report]:
    """The reports on the paper's own datasets, in the paper's order."""
    found = {report.dataset: report for report in reports if report.paper == paper.model}
    return [found[source.name] for source in paper.sources if source.name in found]


def _verdicts(claim: Claim, reports: Sequence[Report], reading: Reading = Reading.TUNED) -> set[Verdict]:
    findings = (report.finding(claim.label, reading) for report in reports)
    return {finding.verdict for finding in findings if finding} - {Verdict.UNDECIDED}


def _counted(claims: Sequence[Claim], singular: str, plural: str) -> str:
    """Such as ``3 hold, among them that a and that b``."""
    named = " and ".join(f"that {claim.clause}" for claim in claims[:_NAMED])
    among = ", among them " if len(claims) > _NAMED else ": "
    return (
        f"{len(claims)} {plural if claims[1:] else singular}{among}{named}" if claims else f"none {singular}"
    )


def _against_baselines(paper: Paper, reports: Sequence[Report]) -> str:
    """How the tuned method fares against the trivial baselines, which the paper leaves out."""
    phrases = {Verdict.HOLDS: "beats", Verdict.FAILS: "loses to", Verdict.NOISE: "is level with"}
    parts = []
    for claim in (claim for claim in paper.claims if claim.baseline):
        where: dict[Verdict, list[str]] = {}
        for report in reports:
            for verdict in _verdicts(claim, [report]):
                where.setdefault(verdict, []).append(paper.source(report.dataset).title)
        for place, (verdict, titles) in enumerate(where.items()):
            on = f" on {listed(titles)}" * (len(where) > 1)
            parts.append(f"{phrases[verdict]} {'it' if place else claim.baseline}{on}")
    return listed(parts)


def three_sentences(paper: Paper, reports: Sequence[Report]) -> dict[str, str]:
    """What holds, what does not, and what we cannot know, from the tuned reading on the paper's own data.

    A claim holds, or fails, if it does so on some dataset and no other says the opposite.
    """
    reports, claims = own_reports(paper, reports), [claim for claim in paper.claims if not claim.ours]
    if not reports:
        return {}
    held, failed = (
        [claim for claim in claims if _verdicts(claim, reports) - {Verdict.NOISE} == {verdict}]
        for verdict in (Verdict.HOLDS, Verdict.FAILS)
    )
    where = listed([paper.source(report.dataset).title for report in reports])
    checks = [claim for claim in paper.claims if claim.ours and not claim.baseline]
    passed = [claim.clause for claim in checks if _verdicts(claim, reports) == {Verdict.HOLDS}]
    besides = f"; our own checks find that {listed(passed)}" if passed else ""
    where += " (counting what one shows and the other does not contradict)" * (len(reports) > 1)
    still_open = len(claims) - len(held) - len(failed)
    unsettled = "within noise" + " or differ between the datasets" * (len(reports) > 1)
    return {
        "What holds": f"With every method tuned alike on {where}, of the paper's {len(claims)} claims"
        f" {_counted(held, 'holds', 'hold')}{besides}.",
        "What does not": f"Of those claims {_counted(failed, 'fails', 'fail')}; without our repairs,"
        f" {paper.title} {_against_baselines(paper, reports)}.",
        "What we cannot know": f"We cannot know {paper.unknown}"
        + f"; and of the claims, {still_open} {'are' if still_open > 1 else 'is'} {unsettled}"
        * bool(still_open)
        + ".",
    }


def limits_note(report: Report) -> str:
    """Whether the tuned reading's runs converged."""
    outcomes = [each[Reading.TUNED] for each in report.outcomes.values() if Reading.TUNED in each]
    stopped, runs = sum(each.unconverged for each in outcomes), sum(each.runs for each in outcomes)
    return f"Of the tuned reading's {runs} reported runs, {stopped or 'none'} ended at an iteration limit."


def _table(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def markdown(paper: Paper, report: Report) -> str:
    """The verdicts on one dataset and, folded away, the scores and settings behind them."""
    found = {claim.label: [report.finding(claim.label, each) for each in Reading] for claim in paper.claims}
    judged = {label: list(filter(None, findings)) for label, findings in found.items() if all(findings)}
    verdicts = [[label, *(each.verdict for each in findings)] for label, findings in judged.items()]
    scores = [[label, *(each.evidence for each in findings)] for label, findings in judged.items()]
    settings = [["Method", f"Best of {BUDGET} settings on validation data"], *map(list, report.tuned.items())]
    return "\n\n".join(
        [
            f"{report.description}.",
            _table([["Claim", *Reading], *verdicts]),
            "<details><summary>The scores, and the settings that tuning chose</summary>",
            _table([["Claim", *Reading], *scores]),
            _table(settings),
            limits_note(report),
            "</details>",
        ]
    )
