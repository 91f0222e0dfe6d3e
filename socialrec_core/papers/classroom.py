"""The sample that all three lessons use, and the tables that they have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.samples import sample
from socialrec_core.papers.slide import Axis, Table
from socialrec_core.papers.sums import Number, Sum, constant, dot, given, learned, length, ln, total


@cache
def classroom() -> Dataset:
    """The sample with places of a kind side by side, so that the blocks in its matrices show."""
    data = sample("classroom")
    order = np.argsort(data.planted["items"], kind="stable")
    return replace(
        data,
        items=data.items.take(order),
        matrix=data.matrix[:, order].sorted_indices(),
        tags=data.tags[order],
        coordinates=data.coordinates[order],
        planted=data.planted | {"items": data.planted["items"][order]},
    )


def users() -> Axis:
    return "User", classroom().users.labels.tolist()


def places() -> Axis:
    return "Place", classroom().items.labels.tolist()


def listed(names: Sequence[str]) -> str:
    """Such as ``Ant, Bear and Crow``."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def data_table(title: str, matrix: csr_array, rows: Axis, columns: Axis, note: str) -> Table:
    """The stored cells of a matrix of whole numbers. `note` is formatted with a cell's row and column."""
    dense = matrix.toarray()

    def number(row: str, column: str) -> Number | None:
        value = dense[rows[1].index(row), columns[1].index(column)]
        return given(value, note.format(row, column)) if value else None

    return Table.of(title, rows, columns, number)


def learned_table(title: str, values: np.ndarray, rows: Axis, columns: Axis, note: str, digits: int) -> Table:
    def number(row: str, column: str) -> Number:
        return learned(values[rows[1].index(row), columns[1].index(column)], note, digits)

    return Table.of(title, rows, columns, number)


def factor_names(count: int) -> list[str]:
    return [f"Factor {number}" for number in range(1, count + 1)]


def vector_table(title: str, values: np.ndarray, rows: Axis, biased: bool, digits: int = 2) -> Table:
    """A trained model's factors, and its last column, the bias, if it has one."""
    columns = "", factor_names(values.shape[1] - 1) + ["Bias"] * biased
    return learned_table(title, values, rows, columns, "Found by training.", digits)


def mean_of(table: Table) -> Sum:
    """The mean of a table that has few distinct values: each times how often it occurs, over the count."""
    counts = Counter(number.value for number in table.cells.values())
    weighed = total(constant(count) * constant(value) for value, count in sorted(counts.items()))
    return weighed / constant(len(table.cells))


def shares_of(title: str, table: Table, digits: int = 2) -> Table:
    """`table` with each row scaled to sum to one. A row of zeros is left blank."""

    def share(row: str, column: str, number: Number) -> Number | None:
        whole = total(table.row(row).values())
        return (
            (number / whole).shown(digits, f"Its part of {row}'s row in “{table.title}”.")
            if whole.value
            else None
        )

    return table.mapped(title, share)


@cache
def ratings() -> Table:
    return data_table("Ratings R", classroom().matrix, users(), places(), "The rating that {} gave the {}.")


@cache
def trust() -> Table:
    return data_table(
        "Trust links", classroom().links, users(), ("Trusted user", users()[1]), "{} trusts {}."
    )


@cache
def tag_weights() -> Table:
    data = classroom()
    tagged = data_table("Tags", data.tags, places(), ("Tag", data.tag_names), "")

    def weight(place: str, tag: str) -> Number | None:
        if (place, tag) not in tagged:
            return None
        count = len(tagged.column(tag))
        note = f"The {place} has the tag “{tag}” once, and {count} of the {len(data.items)} places have it."
        return (tagged[place, tag] * ln(constant(len(data.items)) / constant(count))).shown(2, note)

    return Table.of("Tag weights", tagged.rows, tagged.columns, weight)


@cache
def tag_similarity() -> Table:
    """The cosine of two places' tag weights. It is blank, which means zero, if they share no tag."""

    def similarity(place: str, other: str) -> Number | None:
        own, theirs = tag_weights().row(place), tag_weights().row(other)
        shared = [tag for tag in own if tag in theirs]
        if place == other or not shared:
            return None
        products = dot((own[tag] for tag in shared), (theirs[tag] for tag in shared))
        note = f"The products of the weights of {listed(shared)}, over the lengths of the two rows."
        return (products / (length(own.values()) * length(theirs.values()))).shown(2, note)

    return Table.of("Tag similarity", places(), places(), similarity)
