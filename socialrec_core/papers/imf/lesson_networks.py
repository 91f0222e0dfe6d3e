"""The first half of IMF's lesson: ratings, similarities, networks, communities and cores."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from socialrec_core.graphs.networks import EVIDENCE, TRUST_FLOOR, Network
from socialrec_core.papers import classroom
from socialrec_core.papers.charts import ring
from socialrec_core.papers.classroom import listed
from socialrec_core.papers.slide import Chart, Slide, Table
from socialrec_core.papers.sums import Number, constant, larger, sqrt, total

_SHRINKAGE = EVIDENCE["ratings"][1]
# Members of one community are so alike that the cores' ties are settled only in the fourth digit.
_TIE_DIGITS = 4


@dataclass(frozen=True, eq=False)
class Side:
    """The users or the places: their network, and its numbers as the lesson shows them."""

    network: Network
    threshold: float

    @property
    def plural(self) -> str:
        return "users" if self.network.side == "users" else "places"

    @cached_property
    def ratings(self) -> Table:
        """With a row for each node."""
        return classroom.ratings() if self.plural == "users" else classroom.ratings().transposed()

    @property
    def names(self) -> list[str]:
        return list(self.ratings.rows[1])

    @cached_property
    def communities(self) -> list[list[str]]:
        labels = self.network.community
        return [[self.names[node] for node in np.flatnonzero(labels == each)] for each in np.unique(labels)]

    @cached_property
    def cores(self) -> list[str]:
        """One for each of `communities`."""
        return [self.names[node] for node in self.network.leaders]

    def mates(self, name: str) -> list[str]:
        """A node's neighbours in its own community."""
        members = self.communities[self.network.community[self.names.index(name)]]
        return [other for other in self.edges.row(name) if other in members]

    def core_of(self, name: str) -> str:
        return self.cores[self.network.community[self.names.index(name)]]

    def drawn(self, starred: bool = False) -> Chart:
        cores = self.network.core if starred else None
        return ring(self.plural.title(), self.edges, self.network.community, cores)

    def _similarity(self, first: str, second: str, digits: int = 2) -> Number | None:
        if first == second:
            return None
        own, other = self.ratings.row(first), self.ratings.row(second)
        x, y = np.array([(own[name].value, other[name].value) for name in own if name in other], int).T
        sums = {"Σx": x.sum(), "Σy": y.sum(), "Σxy": x @ y, "Σx²": x @ x, "Σy²": y @ y}
        n, sx, sy, sxy, sxx, syy = map(constant, (len(x), *sums.values()))
        pearson = (n * sxy - sx * sy) / sqrt((n * sxx - sx.squared()) * (n * syy - sy.squared()))
        note = (
            f"Where both have a rating, {first} has x = {' '.join(map(str, x))} and {second} has"
            f" y = {' '.join(map(str, y))}. So n = {len(x)},"
            f" {', '.join(f'{name} = {value}' for name, value in sums.items())}."
        )
        return (n / (n + constant(_SHRINKAGE)) * pearson).shown(digits, note)

    @cached_property
    def similarity(self) -> Table:
        return Table.of(
            f"Similarity of {self.plural}", self.ratings.rows, self.ratings.rows, self._similarity
        )

    def _edge(self, first: str, second: str) -> Number | None:
        if first == second:
            return None
        alike, links, tags = self.similarity[first, second], classroom.trust(), classroom.tag_similarity()
        if (first, second) in links or (second, first) in links:
            note = f"One trusts the other, so the edge weighs their similarity, and at least {TRUST_FLOOR}."
            return larger(alike, constant(TRUST_FLOOR)).shown(2, note)
        if (first, second) in tags and tags[first, second].value >= self.threshold:
            note = "The larger of their similarity by ratings and their similarity by tags."
            return larger(alike, tags[first, second]).shown(2, note)
        if alike.value >= self.threshold:
            return alike.shown(2, f"Their similarity, which reaches {self.threshold:g}.")
        return None

    @cached_property
    def edges(self) -> Table:
        return Table.of(f"Edge weights w of {self.plural}", self.ratings.rows, self.ratings.rows, self._edge)

    @cached_property
    def modularity(self) -> Table:
        """Each community's part of Q. An edge is counted from both its ends, as the table of edges has it."""
        rows: dict[str, dict[str, Number]] = {}
        for members in self.communities:
            edges = [(other, weight) for name in members for other, weight in self.edges.row(name).items()]
            inside = total(weight for other, weight in edges if other in members)
            leaving = total(weight for other, weight in edges if other not in members)
            rows[", ".join(members)] = row = {
                "Inside": inside.shown(2, "The weights in these members' rows that lead to another member.")
            }
            row["Total"] = (row["Inside"] + leaving).shown(2, "Those inside, and the weights that lead out.")
        whole = total(row["Total"] for row in rows.values()).shown(2, "2m: the weights in all the rows.")
        for row in rows.values():
            excess = row["Inside"] / whole - (row["Total"] / whole).squared()
            row["Q"] = excess.shown(3, "The share of the weight inside, less what chance would put there.")
        quality = total(row["Q"] for row in rows.values()).shown(3, "The communities' parts, added up.")
        return Table.of_rows(
            f"Q of {self.plural}", "Community", rows | {"All": {"Total": whole, "Q": quality}}
        )

    @cached_property
    def centrality(self) -> Table:
        rows: dict[str, dict[str, Number]] = {}
        for name in self.names:
            mates = self.mates(name)
            weights = [self._exact_edge(name, other) for other in mates]
            rows[name] = {f"Edge {place}": weight for place, weight in enumerate(weights, start=1)} | {
                "Edges": total(constant(1) for _ in mates).shown(0, f"The edges to {listed(mates)}."),
                "Weight": total(weights).shown(_TIE_DIGITS, "The weights of those edges."),
            }
        table = Table.of_rows(f"Edges inside: {self.plural}", self.ratings.rows[0], rows)
        return table.marking(lambda name, column: name in self.cores and column in ("Edges", "Weight"))

    def _exact_edge(self, first: str, second: str) -> Number:
        alike = self._similarity(first, second, _TIE_DIGITS)
        assert alike is not None
        edge = self.edges[first, second]
        if edge.value == self.similarity[first, second].value:
            return alike
        return edge.shown(_TIE_DIGITS, "Their edge from step 3, which does not come from their ratings.")


