"""Social EASE: item-to-item weights, friends, tags and distance, mixed as validation data says."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.compute.blas import serial_blas
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import (
    column_sizes,
    contains,
    entry_rows,
    row_sizes,
    select_entries,
    transpose,
)
from socialrec_core.data.splits import Holdout, Split, split
from socialrec_core.models.known import known_of
from socialrec_core.models.method import Method, Step
from socialrec_core.models.params import Params, integer, number, switch
from socialrec_core.models.parts.friend_paths import self_and_friends
from socialrec_core.models.parts.likes import hated_items, require_likes
from socialrec_core.models.social_ease import sources
from socialrec_core.models.social_ease.model import SocialEaseModel
from socialrec_core.models.social_ease.profiles import FACTOR_RIDGE, Profiler, traits
from socialrec_core.models.social_ease.ranker import Evidence, fit_ranker
from socialrec_core.models.social_ease.sources import Source
from socialrec_core.solvers.confidence import improve_rows

# The mix is fitted on signals that see only this share of the validation users' items, and of friendships.
_TRAIN_SHARE = 0.85
# The last step fits each mix to this many users. The steps before it only draw the curve, so a few do.
_VALIDATION_USERS = {"items": 4000, "friends": 1000}
_WATCHED_USERS = 150
_FACTOR_STEPS, _SWEEPS_A_STEP = 2, 3
# The factors of all the data start from those of the share, and so need only this many sweeps more.
_CATCH_UP_SWEEPS = 2
_START_RANGE = 0.035

Factors = tuple[np.ndarray, np.ndarray]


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
        64,
        "factors",
        "The length of the taste vectors, which catch what neighbours miss. At 0 there are none.",
        0,
        128,
        symbol="k",
        main=True,
    )
    neighbours: int = integer(
        70, "item neighbours", "How many similar items each item is predicted from.", 5, 300, log=True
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


def _builders(data: Dataset, params: SocialEaseParams) -> list[Callable[[Dataset, Dataset], Source]]:
    used: dict[Callable[[Dataset, Dataset], Source], bool] = {
        sources.from_popularity: True,
        partial(sources.from_items, neighbours=params.neighbours, ridge=params.ridge): True,
        sources.from_users: True,
        sources.from_friends: params.use_friends and data.has("links"),
        sources.from_tags: params.use_tags and data.has("tags"),
        sources.from_distance: params.use_distance and data.has("places"),
    }
    return [build for build, wanted in used.items() if wanted]


@serial_blas()
def _improved(confidence: csr_array, factors: Factors, sweeps: int) -> Factors:
    (rows, columns), by_column = factors, transpose(confidence)
    for _ in range(sweeps):
        columns = improve_rows(by_column, columns, rows, FACTOR_RIDGE)
        rows = improve_rows(confidence, rows, columns, FACTOR_RIDGE)
    return rows, columns


def _gathered(
    share: Dataset, data: Dataset, params: SocialEaseParams, rng: np.random.Generator
) -> Iterator[tuple[list[Source], list[Source], bool]]:
    """Ever more sources, from `share` and from all of `data`, and whether they are the last.

    Each kind is added in turn, and then the factors improve.
    """
    builders, partial_sources, whole_sources = _builders(data, params), [], []
    for build in builders:
        partial_sources.append(build(share, data))
        whole_sources.append(build(data, data))
        yield partial_sources, whole_sources, build is builders[-1] and not params.factors
    if not params.factors:
        return
    confidence = partial(sources.joint_confidence, friends=params.use_friends, tags=params.use_tags)
    cells = confidence(share)
    rows, columns = (_START_RANGE * (rng.random((n, params.factors), np.float32) - 0.5) for n in cells.shape)
    for step in range(1, _FACTOR_STEPS + 1):
        whole = rows, columns = _improved(cells, (rows, columns), _SWEEPS_A_STEP)
        if step == _FACTOR_STEPS:
            whole = _improved(confidence(data), whole, _CATCH_UP_SWEEPS)
        yield (
            [*partial_sources, sources.from_factors(share, rows, columns)],
            [*whole_sources, sources.from_factors(data, *whole)],
            step == _FACTOR_STEPS,
        )


def _evidence(data: Dataset, gathered: list[Source], params: SocialEaseParams) -> dict[str, Evidence]:
    audience, degrees = column_sizes(data.matrix), row_sizes(data.friends)
    items = [*source.for_items for source in gathered]
    friends = [*source.for_friends for source in gathered]
    known, nobody = known_of(data), np.zeros(len(degrees), bool)
    choosing = traits(data.matrix, degrees * params.use_friends, audience)
    befriending = np.column_stack([np.log1p(degrees), choosing[:, 0]])
    return {
        "items": Evidence.of(
            items, known.seen, column_sizes(data.liked), hated_items(data), choosing, params.shortlist
        ),
        "friends": Evidence.of(
            friends, self_and_friends(known), degrees, nobody, befriending, params.shortlist
        ),
    }


def _validation(data: Dataset, order: np.ndarray, seed: int) -> Split:
    """Only the first users in `order` give up items. Their tags on those items go too."""
    if data.matrix.nnz * (1 - _TRAIN_SHARE) < 1:
        return Split(data, csr_array(data.matrix.shape), csr_array(data.friends.shape))
    parts, owners = split(data, Holdout(_TRAIN_SHARE, seed=seed, hide_links=True)), entry_rows(data.matrix)
    users = order[row_sizes(data.only_liked(parts.held))[order] > 0][: _VALIDATION_USERS["items"]]
    held = np.isin(owners, users) & contains(parts.held, owners, data.matrix.indices)
    share = replace(data.keeping(~held), links=parts.train.links)
    return Split(share, select_entries(data.matrix, held), parts.held_friends)


def steps(data: Dataset, params: SocialEaseParams, rng: np.random.Generator) -> Iterator[Step]:
    """Each step fits the mix on signals blind to the validation part, and applies it to signals from all."""
    require_likes(data)
    order = rng.permutation(len(data.users))
    parts = _validation(data, order, int(rng.integers(2**31)))
    held = {"items": data.only_liked(parts.held)} | (
        {"friends": parts.held_friends} if data.has("links") else {}
    )
    profiler = Profiler(
        known_of(data), sources.history(data)["choices"], params.use_friends and data.has("links")
    )
    for iteration, (blind, whole, last) in enumerate(_gathered(parts.train, data, params, rng)):
        practice, final = _evidence(parts.train, blind, params), _evidence(data, whole, params)
        rankers, terms = {}, {}
        for name, cells in held.items():
            users = order[row_sizes(cells)[order] > 0][: _VALIDATION_USERS[name] if last else _WATCHED_USERS]
            ranker, terms[f"validation {name}"] = fit_ranker(
                practice[name], cells, users, _WATCHED_USERS, params.mix_ridge
            )
            rankers[name] = replace(ranker, evidence=final[name])
        profiler = replace(profiler, **whole[-1].for_newcomers)
        model = SocialEaseModel(data, rankers["items"], rankers.get("friends"), profiler)
        yield Step(iteration, terms, model, converged=last)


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
