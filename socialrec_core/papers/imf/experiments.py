"""The experiments of the IMF paper."""

from itertools import pairwise

import numpy as np

from socialrec_core.data.splits import TRAIN_SHARE
from socialrec_core.evaluation.runs import NOW_AND_THEN, Run, Watch
from socialrec_core.papers.evidence import Evidence, Plan, by_iteration, methods_at_each_point, one_curve
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Rules, Setup, Source, Values
from socialrec_core.papers.report import Finding, Verdict
from socialrec_core.papers.verdicts import all_of, beats, clear_of_zero, decided, in_pairs, peaks, titles

RIVALS = ("sodimrec", "sr2", "mf")
MODELS = ("imf", *RIVALS)
SHARES = (0.6, 0.7, 0.8, 0.9)
SETTLED = 0.01
"""A run has converged once its training RMSE stays within this share of its last value."""
SOLVERS: dict[str, Values] = {
    "by ALS": {"solver": "als"},
    "by ALS, ridge × count": {"solver": "als", "ridge_by_count": True},
    "by descent": {"solver": "descent"},
}

_OMEGAS = [step / 10 for step in range(11)]
_REPEATS = 5
_WATCHED_USERS = 2000


def _by_share(setup: Setup) -> Plan:
    models = dict(zip(titles(*MODELS, "bias"), (*MODELS, "bias"), strict=True))
    return Plan(
        {
            (title, share): setup.jobs(setup.recipe(model, share=share))
            for title, model in models.items()
            for share in SHARES
        }
    )


def _like_with_like(setup: Setup) -> Plan:
    return Plan(
        {
            (f"{model.upper()} {way}", None): setup.jobs(setup.recipe(model, fixed))
            for way, fixed in SOLVERS.items()
            for model in ("imf", "mf")
        }
    )


def _omega(setup: Setup) -> Plan:
    return setup.curve(setup.recipe("imf"), "omega", _OMEGAS, 0.6)


def _early_omega(setup: Setup) -> Plan:
    return setup.curve(setup.recipe("imf").having({"iterations": 1}), "omega", _OMEGAS, 0.6)


def _convergence(setup: Setup) -> Plan:
    return setup.table(MODELS, seeds=_REPEATS, watch=Watch(NOW_AND_THEN, _WATCHED_USERS, training=True))


def _rivals_in_order(found: Evidence) -> Finding:
    return in_pairs(list(pairwise(titles(*RIVALS))), "rmse", x=TRAIN_SHARE)(found)


def _lead_grows(found: Evidence) -> Finding:
    """The two shares have different test parts, so their leads are taken to be independent."""
    verdicts, leads = [], []
    for rival in titles(*RIVALS):
        little, much = (
            found.gap(found.sample(rival, "rmse", share), found.sample("IMF", "rmse", share))
            for share in (SHARES[0], SHARES[-1])
        )
        growth = clear_of_zero(much.mean - little.mean, np.hypot(much.margin, little.margin))
        verdicts += [growth, clear_of_zero(much.mean, much.margin)]
        leads.append(f"{rival} {little.mean:+z.4f} and {much.mean:+z.4f}")
    evidence = f"IMF's lead in RMSE at {SHARES[0]:.0%} and at {SHARES[-1]:.0%}: over {', '.join(leads)}."
    return Finding(all_of(verdicts), evidence)


def _start_and_settling(run: Run) -> tuple[float, float]:
    """The training RMSE at the start, and the watched iteration from which it has converged."""
    if run.problem:
        return np.nan, np.nan
    iterations, errors = np.array([(p.iteration, p.training["rmse"]) for p in run.curve if p.training]).T
    astray = np.abs(errors - errors[-1]) > SETTLED * errors[-1]
    return errors[0], iterations[np.logical_or.accumulate(astray[::-1]).sum()]


def _by_seed(found: Evidence, label: str) -> np.ndarray:
    return np.array([_start_and_settling(run) for run in found.runs(label)]).T


def _lower_than_rivals(found: Evidence, row: int, what: str, pattern: str) -> Finding:
    values = {label: _by_seed(found, label)[row] for label in titles(*MODELS)}
    means = ", ".join(f"{label} {each.mean():{pattern}}" for label, each in values.items())
    verdict = decided(found, [(values[rival], values["IMF"]) for rival in titles(*RIVALS)])
    return Finding(verdict, f"{what}: {means}.")


def _starts_lower(found: Evidence) -> Finding:
    return _lower_than_rivals(found, 0, "Training RMSE at iteration 0", ".3f")


