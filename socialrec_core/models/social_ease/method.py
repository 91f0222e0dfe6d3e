"""Social EASE: item-to-item weights, friends, tags and distance, mixed as validation data says."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.compute.top import Top
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, normalise_rows, pattern, row_sizes, transpose
from socialrec_core.data.splits import Holdout, Split, split
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, integer, number, switch
from socialrec_core.models.parts.friend_paths import self_and_friends
from socialrec_core.models.scoring import Model
from socialrec_core.models.social_ease import signals
from socialrec_core.models.social_ease.shortlist import Evidence, Ranker, Signal, fit_ranker
from socialrec_core.models.social_ease.signals import Signals
from socialrec_core.solvers.confidence import improve_rows

_TRAIN_SHARE = 0.85
_VALIDATION_USERS = 4000
_FACTOR_STEPS, _SWEEPS_A_STEP, _FACTOR_RIDGE = 3, 3, 60.0


@dataclass(frozen=True)
class SocialEaseParams(Params):
    ridge: float = number(
        100,
        "regularisation",
        "How strongly the item-to-item weights are held back.",
        1,
        10_000,
        symbol="λ",
        log=True,
        main=True,
    )
    use_friends: bool = switch(
        True, "use friends", "Weigh what friends, and their friends, chose.", main=True, needs="links"
    )
    use_tags: bool = switch(
        True, "use tags", "Weigh how well an item's tags match the user's.", main=True, needs="tags"
    )
    use_distance: bool = switch(
        True, "use distance", "Weigh how near a place is to those the user visits.", main=True, needs="places"
    )
    factors: int = integer(
        96,
        "factors",
        "The length of the taste vectors, which catch what neighbours miss. At 0 there are none.",
        0,
        128,
        symbol="k",
        main=True,
    )
    neighbours: int = integer(
        100, "item neighbours", "How many similar items each item is predicted from.", 5, 300, log=True
    )
    shortlist: int = integer(
        100,
        "shortlist",
        "How many candidates the mix orders for each user. All others rank below them.",
        20,
        500,
        log=True,
    )
    mix_ridge: float = number(
        20,
        "regularisation of the mix",
        "More keeps the mix nearer to its usual weights, whatever validation data says.",
        0.1,
        100_000,
        log=True,
    )


class SocialEaseModel(Model):
    def __init__(self, data: Dataset, items: Ranker, friends: Ranker | None) -> None:
        super().__init__(data)
        self.items, self.friends = items, friends

    def parts(self, users: np.ndarray, items: np.ndarray) -> dict[str, np.ndarray]:
        return self.items.pairs(users, items)

    def item_rows(self, users: np.ndarray) -> np.ndarray:
        return np.asarray(sum(self.items.rows(users).values()))

    def top_items(self, users: np.ndarray, n: int) -> Top:
        return self.items.top(users, n) if n <= self.items.evidence.length else super().top_items(users, n)

    def friend_parts(self, users: np.ndarray) -> dict[str, np.ndarray]:
        return self.friends.rows(users) if self.friends else super().friend_parts(users)

    def top_friends(self, users: np.ndarray, n: int) -> Top:
        if self.friends and n <= self.friends.evidence.length:
            return self.friends.top(users, n)
        return super().top_friends(users, n)


def _sources(data: Dataset, params: SocialEaseParams) -> list[Callable[[Dataset], Signals]]:
    used: dict[Callable[[Dataset], Signals], bool] = {
        signals.from_popularity: True,
        partial(signals.from_items, neighbours=params.neighbours, ridge=params.ridge): True,
        signals.from_users: True,
        signals.from_friends: params.use_friends and data.has("links"),
        signals.from_tags: params.use_tags and data.has("tags"),
        signals.from_distance: params.use_distance and data.has("places"),
    }
    return [source for source, wanted in used.items() if wanted]


def _gathered(
    data: Dataset, sources: list[Callable[[Dataset], Signals]], params: SocialEaseParams, seed: int
) -> Iterator[Signals]:
    """Ever more signals: each source in turn, then ever better factors."""
    items: list[Signal] = []
    friends: list[Signal] = []
    for source in sources:
        more = source(data)
        items, friends = items + more[0], friends + more[1]
        yield items, friends
    confidence = signals.joint_confidence(data, params.use_friends, params.use_tags)
    by_column, rng = transpose(confidence), np.random.default_rng(seed)
    rows, columns = (
        0.01 * rng.standard_normal((size, params.factors), np.float32) for size in confidence.shape
    )
    while True:
        with serial_blas():
            for _ in range(_SWEEPS_A_STEP):
                columns = improve_rows(by_column, columns, rows, _FACTOR_RIDGE)
                rows = improve_rows(confidence, rows, columns, _FACTOR_RIDGE)
        more = signals.from_factors(data, rows, columns)
        yield items + more[0], friends + more[1]


def _evidence(data: Dataset, gathered: Signals, params: SocialEaseParams) -> dict[str, Evidence]:
    audience, degrees = column_sizes(data.matrix), row_sizes(data.friends)
    active, social = np.log1p(row_sizes(data.matrix)), np.log1p(degrees)
    mainstream = normalise_rows(pattern(data.matrix)) @ np.log1p(audience)
    traits = np.column_stack([active, social * params.use_friends, mainstream])
    return {
        "items": Evidence(gathered[0], data.matrix, audience, traits, params.shortlist),
        "friends": Evidence(
            gathered[1], self_and_friends(data), degrees, np.column_stack([social, active]), params.shortlist
        ),
    }


def _validation(data: Dataset, seed: int) -> Split:
    if data.matrix.nnz * (1 - _TRAIN_SHARE) < 1:
        return Split(data, csr_array(data.matrix.shape), csr_array(data.friends.shape))
    return split(data, Holdout(_TRAIN_SHARE, seed=seed, hide_links=True))


def steps(data: Dataset, params: SocialEaseParams, rng: np.random.Generator) -> Iterator[Step]:
    """Each step fits the mix on signals blind to the validation part, and applies it to signals from all."""
    seed, order = int(rng.integers(2**31)), rng.permutation(len(data.users))
    parts, sources = _validation(data, seed), _sources(data, params)
    held = {"items": parts.held} | ({"friends": parts.held_friends} if data.has("links") else {})
    judges = {name: order[row_sizes(cells)[order] > 0][:_VALIDATION_USERS] for name, cells in held.items()}
    blind, whole = (_gathered(each, sources, params, seed) for each in (parts.train, data))
    count = len(sources) + _FACTOR_STEPS * bool(params.factors)
    by_paths: dict[str, np.ndarray] = {}

    def step(iteration: int) -> Step:
        practice, final = _evidence(parts.train, next(blind), params), _evidence(data, next(whole), params)
        rankers, terms = {}, {}
        for name, cells in held.items():
            evidence = practice.pop(name)
            # Factors add no paths, so those nominees stand once every source is in.
            if iteration < len(sources):
                by_paths[name] = evidence.by_paths(judges[name])
            ranker, terms[f"validation {name}"] = fit_ranker(
                evidence, cells, judges[name], by_paths[name], params.mix_ridge
            )
            rankers[name] = replace(ranker, evidence=final[name])
        model = SocialEaseModel(data, rankers["items"], rankers.get("friends"))
        return Step(iteration, terms, model, converged=iteration == count - 1)

    yield from map(step, range(count))


METHOD = Method(
    name="social-ease",
    title="Social EASE",
    task="top-n",
    summary="Starts from popularity, then adds one source a step: items chosen together, similar users, "
    "friends, tags, distance and taste factors. Part of its training data decides how much each counts.",
    objective=r"\min_{B,\ B_{jj}=0}\|X-XB\|^2+\lambda\|B\|^2,\qquad"
    r"\min_w\ -\!\!\sum_{(u,i)\in\mathrm{validation}}\!\!\log\mathrm{softmax}_i\sum_s w_s(u)\,f_s(u,i)",
    source="This project, after Steck's EASE, 2019",
    provenance="ours",
    params=SocialEaseParams,
    steps=steps,
    suggests_friends=True,
)
