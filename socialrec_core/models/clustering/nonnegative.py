"""The losses, priors and solvers that NMF, NMTF and MRNMF choose among."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from socialrec_core.models.clustering.overlapping import CommunityParams
from socialrec_core.models.params import choice, number, switch
from socialrec_core.solvers.descent import plain_descent
from socialrec_core.solvers.nonnegative import FLOOR, GammaPrior, multiplicative_updates
from socialrec_core.solvers.objective import Blocks, Iterate, SplitTerm
from socialrec_core.solvers.penalties import Ridge

# A halved rate is back after about seven steps, so that at most one trial step in eight is wasted.
_REGROWTH = 1.1


@dataclass(frozen=True)
class NonNegativeParams(CommunityParams):
    ridge: float = number(
        1,
        "regularisation",
        "How strongly the factors are held back. More evens out each user's memberships.",
        0,
        100,
        symbol="λ",
        log=True,
        main=True,
    )
    degree_correction: bool = switch(
        True,
        "degree correction",
        "Allow for each user's activity and each item's popularity, so that the factors are spent on groups.",
        paper=False,
    )
    poisson: bool = switch(
        True,
        "Poisson loss",
        "Treat the cells as counts of rare events, not as numbers with a squared error.",
        paper=False,
    )
    gamma_prior: bool = switch(
        True, "Gamma prior", "Let λ pull each row toward equal shares, not toward zero.", paper=False
    )
    solver: str = choice(
        "multiplicative",
        "solver",
        "Multiplicative updates need no rate and never raise the loss. Projected gradient descent needs μ.",
        ("multiplicative", "gradient"),
    )
    learning_rate: float = number(
        0.7,
        "learning rate",
        "The gradient step, in units of one over the loss's curvature. Too high a rate diverges.",
        0.001,
        100,
        symbol="μ",
        log=True,
        only_if=("solver", "gradient"),
    )
    adaptive_rate: bool = switch(
        False,
        "adapt the rate",
        "Halve the rate when a step would raise the loss, then let it grow back. A high μ is then safe.",
        only_if=("solver", "gradient"),
    )
    descent_tolerance: float = number(
        0.00001,
        "stopping threshold",
        "Descent stops once a step adds less than this share to what training has gained. It rests on a "
        "plateau after each factor that it finds, so too high a threshold stops it there.",
        0.000001,
        0.01,
        log=True,
        only_if=("solver", "gradient"),
    )

    @property
    def tolerance(self) -> float:
        return self.descent_tolerance if self.solver == "gradient" else super().tolerance


def error_formula(params: NonNegativeParams, target: str, fitted: str) -> str:
    """LaTeX. A tilde marks a product whose rows and columns are scaled by their degrees."""
    fitted = rf"\widetilde{{{fitted}}}" if params.degree_correction else fitted
    return rf"\mathrm{{KL}}({target}\,\|\,{fitted})" if params.poisson else rf"\|{target}-{fitted}\|^2"


def prior_formula(params: NonNegativeParams, *names: str) -> str:
    if params.gamma_prior:
        return rf"\lambda\sum_{{x\in {','.join(names)}}}\left(\tfrac{{x}}{{m}}-1-\log\tfrac{{x}}{{m}}\right)"
    return r"\lambda(" + "+".join(rf"\|{name}\|^2" for name in names) + ")"


def minimise(
    params: NonNegativeParams,
    errors: Mapping[str, SplitTerm],
    start: Blocks,
    prior_weights: Mapping[str, float],
) -> Iterator[Iterate]:
    """Iterates of the chosen solver on `errors` plus the chosen prior, whose centre is the start's mean."""
    weights = {name: params.ridge * weight for name, weight in prior_weights.items()}
    centres = {name: float(block.mean()) for name, block in start.items()}
    # These papers write λ‖X‖², without the ½ that `Ridge` has.
    ridge = Ridge({name: np.array(2 * weight) for name, weight in weights.items()}, steep=params.poisson)
    prior = GammaPrior(weights, centres) if params.gamma_prior else ridge
    objective = {**errors, "regularisation": prior}
    if params.solver == "multiplicative":
        yield from multiplicative_updates(objective, start, params.poisson)
    else:
        rate = params.learning_rate / sum(term.curvature(start) for term in objective.values())
        # The estimate holds for plain squared error only, so any other loss has its steps checked.
        guarded = params.adaptive_rate or params.poisson or params.gamma_prior or params.degree_correction
        regrowth = _REGROWTH if params.adaptive_rate else 1
        yield from plain_descent(objective, start, rate, guarded=guarded, regrowth=regrowth, floor=FLOOR)
