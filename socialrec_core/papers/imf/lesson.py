"""IMF's lesson from the cores on: filled rows, the starting vectors U* and V*, and ALS."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from socialrec_core.evaluation.protocols import rating_error
from socialrec_core.explain.taste import project
from socialrec_core.models.imf.params import IMFParams
from socialrec_core.models.imf.start import community_start
from socialrec_core.models.method import method
from socialrec_core.models.parts.factors import FactorModel
from socialrec_core.models.parts.rating import ratings_of, usual_start
from socialrec_core.models.training import train
from socialrec_core.papers import classroom
from socialrec_core.papers.charts import lines
from socialrec_core.papers.classroom import factor_names, vector_table
from socialrec_core.papers.exercises import Exercise, OnSlide, OnTrainPage
from socialrec_core.papers.imf.lesson_networks import Side, network_slides
from socialrec_core.papers.slide import Chart, Lesson, Slide, Table, VectorMap
from socialrec_core.papers.sums import (
    ONE,
    Number,
    Sum,
    constant,
    dot,
    larger,
    learned,
    length,
    smaller,
    sqrt,
    total,
    weighted_mean,
)
from socialrec_core.solvers.biases import biases_of

# Three factors, as in the paper's own example. Without biases, two cannot hold three communities.
_SUBSCRIPTS = "₁₂₃"
FACTORS = factor_names(len(_SUBSCRIPTS))
_DRAWN_ITERATIONS = 12
_MEAN = ("All ratings", "Bias")


def _biases() -> Table:
    ratings, fitted = classroom.ratings(), biases_of(classroom.classroom())
    rows = {_MEAN[0]: {"Bias": classroom.mean_of(ratings).shown(2, "μ, the mean of all the ratings.")}}
    for names, values in ((ratings.rows[1], fitted.users), (ratings.columns[1], fitted.items)):
        note = "Fitted with all the other biases, and shrunk toward zero as far as they look like noise."
        rows |= {
            name: {"Bias": learned(fitted.unit * bias, note)}
            for name, bias in zip(names, values, strict=True)
        }
    return Table.of_rows("Mean and biases", "", rows)


def _residuals(biases: Table) -> Table:
    ratings = classroom.ratings()

    def residual(user: str, place: str) -> Number | None:
        if (user, place) not in ratings:
            return None
        left = ratings[user, place] - biases[_MEAN] - biases[user, "Bias"] - biases[place, "Bias"]
        return left.shown(2, f"The rating, less the mean, {user}'s bias and the {place}'s.")

    return Table.of("Residuals", ratings.rows, ratings.columns, residual)


def _filled(side: Side, values: Table) -> Table:
    """`values` has a row for each of this side's nodes."""

    def number(core: str, column: str) -> Number | None:
        if (core, column) in values:
            return values[core, column]
        donors = [name for name in side.mates(core) if (name, column) in values]
        mean = weighted_mean(side.edges.pick(core, donors), (values[name, column] for name in donors))
        return mean.shown(2, f"The values of {classroom.listed(donors)}, each weighed by its edge to {core}.")

    table = Table.of(f"Core {side.plural}' rows", ("Core", side.cores), values.columns, number)
    return table.marking(lambda core, column: (core, column) not in values)


def _filled_slide(users: Side, places: Side, biases: Table | None) -> Slide:
    values = _residuals(biases) if biases else classroom.ratings()
    left, right = _filled(users, values), _filled(places, values.transposed())
    core, column = min(right.marked)
    what = "the residuals: what the mean and the biases leave of each rating" if biases else "their ratings"
    return Slide(
        "Filled rows",
        f"Keep only the cores' rows, which hold {what}. Fill each gap, here in bold, with the mean over the"
        f" core's neighbours in its community, weighed by step 3's edges w. {core} by {column} gets"
        f" {right[core, column].working} = **{right[core, column]}**.",
        [left, values, *([biases] if biases else []), users.edges],
        [right, places.edges],
        r"\hat r_{ci}=\sum_{v}w_{cv}\,r_{vi}\Big/\sum_{v}w_{cv}",
    )


def _from_core(side: Side, name: str, own: Number, repaired: bool) -> Number:
    """One factor of P, from the same factor of the core's vector."""
    core = side.core_of(name)
    if name == core:
        return own
    if repaired:
        return own.shown(2, f"The vector of {core}, the only core of {name}'s community.")
    note = f"The vector of the core {core}, times 1 + its similarity to {name} from step 2."
    return (own * (ONE + side.similarity[name, core])).shown(2, note)