def _settles_sooner(found: Evidence) -> Finding:
    for run, settled in zip(found.runs("IMF"), _by_seed(found, "IMF")[1], strict=True):
        if run.ending == "limit" and settled > run.iterations / 2:
            return Finding(
                Verdict.FAILS, f"IMF was still changing at its limit of {run.iterations} iterations."
            )
    return _lower_than_rivals(found, 1, "Iterations to converge", ".1f")


def _settles_in_four(found: Evidence) -> Finding:
    iterations = _by_seed(found, "IMF")[1]
    verdict = (
        Verdict.HOLDS if iterations.max() <= 4 else Verdict.FAILS if iterations.min() > 4 else Verdict.NOISE
    )
    return Finding(
        Verdict.UNDECIDED if np.isnan(iterations).any() else verdict,
        f"Iterations to converge, in each run: {', '.join(f'{each:g}' for each in iterations)}.",
    )


PAPER = Paper(
    model="imf",
    citation="Jia, Liu and Chen, Computer Engineering 47(9), 2021",
    idea=(
        "Matrix factorisation usually starts from random numbers. IMF starts from the community instead. It"
        " joins users who trust each other or rate alike into a network, and does the same for items. It"
        " finds each network's communities and their best-connected members, the cores, and learns vectors"
        " for the cores alone. Everyone else starts near their core and their neighbours, mixed by a weight"
        " ω. Ordinary alternating least squares (ALS) does the rest."
    ),
    caveat=(
        "IMF's formulas are printed in the paper, but its networks are described only in prose. The rival"
        " SoDimRec is reconstructed from descriptions of it, and the training shares are our choice, so a"
        " verdict is partly about our reading."
    ),
    unknown=(
        "whether the authors' code matches our reading, because our copy has lost its tables and the worked"
        " example of eq. 7 does not follow the printed formula"
    ),
    needs=("ratings", "links"),
    sample="films",
    sources=(Source("filmtrust", "FilmTrust"),),
    rules=Rules(
        protocols=("error",),
        aims=("rmse",),
        ranges={"ridge": (1, 3000), "social": (0.1, 10), "weak_ties": (0.1, 10)},
        # On these objectives the solver moves the error more than the method does, so all get IMF's.
        shared=lambda model: {"solver": "als", "iterations": 1000},
    ),
    experiments=(
        Experiment(
            "share",
            "Error by training share",
            "IMF and its three rivals on test ratings. As published, IMF is solved by ALS and the rivals by"
            " gradient descent. In the other two readings all four use ALS. Claims with no share are"
            f" judged at {TRAIN_SHARE:.0%}.",
            _by_share,
            methods_at_each_point("Training share", "rmse", "mae"),
            (
                Claim(
                    "IMF has a lower error than SoDimRec, SR2 and MF",
                    beats(["imf"], RIVALS, "rmse", "mae", x=TRAIN_SHARE),
                ),
                Claim("SoDimRec has a lower error than SR2, and SR2 than MF", _rivals_in_order),
                Claim("IMF's lead grows with more training data", _lead_grows),
                Claim.against("IMF", "the mean plus biases", beats(["imf"], ["bias"], "rmse", x=TRAIN_SHARE)),
            ),
        ),
        Experiment(
            "solvers",
            "Like with like",
            "IMF beside plain MF under the same solver and the same kind of ridge, so that only IMF's own"
            " idea differs. The repaired ridge already grows with the count, so there the two ALS rows are"
            " equal.",
            _like_with_like,
            methods_at_each_point("", "rmse"),
            tuple(
                Claim(
                    f"IMF beats MF when both are solved {way}",
                    in_pairs([(f"IMF {way}", f"MF {way}")], "rmse"),
                    ours=True,
                )
                for way in SOLVERS
            ),
        ),
        Experiment(
            "omega",
            "The ω curve",
            "ω weighs a node's core against its neighbours. As published, it only sets the start.",
            _omega,
            one_curve("ω", "rmse"),
            (Claim("the error is lowest at ω = 0.6", peaks("rmse")),),
        ),
        Experiment(
            "early_omega",
            "ω at the start",
            "The same curve after a single iteration, when the start still shows.",
            _early_omega,
            one_curve("ω", "rmse"),
            (Claim("after one iteration, the error is lowest at ω = 0.6", peaks("rmse"), ours=True),),
        ),
        Experiment(
            "convergence",
            "Convergence",
            f"The paper draws the error on the training ratings. Each method runs {_REPEATS} times, and a"
            f" run has converged once its training RMSE stays within {SETTLED:.0%} of its last value. An ALS"
            " iteration does far more work than a gradient step.",
            _convergence,
            by_iteration("rmse"),
            (
                Claim("IMF starts with a lower error than its rivals", _starts_lower),
                Claim("IMF converges within 4 iterations", _settles_in_four),
                Claim("IMF converges in fewer iterations than its rivals", _settles_sooner),
            ),
        ),
    ),
)
