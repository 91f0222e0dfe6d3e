"""IMF: ratings, similarities, networks, communities, cores, filled rows, U* and V*, ALS."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import plotly.graph_objects as go

from socialrec_core.data.dataset import Dataset, Side
from socialrec_core.evaluation.protocols import rating_error
from socialrec_core.graphs.networks import EVIDENCE, Network
from socialrec_core.graphs.similarity import pair_similarity
from socialrec_core.models.imf.start import IMFParams, SideStart, community_start
from socialrec_core.models.parts.rating import rating_formula, usual_start
from socialrec_core.models.training import train
from socialrec_core.papers.slide import (
    Labels,
    Lesson,
    Slide,
    all_scores,
    item_axis,
    lines,
    numbered,
    ring,
    table,
    user_axis,
    with_gaps,
)

_DRAWN_ITERATIONS = 12


def _axis(data: Dataset, side: Side) -> Labels:
    return user_axis(data) if side == "users" else item_axis(data)


def _similarities(data: Dataset, side: Side) -> np.ndarray:
    count, (overlap, shrinkage) = len(data.ids(side)), EVIDENCE[data.kind]
    rows, columns = np.indices((count, count)).reshape(2, -1)
    values = pair_similarity(data, side, rows, columns, min_overlap=overlap, shrinkage=shrinkage)
    return np.where(rows == columns, np.nan, values).reshape(count, count)


def _rings(networks: list[Network], coloured: bool = False, starred: bool = False) -> list[go.Figure]:
    return [
        ring(
            ("Users" if net.side == "users" else "Places") + f", Q = {net.modularity:.2f}" * coloured,
            net.adjacency,
            net.ids.labels.tolist(),
            np.argsort(net.community, kind="stable"),
            net.community if coloured else None,
            net.core if starred else None,
        )
        for net in networks
    ]


def _networks(data: Dataset, params: IMFParams, networks: list[Network]) -> Iterator[Slide]:
    ratings, names, users = with_gaps(data.matrix), data.users.labels, networks[0]
    yield Slide(
        "Ratings",
        f"{len(data.users)} users gave {data.matrix.nnz} ratings from 1 to 5, and some trust others. The"
        f" task is to fill the {np.isnan(ratings).sum()} blank cells.",
        lambda: [
            table("Ratings R", ratings, user_axis(data), item_axis(data), 0),
            ring("Who trusts whom", data.links, names.tolist(), np.arange(len(names)), directed=True),
        ],
    )
    shared, shrinkage = ~np.isnan(ratings[0] + ratings[1]), EVIDENCE[data.kind][1]
    pearson, count = np.corrcoef(ratings[:2, shared])[0, 1], shared.sum()
    yield Slide(
        "Similarities",
        f"Compare every two users on the places both rated, and every two places likewise. {names[0]} and"
        f" {names[1]} share {count} places, with a correlation of {pearson:.2f}. That is little"
        f" evidence, so we shrink it by {count}/({count} + {shrinkage}) to"
        f" **{_similarities(data, 'users')[0, 1]:.2f}**.",
        lambda: [
            table(
                f"Similarity of {title}",
                _similarities(data, net.side),
                _axis(data, net.side),
                _axis(data, net.side),
            )
            for title, net in zip(("users", "places"), networks, strict=True)
        ],
        rf"\mathrm{{sim}}(u,v)=\frac{{n}}{{n+{shrinkage}}}\;\mathrm{{Pearson}}(r_u,r_v)",
    )
    yield Slide(
        "Networks",
        f"Join two users if one trusts the other or their similarity reaches {params.threshold:g}. That"
        f" gives {users.adjacency.nnz // 2} edges. For places, shared tags stand in for trust. Thicker is"
        " more alike.",
        lambda: _rings(networks),
    )
    yield Slide(
        "Communities",
        "Split each network so that far more weight lies inside the parts than chance would put there. That"
        f" excess is the modularity Q. The users fall into **{len(users.sizes)} communities**.",
        lambda: _rings(networks, coloured=True),
        r"Q=\frac1{2m}\sum_{i,j\ \text{in one community}}\Bigl(A_{ij}-\frac{k_ik_j}{2m}\Bigr)",
    )
    cores = [", ".join(net.ids.labels[net.core]) for net in networks]
    yield Slide(
        "Cores",
        "A community's core is the member with the most edges inside it; a tie goes to the heavier edges. The"
        f" core users are **{cores[0]}**, and the core places **{cores[1]}**.",
        lambda: _rings(networks, coloured=True, starred=True),
    )


def _filled_table(data: Dataset, found: SideStart) -> go.Figure:
    side, cores = found.network.side, found.network.core
    own, other = _axis(data, side), _axis(data, "items" if side == "users" else "users")
    ratings = with_gaps(data.matrix) if side == "users" else with_gaps(data.matrix).T
    filled, rows = (
        with_gaps(found.filled),
        (f"Core {own[0].lower()}", found.network.ids.labels[cores].tolist()),
    )
    return table(
        f"Core {own[0].lower()}s' rows", filled, rows, other, 1, np.isnan(ratings[cores]) & ~np.isnan(filled)
    )


def _start(data: Dataset, params: IMFParams, found: dict[Side, SideStart]) -> Iterator[Slide]:
    what = "what is left of each rating after the mean and biases" if params.biases else "the ratings"
    yield Slide(
        "Filled rows",
        f"Keep only the cores' rows, which hold {what}. Fill each gap with the similarity-weighted mean of"
        " the core's neighbours in its community. Filled cells are in brackets.",
        lambda: [_filled_table(data, each) for each in found.values()],
        r"\hat r_{ci}=\sum_{v}\mathrm{sim}(c,v)\,r_{vi}\Big/\sum_{v}\mathrm{sim}(c,v)",
    )
    factors = numbered("Factor", params.factors)

    def vectors() -> list[go.Figure]:
        return [
            table(
                title,
                each.vectors,
                _axis(data, side),
                factors,
                marked=np.repeat(each.network.core[:, None], params.factors, 1),
            )
            for title, (side, each) in zip(
                ("U*, from the cores' H", "V*, from the cores' B"), found.items(), strict=True
            )
        ]

    spread = (
        "Everyone else mixes their cores' vector P with the mean of their neighbours' P, so those with a"
        " friend in another community move when ω does."
        if params.mix_neighbours
        else "As printed, everyone else gets their core's vector made longer, so ω changes only lengths."
    )
    space = "" if params.shared_space else " H and B are found apart, so their factors mean unrelated things."
    second = (
        r"\operatorname{mean}_{l}P_l"
        if params.mix_neighbours
        else r"P_u\operatorname{mean}_l(1+\mathrm{sim}(u,l))"
    )
    yield Slide(
        "U*, V*",
        f"Factorising the filled rows gives each core a vector, in brackets. {spread}{space}",
        vectors,
        rf"U^*_u={params.omega:g}\,P_u+{1 - params.omega:g}\,{second}",
    )


def _als(data: Dataset, params: IMFParams) -> Slide:
    runs = {
        label: list(train("imf", data, **vars(replace(params, start=start))))
        for label, start in (("From U*, V*", "communities"), ("From a random start", "random"))
    }
    errors = {
        label: [rating_error(step.model, data.matrix)["rmse"] for step in steps]
        for label, steps in runs.items()
    }
    (own, random), last = errors.values(), runs["From U*, V*"][-1]
    return Slide(
        "ALS",
        "Hold V and solve for every user exactly, then hold U and solve for every place, and repeat. The"
        f" training RMSE starts at **{own[0]:.2f}**, against {random[0]:.2f} from a random start, and ends"
        f" at {own[-1]:.2f}, against {random[-1]:.2f}. The predictions for the blank cells are in brackets.",
        lambda: [
            lines(
                "Training error",
                "RMSE (lower is better)",
                {label: each[: _DRAWN_ITERATIONS + 1] for label, each in errors.items()},
            ),
            table(
                "Predicted ratings",
                all_scores(last),
                user_axis(data),
                item_axis(data),
                1,
                np.isnan(with_gaps(data.matrix)),
            ),
        ],
        rating_formula(params),
    )


def slides(data: Dataset, params: IMFParams) -> Iterator[Slide]:
    found = community_start(data, params, usual_start(data, params, np.random.default_rng(0)))
    yield from _networks(data, params, [each.network for each in found.values()])
    yield from _start(data, params, found)
    yield _als(data, params)


LESSON = Lesson("imf", slides, {"factors": 3}, "omega", ("Cores", 0))
