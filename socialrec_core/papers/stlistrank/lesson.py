"""STListRank-MF: ratings, top-one probabilities, trust, tags, training, ranking."""

from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go
from scipy.special import expit

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, normalise_rows, row_sizes, with_values
from socialrec_core.graphs.similarity import tag_neighbours, tag_weights
from socialrec_core.graphs.social import trust_weights
from socialrec_core.models.method import Step, method
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.ranking.stlistrank_mf import STListParams
from socialrec_core.models.ranking.training import list_targets
from socialrec_core.models.training import train
from socialrec_core.papers.slide import (
    HEIGHT,
    Lesson,
    Slide,
    all_scores,
    item_axis,
    loss_terms,
    ring,
    table,
    user_axis,
    with_gaps,
)
from socialrec_core.plots.style import colour, figure
from socialrec_core.solvers.losses import top_one


def _top_one(data: Dataset, values: np.ndarray) -> np.ndarray:
    """Each row's softmax over the places that the user rated."""
    cells = data.matrix
    return with_gaps(
        with_values(cells, top_one(cells, values[entry_rows(cells), cells.indices].astype(float))[0])
    )


def _first_users_chances(data: Dataset, series: dict[str, np.ndarray]) -> go.Figure:
    """Bars over the first user's rated places, the best first."""
    row = data.matrix[[0]]
    order = np.argsort(-row.data, kind="stable")
    items = row.indices[order]
    names = [
        f"{name} ({rating:g})" for name, rating in zip(data.items.labels[items], row.data[order], strict=True)
    ]
    chart = figure(
        "Place (rating)", "Chance of coming first", f"{data.users.labels[0]}'s list", HEIGHT, showlegend=True
    )
    for name, chances in series.items():
        chart.add_bar(x=names, y=chances[0, items], name=name)
    return chart


def _user_vectors(data: Dataset, step: Step) -> go.Figure:
    assert isinstance(step.model, FactorModel)
    x, y = step.model.users[:, :2].T
    chart = figure(
        "Factor 0", "Factor 1", "User vectors, coloured by planted community", HEIGHT, margin={"t": 34}
    )
    marker = {"size": 14, "color": [colour(group) for group in data.planted["users"]]}
    names = data.users.labels
    return chart.add_scatter(
        x=x, y=y, mode="markers+text", text=names, textposition="top center", marker=marker, cliponaxis=False
    )


def _inputs(data: Dataset, params: STListParams, wanted: np.ndarray) -> Iterator[Slide]:
    users, items, names = user_axis(data), item_axis(data), data.users.labels
    yield Slide(
        "Lists",
        "Read each row as a list: what matters is which places a user puts above which, not the numbers.",
        lambda: [table("Ratings R", with_gaps(data.matrix), users, items, 0)],
    )
    yield Slide(
        "Top-one chances",
        "A softmax turns each user's ratings into the chance that a place comes first in their list."
        f" {names[0]}'s favourites get **{np.nanmax(wanted[0]):.2f}** each and the least liked"
        f" {np.nanmin(wanted[0]):.3f}, so a mistake at the top costs the most.",
        lambda: [
            table("Chance of coming first", wanted, users, items),
            _first_users_chances(data, {"From the ratings": wanted}),
        ],
        r"P_u(i)=e^{t_{ui}}\Big/\sum_{j\ \text{rated by}\ u}e^{t_{uj}},\qquad t_{ui}"
        + (r"\propto 2^{r_{ui}}-1" if params.learn_gains else "=r_{ui}"),
    )
    weights = trust_weights(data)
    user = int(row_sizes(weights).argmax())
    trusted = weights[[user]].indices[0]
    yield Slide(
        "Trust",
        f"Trust counts for more if it goes to someone widely trusted. {names[user]} trusts"
        f" {row_sizes(weights)[user]} people and {names[trusted]} is trusted by"
        f" {column_sizes(weights)[trusted]}, so that link weighs **{weights[user, trusted]:.2f}**. Each row"
        " is then scaled to sum to one.",
        lambda: [
            ring("Trust weights", weights, users[1], np.arange(len(names)), directed=True),
            table("T", with_gaps(normalise_rows(weights)), users, ("Trusted user", users[1])),
        ],
        r"t_{uk}=\sqrt{\mathrm{in}(k)\big/(\mathrm{out}(u)+\mathrm{in}(k))}",
    )
    alike = normalise_rows(tag_neighbours(data, params.tag_neighbours))
    yield Slide(
        "Tags",
        "A rare tag says more than a common one, so it weighs more. Places are compared by the cosine of"
        " their tag weights. Each keeps its K most similar, scaled to sum to one.",
        lambda: [
            table("Tag weights", with_gaps(tag_weights(data)), items, ("Tag", data.tag_names), 1),
            table("S", with_gaps(alike), items, ("Similar place", items[1])),
        ],
        r"w_{it}=\mathrm{tf}_{it}\,\log(N/\mathrm{df}_t)",
    )


def slides(data: Dataset, params: STListParams) -> Iterator[Slide]:
    ratings = with_gaps(data.matrix)
    targets, unit = list_targets(data, params)
    wanted = _top_one(data, params.sharpness * with_gaps(targets.grades) / unit)
    yield from _inputs(data, params, wanted)
    steps = list(train("stlistrank-mf", data, **vars(params)))
    last = steps[-1]
    scores, unrated = all_scores(last), np.isnan(ratings)
    # Scores that would all be printed as 0.0 are magnified.
    zoom = 10 ** int(np.clip(-np.floor(np.log10(np.abs(scores).max() or 1)), 0, 30))
    shrunk = " Here the ridge wins and shrinks every vector to almost zero: compare **Repaired**." * (
        zoom > 10
    )
    yield Slide(
        "Training",
        "Move the vectors until the model's top-one chances match the ratings'. λu pulls each user toward"
        " the mean T·U of those they trust, and λv each place toward S·V. Turn λu up and watch each circle"
        f" of trust draw together.{shrunk or ' ' + last.notice}",
        lambda: [loss_terms(steps), _user_vectors(data, last)],
        method("stlistrank-mf").formula(params),
    )
    squashed = scores if params.unsquashed else expit(scores)
    learned = _top_one(data, params.sharpness * squashed)
    flat = (
        ""
        if params.unsquashed
        else " Squashed into 0 to 1, no score can be more than e times as likely as another."
    )
    yield Slide(
        "Ranking",
        "Scores are no ratings: only their order within a row counts. Unrated places are in brackets, and"
        f" {data.users.labels[0]} is offered **{last.model.recommend(data.users.labels[0], 1)['item'][0]}**"
        f" first.{shrunk or flat}",
        lambda: [
            _first_users_chances(data, {"From the ratings": wanted, "From the model": learned}),
            table(
                "Scores" + f" × {zoom:,}" * (zoom > 1),
                scores * float(zoom),
                user_axis(data),
                item_axis(data),
                1,
                unrated,
            ),
        ],
    )


LESSON = Lesson("stlistrank-mf", slides, {"factors": 2, "friends_vote": False}, "social", ("Trust", 0))