def network_slides(users: Side, places: Side) -> Iterator[Slide]:
    ratings, (first, second) = classroom.ratings(), users.names[:2]
    blanks = len(users.names) * len(places.names) - len(ratings.cells)
    yield Slide(
        "Ratings",
        f"{len(users.names)} users gave {len(ratings.cells)} ratings from 1 to 5, and some trust others. The"
        f" task is to fill the {blanks} blank cells.",
        [ratings],
        [ring("Who trusts whom", classroom.trust(), directed=True), classroom.trust()],
    )
    yield Slide(
        "Similarities",
        "Correlate every two users on the n places that both rated, and every two places likewise. A few"
        f" ratings are little evidence, so we shrink the result by n/(n + {_SHRINKAGE}). {first} and {second}"
        f" get **{users.similarity[first, second]}**. Places are also compared by the cosine of their tags.",
        [users.similarity, ratings],
        [places.similarity, classroom.tag_weights(), classroom.tag_similarity()],
        rf"\mathrm{{sim}}=\frac{{n}}{{n+{_SHRINKAGE}}}\cdot\frac{{n\Sigma xy-\Sigma x\,\Sigma y}}"
        r"{\sqrt{(n\Sigma x^2-(\Sigma x)^2)(n\Sigma y^2-(\Sigma y)^2)}}",
    )
    yield Slide(
        "Networks",
        f"Join two users if one trusts the other or their similarity reaches {users.threshold:g}, which gives"
        f" **{len(users.edges.cells) // 2} edges**. An edge's weight w is that similarity, and at least"
        f" {TRUST_FLOOR} for trust. Two places' edge weighs the larger of their two similarities, by ratings"
        " and by tags. The later steps weigh neighbours by w.",
        [ring("Users", users.edges), users.edges],
        [ring("Places", places.edges), places.edges],
    )
    yield Slide(
        "Communities",
        "Split each network so that far more weight lies inside the parts than chance would put there. That"
        f" excess is the modularity Q. The users fall into **{len(users.communities)} communities** with"
        f" Q = {users.modularity['All', 'Q']}, and the places into {len(places.communities)} with"
        f" Q = {places.modularity['All', 'Q']}.",
        [users.drawn(), users.modularity, users.edges],
        [places.drawn(), places.modularity, places.edges],
        r"Q=\sum_{\text{communities}}\Bigl[\frac{\text{inside}}{2m}-\Bigl(\frac{\text{total}}{2m}\Bigr)^2\Bigr]",
    )
    yield Slide(
        "Cores",
        "A community's core is the member with the most edges inside it. Here all are tied, so the heavier"
        " edges decide, and that takes step 3's weights w to four digits. The core users are"
        f" **{listed(users.cores)}**, and the core places are **{listed(places.cores)}**.",
        [users.drawn(starred=True), users.centrality],
        [places.drawn(starred=True), places.centrality],
    )
