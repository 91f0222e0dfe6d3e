"""The experiments of the IMF paper."""

from itertools import pairwise

import numpy as np

from socialrec_core.evaluation.comparisons import Comparison
from socialrec_core.evaluation.jobs import Results
from socialrec_core.evaluation.runs import NOW_AND_THEN, Watch
from socialrec_core.evaluation.sweeps import Sweep
from socialrec_core.models.method import method
from socialrec_core.papers.experiment import Claim, Experiment, Paper, Series, Setup
from socialrec_core.papers.verdicts import (
    Finding,
    Verdict,
    all_of,
    beats,
    exceeds,
    listing,
    outscores,
    peaks,
)

RIVALS = ("sodimrec", "sr2", "mf")
MODELS = ("imf", *RIVALS)
SHARES = (0.6, 0.7, 0.8, 0.9)
SETTLED = 0.01
"""A run has converged once its training RMSE stays within this share of its last value."""

_USUAL_SHARE = 0.8
_WATCHED_USERS = 2000


def _by_share(setup: Setup) -> Series:
    return Series(
        "Training share", {share: setup.comparison(MODELS, ["error"], train_share=share) for share in SHARES}
    )


def _omega(setup: Setup) -> Sweep:
    return setup.sweep("imf", "omega", [step / 10 for step in range(11)], "rmse", early=(0, 1, 2))


def _convergence(setup: Setup) -> Comparison:
    return setup.comparison(MODELS, ["error"], watch=Watch(NOW_AND_THEN, _WATCHED_USERS, training=True))


def _lowest(plan: Series, results: Results) -> Finding:
    return beats(["imf"], RIVALS, "rmse", "mae")(plan.comparisons[_USUAL_SHARE], results)


def _rivals_in_order(plan: Series, results: Results) -> Finding:
    usual = plan.comparisons[_USUAL_SHARE]
    parts = (outscores(usual, results, better, worse, "rmse") for better, worse in pairwise(RIVALS))
    return Finding(all_of(parts), listing(usual, results, RIVALS, "rmse"))


def _lead_grows(plan: Series, results: Results) -> Finding:
    def lead(share: float) -> np.ndarray:
        own, *rivals = (
            plan.comparisons[share].scores(results, method(name).title, "rmse") for name in MODELS
        )
        return np.mean(rivals, axis=0) - own

    little, much, holdout = lead(SHARES[0]), lead(SHARES[-1]), plan.comparisons[_USUAL_SHARE].holdouts[0]
    evidence = (
        f"IMF's lead in RMSE over its rivals' mean: {little.mean():+.4f} at {SHARES[0]:.0%},"
        f" {much.mean():+.4f} at {SHARES[-1]:.0%}."
    )
    return Finding(all_of([exceeds(much, little, holdout), exceeds(much, 0, holdout)]), evidence)


def _beats_biases(plan: Series, results: Results) -> Finding:
    return beats(["imf"], ["bias"], "rmse")(plan.comparisons[_USUAL_SHARE], results)


def _starts_and_settling(plan: Comparison, results: Results, model: str) -> np.ndarray:
    """A column a fold: the training RMSE at the start, and the watched iteration that settles it."""
    curve = plan.curve(results, method(model).title, "rmse", training=True)
    if curve.empty:
        return np.full((2, len(plan.holdouts)), np.nan)
    errors = curve.to_numpy()
    astray = np.abs(errors - errors[-1]) > SETTLED * errors[-1]
    settled = np.logical_or.accumulate(astray[::-1]).sum(axis=0)
    return np.array([errors[0], curve.index.to_numpy()[settled]])


def _lower_than_rivals(plan: Comparison, results: Results, row: int, what: str, pattern: str) -> Finding:
    found = {model: _starts_and_settling(plan, results, model)[row] for model in MODELS}
    means = ", ".join(f"{method(model).title} {values.mean():{pattern}}" for model, values in found.items())
    return Finding(
        all_of(exceeds(found[rival], found["imf"], plan.holdouts[0]) for rival in RIVALS), f"{what}: {means}."
    )


def _starts_lower(plan: Comparison, results: Results) -> Finding:
    return _lower_than_rivals(plan, results, 0, "Training RMSE at iteration 0", ".3f")


def _settles_sooner(plan: Comparison, results: Results) -> Finding:
    found = _lower_than_rivals(plan, results, 1, "Iterations to converge", ".1f")
    runs, settled = plan.runs(results, method("imf").title), _starts_and_settling(plan, results, "imf")[1]
    if any(run.ending == "limit" and at > run.iterations / 2 for run, at in zip(runs, settled, strict=False)):
        return Finding(
            Verdict.FAILS, f"IMF was still changing at its limit of {runs[0].iterations} iterations."
        )
    return found


def _settles_in_four(plan: Comparison, results: Results) -> Finding:
    iterations = _starts_and_settling(plan, results, "imf")[1]
    verdict = (
        Verdict.HOLDS if iterations.max() <= 4 else Verdict.FAILS if iterations.min() > 4 else Verdict.NOISE
    )
    verdict = Verdict.UNDECIDED if np.isnan(iterations).any() else verdict
    return Finding(
        verdict, f"Iterations to converge, by fold: {', '.join(f'{each:g}' for each in iterations)}."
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
    reading=(
        "IMF's formulas are printed in the paper, but its networks are described only in prose. The rival"
        " SoDimRec is reconstructed from descriptions of it, and the training shares are our choice, so a"
        " verdict is partly about our reading."
    ),
    needs=("ratings", "links"),
    sample="films",
    experiments=(
        Experiment(
            "share",
            "Error by training share",
            "IMF and its three rivals on test ratings. Claims with no share are judged at"
            f" {_USUAL_SHARE:.0%}.",
            _by_share,
            "series",
            ("rmse", "mae"),
            (
                Claim("IMF has a lower error than SoDimRec, SR2 and MF.", _lowest),
                Claim("SoDimRec has a lower error than SR2, and SR2 than MF.", _rivals_in_order),
                Claim("IMF's lead grows with more training data.", _lead_grows),
                Claim("IMF beats predicting the mean plus biases.", _beats_biases, ours=True),
            ),
        ),
        Experiment(
            "omega",
            "The ω curve",
            "ω weighs a node's cores against its neighbours. It only sets the start, so the first"
            " iterations are drawn too.",
            _omega,
            "sweep",
            ("rmse",),
            (
                Claim("The error is lowest at ω = 0.6.", peaks(0.6)),
                Claim(
                    "After one iteration, the error is lowest at ω = 0.6.", peaks(0.6, iteration=1), ours=True
                ),
            ),
        ),
        Experiment(
            "convergence",
            "Convergence",
            "The paper draws the error on the training ratings; the test error is below it here. A run has"
            f" converged once its training RMSE stays within {SETTLED:.0%} of its last value. An ALS"
            " iteration does far more work than a gradient step.",
            _convergence,
            "convergence",
            ("rmse",),
            (
                Claim("IMF starts with a lower error than its rivals' random starts.", _starts_lower),
                Claim("IMF converges within 4 iterations.", _settles_in_four),
                Claim("IMF converges in fewer iterations than SoDimRec, SR2 and MF.", _settles_sooner),
            ),
        ),
    ),
)
