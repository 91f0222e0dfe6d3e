"""bayes-social: Gibbs-sampled factorisation whose priors learn from who rated what, trust and tags."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import pattern, row_sizes, transpose, unit_rows, with_values
from socialrec_core.graphs.similarity import tag_weights
from socialrec_core.models.bayes_social.posterior import PosteriorModel, Window, add_window
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, changed, switch
from socialrec_core.models.parts.factorisation import FactorParams
from socialrec_core.models.parts.votes import friends_ballot, friends_vote
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.gibbs import Chain
from socialrec_core.solvers.objective import Blocks

SWEEPS_PER_ITERATION = 8
# An iteration's weight in the average grows until this one, which fades out the start without a jump.
_BURN_IN = 6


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


def _activity(ratings: np.ndarray, others: list[csr_array]) -> csr_array:
    """A constant, and the standardised logs of how many ratings, and how many links or tags, a row has."""
    logs = np.log1p(np.column_stack([ratings, *map(row_sizes, others)]))
    active = logs[ratings > 0]
    standard = (logs - active.mean(axis=0)) / np.maximum(active.std(axis=0), 0.5)
    return csr_array(np.column_stack([np.ones(len(logs)), standard]))


def _features(data: Dataset, params: BayesParams) -> dict[str, list[csr_array]]:
    seen = {"users": pattern(data.matrix), "items": transpose(pattern(data.matrix))}
    known: dict[str, list[csr_array]] = {"users": [], "items": []}
    if params.trust and data.has("links"):
        known["users"] = [data.links, transpose(data.links)] if data.directed else [data.links]
    if params.tags and data.has("tags"):
        known["items"] = [tag_weights(data)]
    return {
        side: [
            _activity(row_sizes(seen[side]), known[side]),
            *map(unit_rows, [seen[side]] * params.who_rated_what + known[side]),
        ]
        for side in seen
    }


def _sample(chain: Chain, sweeps: int) -> tuple[Blocks, np.ndarray, np.ndarray]:
    """Means over the next `sweeps`, or the current state for none: factors, residuals, users' noise."""
    sums: list[np.ndarray] = []
    for _ in range(max(sweeps, 1)):
        if sweeps:
            chain.sweep()
        state = [*chain.rows.values(), *(prior.unobserved_means() for prior in chain.priors.values())]
        precision = chain.noise_precision
        state += [chain.residuals, chain.noise / precision["users"] * (1 / precision["items"]).mean()]
        sums = [total + each for total, each in zip(sums, state, strict=True)] if sums else state
    users, items, cold_users, cold_items, residuals, noise = (total / max(sweeps, 1) for total in sums)
    means = {
        "users": chain.whole("users", users, cold_users),
        "items": chain.whole("items", items, cold_items),
    }
    return means, residuals, np.append(chain.whole("users", noise, noise.mean()), noise.mean())


def steps(data: Dataset, params: BayesParams, rng: np.random.Generator) -> Iterator[Step]:
    chain = Chain(
        data.grades, biases_of(data), _features(data, params), params.factors, params.personal_noise, rng
    )
    windows: tuple[Window, ...] = ()
    residuals, noise = np.zeros(data.matrix.nnz), np.zeros(len(data.users) + 1)
    for iteration in range(params.iterations + 1):
        means, new_residuals, new_noise = _sample(chain, SWEEPS_PER_ITERATION if iteration else 0)
        window = Window(min(iteration + 0.01, _BURN_IN) ** 2, means)
        windows = add_window(windows, window)
        share = window.weight / sum(each.weight for each in windows)
        residuals, noise = (
            residuals + share * (new_residuals - residuals),
            noise + share * (new_noise - noise),
        )
        variances = {"users": noise + chain.doubt("users"), "items": chain.doubt("items")}
        ballot = friends_ballot(data, with_values(data.matrix, residuals)) if params.friends_vote else None
        model = PosteriorModel(data, windows, ballot, chain.bands, variances)
        terms = {"surprise at the ratings": -float(np.log(chain.chances).sum())}
        yield Step(iteration, terms, model, converged=iteration == params.iterations)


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
