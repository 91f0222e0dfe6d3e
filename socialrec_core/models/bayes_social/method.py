"""bayes-social: Gibbs-sampled factorisation whose priors learn from who rated what, trust and tags."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import transpose, with_values
from socialrec_core.graphs.similarity import tag_weights
from socialrec_core.models.bayes_social.features import Features
from socialrec_core.models.bayes_social.posterior import Noise, PosteriorModel
from socialrec_core.models.bayes_social.windows import Window, add_window
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, changed, switch
from socialrec_core.models.parts.factorisation import FactorParams
from socialrec_core.models.parts.votes import friends_ballot, friends_vote
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.gibbs import NOISE_PRIOR, Chain
from socialrec_core.solvers.objective import Blocks

SWEEPS_PER_ITERATION = 8
# An iteration's weight in the average grows until this one, which fades out the start without a jump.
_BURN_IN = 6
# The start counts as this share of an iteration, so that iteration 0 has an average too.
_START_WEIGHT = 0.01


@dataclass(frozen=True)
class BayesParams(Params):
    factors: int = changed(FactorParams, "factors")
    iterations: int = changed(
        FactorParams,
        "iterations",
        default=40,
        title="iterations",
        help="Each adds eight samples to the average. More never overfits; it only takes longer.",
        main=True,
    )
    who_rated_what: bool = switch(
        True, "learn from who rated what", "What a user chose to rate hints at their taste.", main=True
    )
    trust: bool = switch(
        True, "learn from trust", "Whom a user trusts hints at their taste.", main=True, needs="links"
    )
    tags: bool = switch(
        True, "learn from tags", "An item's tags hint at its factors.", main=True, needs="tags"
    )
    personal_noise: bool = switch(
        True,
        "personal noise",
        "Give each user and item a noise level, so that erratic ones count less.",
        main=True,
    )
    friends_vote: bool = friends_vote()


def _sides(data: Dataset, params: BayesParams) -> dict[str, tuple[csr_array, list[csr_array]]]:
    """Each side's ratings, and its links or tags."""
    links = [data.links, transpose(data.links)] if data.directed else [data.links]
    tags = [tag_weights(data)] if params.tags and data.has("tags") else []
    return {
        "users": (data.matrix, links if params.trust and data.has("links") else []),
        "items": (transpose(data.matrix), tags),
    }


def _state(chain: Chain) -> Blocks:
    precision, prior = chain.noise_precision, chain.priors["users"]
    return {
        **chain.rows,
        **{f"unobserved {side}": each.unobserved_means() for side, each in chain.priors.items()},
        "variances": 1 / prior.precision,
        "residuals": chain.residuals,
        "user noise": chain.noise / precision["users"] * (1 / precision["items"]).mean(),
        "item noise": chain.noise / precision["items"] / precision["users"].mean(),
    }


def _sample(chain: Chain, sweeps: int) -> tuple[Blocks, Blocks]:
    """Means over the next `sweeps`, or the current state for none: a window's, and those of the noise."""
    sums: Blocks = {}
    for _ in range(max(sweeps, 1)):
        if sweeps:
            chain.sweep()
        sums = {name: sums.get(name, 0) + each for name, each in _state(chain).items()}
    means = {name: total / max(sweeps, 1) for name, total in sums.items()}
    window = {side: chain.whole(side, means[side], means[f"unobserved {side}"]) for side in chain.rows}
    users, items = means["user noise"], means["item noise"]
    return window | {"weights": chain.priors["users"].weights(), "variances": means["variances"]}, {
        "residuals": means["residuals"],
        "users": np.append(chain.whole("users", users, users.mean()), users.mean()),
        "items": chain.whole("items", items, items.mean()),
    }


def steps(data: Dataset, params: BayesParams, rng: np.random.Generator) -> Iterator[Step]:
    sides = _sides(data, params)
    features = {side: Features.of(*each, params.who_rated_what) for side, each in sides.items()}
    groups = {side: features[side].groups(*each) for side, each in sides.items()}
    chain = Chain(data.grades, biases_of(data), groups, params.factors, params.personal_noise, rng)
    evidence = NOISE_PRIOR["users"] if params.personal_noise else np.inf
    windows: tuple[Window, ...] = ()
    running: Blocks = {}
    for iteration in range(params.iterations + 1):
        means, latest = _sample(chain, SWEEPS_PER_ITERATION if iteration else 0)
        window = Window(min(iteration + _START_WEIGHT, _BURN_IN) ** 2, means)
        windows = add_window(windows, window)
        share = window.weight / sum(each.weight for each in windows)
        running = {name: (1 - share) * running.get(name, 0) + share * each for name, each in latest.items()}
        totals = {"users": running["users"] + chain.doubt("users"), "items": chain.doubt("items")}
        noise = Noise(totals, float(totals["items"][data.matrix.indices].mean()), running["items"], evidence)
        votes = with_values(data.matrix, running["residuals"])
        ballot = friends_ballot(data, votes) if params.friends_vote else None
        model = PosteriorModel(data, windows, ballot, chain.bands, noise, features["users"])
        # A sampler never settles on one answer, so the iteration limit always ends it.
        yield Step(iteration, {"surprise at the ratings": -float(np.log(chain.chances).sum())}, model)


METHOD = Method(
    name="bayes-social",
    title="Bayes social",
    task="ratings",
    summary="Averages hundreds of plausible factor models, which learn their own ridge from the data. "
    "It needs no tuning, and says how sure it is.",
    objective=r"r_{ui} = \operatorname{band}\big(b_u + b_i + U_u\cdot V_i + \varepsilon_{ui}\big),\quad "
    r"\varepsilon_{ui}\sim N(0,\sigma_u^2\sigma_i^2),\quad U_u\sim N(x_u A,\Lambda_U^{-1}),\quad "
    r"V_i\sim N(z_i B,\Lambda_V^{-1})",
    source="This project, after Salakhutdinov and Mnih 2008 and Simm et al. 2017",
    provenance="ours",
    params=BayesParams,
    steps=steps,
)