def _from_neighbours(side: Side, name: str, near_cores: dict[str, Number], repaired: bool) -> Number:
    """One factor of N, from that factor of everyone's P."""
    edges = side.edges.row(name)
    if repaired:
        mean = weighted_mean(list(edges.values()), (near_cores[other] for other in edges))
        return mean.shown(2, f"The P of {classroom.listed(list(edges))}, each weighed by its edge w.")
    outside = [other for other in edges if other not in side.mates(name)]
    if not outside:
        return near_cores[name].shown(2, f"{name} has no neighbour outside the community, so N is P.")
    stretches: list[Sum] = [ONE + edges[other] for other in outside]
    stretch = total(stretches) / constant(len(outside)) if outside[1:] else stretches[0]
    note = (
        f"P, times the mean of 1 + w over the neighbours outside the community: {classroom.listed(outside)}."
    )
    return (near_cores[name] * stretch).shown(2, note)


def _start(side: Side, cores: np.ndarray, params: IMFParams) -> Table:
    """P, N and their mixture for every node, from the vectors of the `cores`, in the nodes' order."""
    symbol, found = "U*" if side.plural == "users" else "V*", "Found by ALS on the filled rows of step 6."
    core_rows = dict(zip(sorted(side.cores, key=side.names.index), cores, strict=True))
    omega, rest, repaired = constant(params.omega), constant(1 - params.omega), params.mix_neighbours
    columns: dict[str, dict[str, Number]] = {
        f"{part}{factor}": {} for part in ("P", "N", symbol) for factor in _SUBSCRIPTS
    }
    for place, factor in enumerate(_SUBSCRIPTS):
        near, around, mixed = (columns[f"{part}{factor}"] for part in ("P", "N", symbol))
        for name in side.names:
            near[name] = _from_core(
                side, name, learned(core_rows[side.core_of(name)][place], found), repaired
            )
        for name in side.names:
            if name in side.cores:
                mixed[name] = near[name].shown(2, "A core keeps its own vector.")
            else:
                around[name] = _from_neighbours(side, name, near, repaired)
                mixed[name] = (omega * near[name] + rest * around[name]).shown(2, "ω × P + (1 − ω) × N.")
    columns["Length"] = {
        name: length(columns[f"{symbol}{factor}"][name] for factor in _SUBSCRIPTS).shown(
            2, f"The length of {symbol}."
        )
        for name in side.names
    }
    table = Table.of(
        symbol, side.ratings.rows, ("", list(columns)), lambda row, column: columns[column].get(row)
    )
    return table.marking(lambda name, column: name in side.cores)


def _map(users: Side, vectors: list[np.ndarray]) -> VectorMap:
    points, count = project(vectors[0], vectors[1]), len(users.names)
    return VectorMap(points[:count], points[count:], users.network.community, users.network.core)


def _start_slide(users: Side, starts: list[Table], params: IMFParams) -> Slide:
    omega, rest = f"{params.omega:g}", f"{1 - params.omega:g}"
    if params.mix_neighbours:
        words = (
            "Everyone else takes their core's vector as P, and N is the mean of their neighbours' P,"
            " weighed by the edges w. So those with a neighbour in another community move toward it as ω"
            " falls."
        )
        parts = r"P_u=h,\qquad N_u=\sum_l w_{ul}P_l\Big/\sum_l w_{ul}"
    else:
        words = (
            "Everyone else gets P, the core's vector made longer. N is longer still for those with neighbours"
            " outside the community. No neighbour's vector enters, so ω changes only lengths."
        )
        parts = (
            r"P_u=h\,(1+\mathrm{sim}(u,\text{core})),\qquad"
            r" N_u=P_u\,\operatorname{mean}_{l\text{ outside}}(1+w_{ul})"
        )
    vectors = [table.array([f"{table.title}{factor}" for factor in _SUBSCRIPTS]) for table in starts]
    return Slide(
        "U*, V*",
        f"Factorising the filled rows gives each core, here in bold, a vector h. {words}",
        [*starts, users.similarity, users.edges],
        [_map(users, vectors)],
        rf"{parts},\qquad U^*_u={omega}\,P_u+{rest}\,N_u",
    )


def _predictions(users: Table, places: Table, mean: Number | None) -> Table:
    ratings, (low, high) = classroom.ratings(), classroom.classroom().scale

    def prediction(user: str, place: str) -> Number:
        score, note = dot(users.pick(user, FACTORS), places.pick(place, FACTORS)), "The two vectors' product"
        if mean:
            score = mean + users[user, "Bias"] + places[place, "Bias"] + score
            note = "The mean from step 6, the two biases, and the two vectors' product"
        if not low <= score.value <= high:
            score = larger(score, constant(low)) if score.value < low else smaller(score, constant(high))
            note += ", kept on the scale"
        return score.shown(2, f"{note}.")

    table = Table.of("Predicted ratings", ratings.rows, ratings.columns, prediction)
    return table.marking(lambda user, place: (user, place) not in ratings)


