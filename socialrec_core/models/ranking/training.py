"""What the models that learn an order from ratings share."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import with_values
from socialrec_core.models.known import Newcomer
from socialrec_core.models.method import Step
from socialrec_core.models.params import changed, number, switch
from socialrec_core.models.parts.factorisation import (
    FactorParams,
    descend,
    factor_steps,
    positive_start_switch,
    ridge_of,
    start_without_biases,
)
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.fold_in import LossFoldIn, PersonalLoss
from socialrec_core.models.pmf import RIVAL_OF_STLISTRANK
from socialrec_core.models.storable import storable
from socialrec_core.solvers.biases import biases_of
from socialrec_core.solvers.losses import Fit, Logistic, Loss, gains, listwise
from socialrec_core.solvers.objective import Objective, Term

RIDGE_FORMULA = r" + \tfrac\lambda2(\|U\|^2+\|V\|^2)"


@dataclass(frozen=True)
class RankingParams(FactorParams):
    factors: int = changed(FactorParams, "factors", default=7, paper=5)
    ridge: float = changed(FactorParams, "ridge", paper=0.3, symbol="λ")
    biases: bool = changed(
        FactorParams,
        "biases",
        title="item bias",
        help="Give each item an offset of its own, so that the factors only have to explain taste.",
    )
    learning_rate: float = changed(FactorParams, "learning_rate", default=0.1, symbol="η")
    iterations: int = changed(FactorParams, "iterations", paper=300)
    positive_start: bool = positive_start_switch()


@dataclass(frozen=True)
class ListParams(RankingParams):
    PUBLISHED = RIVAL_OF_STLISTRANK

    sharpness: float = number(
        0.1,
        "sharpness",
        "How much the target list favours its top. It multiplies the ratings.",
        0.02,
        3,
        paper=1,
        symbol="τ",
        log=True,
        carried_by="unsquashed",
    )
    by_length: bool = switch(
        True,
        "weigh lists by length",
        "Let a long list count for more than a short one, as it has more to say.",
        paper=False,
    )
    learn_gains: bool = switch(
        True,
        "learn gains",
        "Aim at 2^rating − 1, the gain that NDCG rewards, so that gaps at the top count most.",
        paper=False,
        needs="ratings",
    )
    anchored: bool = switch(
        True,
        "anchor short lists",
        "Add a few imaginary average items to each list, so that even a single rating says something.",
        paper=False,
    )
    unsquashed: bool = switch(
        True,
        "no logistic squashing",
        "Leave scores as they are. The logistic g flattens at both ends, where it learns slowly.",
        paper=False,
    )
    whole_scale: bool = switch(
        True,
        "squash onto the rating scale",
        "Let g run from 0 to the top rating, as the paper says. Held between 0 and 1, it lets no item be "
        "over e times as likely as another.",
        only_if=("unsquashed", False),
    )


def score_formula(params: RankingParams, item: str = "i") -> str:
    return rf"U_u\cdot V_{item}" + rf" + b_{item}" * params.biases


def list_formula(params: ListParams, penalties: str = "") -> str:
    """t is the target made from the ratings, and τ the sharpness."""
    score = score_formula(params) if params.unsquashed else f"g({score_formula(params)})"
    weight = "n_u" * params.by_length
    if params.sharpness != 1:
        score, weight = rf"\tau({score})", rf"\tfrac{{{weight or 1}}}{{\tau^2}}"
    target = "t" if params.learn_gains or params.scaled_ridge or params.sharpness != 1 else "r"
    softmax = r"\operatorname{softmax}"
    loss = rf"-\sum_u {weight}\sum_i {softmax}({target}_u)_i\log{softmax}({score})_i"
    return loss + RIDGE_FORMULA + penalties


def rank(
    data: Dataset, params: RankingParams, rng: np.random.Generator, terms: Objective, loss: PersonalLoss
) -> Iterator[Step]:
    """Minimise `terms` from a small random start. `loss` is their ranking loss, for newcomers."""
    start = start_without_biases(data, params.factors, rng, params.positive_start and not params.biases)
    iterates = descend(params, terms, start)
    fold_in = LossFoldIn.of(data, terms, loss, biased=False)
    return factor_steps(
        iterates, params, lambda point: FactorModel(data, point["users"], point["items"], fold_in=fold_in)
    )


def order_terms(data: Dataset, params: RankingParams, loss: Loss) -> dict[str, Term]:
    # A user's bias moves all their scores alike, so an order has no use for it.
    fit = Fit(data.matrix, loss, user_bias=False, item_bias=params.biases)
    return {"ranking loss": fit, "ridge": ridge_of(data, params)}


@cached
def _as_gains(data: Dataset) -> Dataset:
    return replace(data, matrix=with_values(data.matrix, gains(data.matrix.data, data.scale)))


def list_targets(data: Dataset, params: ListParams) -> tuple[Dataset, float]:
    """The data whose grades the lists aim at, and how much of a grade one unit of score is."""
    data = _as_gains(data) if params.learn_gains and data.has("ratings") else data
    return data, biases_of(data).unit if params.scaled_ridge else 1


@storable
@dataclass(frozen=True)
class ListLoss:
    """The list-wise loss on targets ``(grade − mean) / unit``.

    The sharpness multiplies scores and targets alike, and is divided out again. Near the optimum the
    loss is then squared error, for which the ridge's level was found.
    """

    mean: float
    unit: float
    sharpness: float
    anchor: float
    by_length: bool
    link: Logistic | None
    """What squashes the scores, if anything does."""
    gain_scale: tuple[float, float] | None
    """The rating scale, if the grades are gains."""

    @classmethod
    def of(cls, data: Dataset, params: ListParams) -> ListLoss:
        targets, unit = list_targets(data, params)
        biases, scale = biases_of(targets), None if targets is data else data.scale
        anchor = biases.user_ridge if params.anchored else 0
        top = max(data.scale[1] / unit, 1) if params.whole_scale and data.has("ratings") else 1
        link = None if params.unsquashed else Logistic(span=top)
        return cls(biases.mean, unit, params.sharpness, anchor, params.by_length, link, scale)

    def on(self, grades: csr_array) -> Loss:
        """The loss of scores for these cells of `Dataset.grades`."""
        values = gains(grades.data, self.gain_scale) if self.gain_scale else grades.data
        targets, sharpness = (values - self.mean) / self.unit, self.sharpness
        loss = listwise(with_values(grades, sharpness * targets), self.by_length, self.anchor)

        def sharpened(scores: np.ndarray) -> tuple[float, np.ndarray]:
            value, slope = loss(sharpness * scores)
            return value / sharpness**2, slope / sharpness

        return self.link.before(sharpened) if self.link else sharpened

    def for_person(self, person: Newcomer) -> tuple[np.ndarray, Loss]:
        return person.grades.indices, self.on(person.grades)


def list_terms(data: Dataset, params: ListParams) -> dict[str, Term]:
    """The list-wise loss and the ridge."""
    return order_terms(list_targets(data, params)[0], params, ListLoss.of(data, params).on(data.grades))