def _errors(predicted: Table) -> Table:
    ratings, rows = classroom.ratings(), {}
    for user in ratings.rows[1]:
        squares = total(
            (given - predicted[user, place]).squared() for place, given in ratings.row(user).items()
        )
        rows[user] = {
            "Squared error": squares.shown(2, f"Each of {user}'s ratings less its prediction, squared.")
        }
    whole = total(row["Squared error"] for row in rows.values()).shown(2, "All the users' squared errors.")
    rmse = sqrt(whole / constant(len(ratings.cells))).shown(2, "The root of the mean over all the ratings.")
    return Table.of_rows("RMSE", "User", rows | {"All": {"Squared error": whole, "RMSE": rmse}})


def _als_slide(users: Side, places: Side, params: IMFParams, biases: Table | None) -> Slide:
    data = classroom.classroom()
    runs = {
        label: list(train("imf", data, **vars(replace(params, start=start))))
        for label, start in (("From U*, V*", "communities"), ("From a random start", "random"))
    }
    curves = {
        label: [rating_error(step.model, data.matrix)["rmse"] for step in steps[: _DRAWN_ITERATIONS + 1]]
        for label, steps in runs.items()
    }
    model = runs["From U*, V*"][-1].model
    assert isinstance(model, FactorModel)
    # The repaired model counts in a unit of its own. This turns its vectors and biases back into stars.
    stars = np.array([model.unit**0.5] * params.factors + [model.unit])
    final = [
        vector_table(title, rows * stars, side.ratings.rows, params.biases)
        for title, rows, side in (("U", model.users, users), ("V", model.items, places))
    ]
    predicted = _predictions(final[0], final[1], biases[_MEAN] if biases else None)
    errors = _errors(predicted)
    return Slide(
        "ALS",
        "Hold V and solve for every user exactly, then hold U and solve for every place, and repeat. The"
        f" training RMSE ends at **{errors['All', 'RMSE']}**. The predictions for the blank cells are in"
        " bold.",
        [
            _map(users, [each.array(FACTORS) for each in final]),
            Chart("Training error", lambda: lines("RMSE (lower is better)", curves)),
            *final,
        ],
        [predicted, errors],
        method("imf").formula(replace(params, start="random")),
    )


def slides(params: IMFParams) -> Iterator[Slide]:
    data = classroom.classroom()
    found = community_start(data, params, usual_start(data, params, np.random.default_rng(0))).values()
    users, places = (Side(each.network, params.threshold) for each in found)
    biases, stars = _biases() if params.biases else None, ratings_of(data, params).unit ** 0.5
    yield from network_slides(users, places)
    yield _filled_slide(users, places, biases)
    starts = [
        _start(side, stars * each.cores, params) for side, each in zip((users, places), found, strict=True)
    ]
    yield _start_slide(users, starts, params)
    yield _als_slide(users, places, params, biases)


LESSON = Lesson("imf", slides, "omega", (5, "Users"), {"factors": len(FACTORS)})

EXERCISES = (
    Exercise(
        "In the published form, turn ω from 0.6 down to 0. What happens to the length of Bear's starting"
        " vector?",
        OnSlide(LESSON, "paper", 7, "U*", ("Bear", "Length")),
        OnSlide(LESSON, "paper", 7, "U*", ("Bear", "Length"), dial=0),
        "All of Bear's neighbours are in Bear's own community, so N equals P and ω has nothing to mix.",
    ),
    Exercise(
        "In the repaired form, turn ω from 0.6 down to 0. What happens to the length of Deer's starting"
        " vector?",
        OnSlide(LESSON, "recommended", 7, "U*", ("Deer", "Length")),
        OnSlide(LESSON, "recommended", 7, "U*", ("Deer", "Length"), dial=0),
        "Deer trusts Fox, whose vector points another way. Mixing in more of it cancels a part of Deer's"
        " own.",
    ),
    Exercise(
        "Train the published IMF on the synthetic films, and raise the ridge β from the paper's value to 3."
        " What happens to the RMSE on the validation ratings?",
        OnTrainPage("films", "imf", "paper", "rmse"),
        OnTrainPage("films", "imf", "paper", "rmse", (("ridge", 3),)),
        "With almost no ridge, ALS fits the noise in the training ratings, and that does not carry over.",
    ),
)
