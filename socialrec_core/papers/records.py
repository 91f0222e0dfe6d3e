"""Our models at their defaults, beside the figures that others have published on the same fixed splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.splits import Given
from socialrec_core.errors import DataError
from socialrec_core.evaluation.jobs import Job, Results
from socialrec_core.evaluation.protocols import metric
from socialrec_core.evaluation.runs import Recipe

Entry = tuple[str, dict[str, Any]]
"""One of our models, and the parameters that differ from its defaults."""

_FOR_LISTS: tuple[Entry, ...] = (
    *((name, {}) for name in ("popular", "bpr", "ials", "ease", "lightgcn")),
    ("lightgcn", {"use_friends": True}),
    ("social-ease", {}),
)
_FOR_RATINGS: tuple[Entry, ...] = tuple((name, {}) for name in ("bias", "mf", "imf", "bayes-social"))
_LENGTH = 20
_GBSR = (
    "The split is that of Yang et al., KDD 2024 (GBSR). The published figures come from summaries of the "
    "GBSR and SGIL papers, not from the papers themselves, and we did not rerun them."
)


@dataclass(frozen=True)
class Record:
    """A published split, and what has been reported on it."""

    title: str
    sizes: tuple[int, int]
    """Of the training and the test part."""
    protocol: str
    published: dict[str, tuple[str, ...]]
    """Each method's figures, in the order of `metrics` and with the digits that were reported."""
    credit: str

    @property
    def metrics(self) -> tuple[str, ...]:
        return ("rmse",) if self.protocol == "error" else (f"recall@{_LENGTH}", f"topn_ndcg@{_LENGTH}")

    def jobs(self, data: Dataset, models: Sequence[str] = ()) -> dict[str, Job]:
        """A job for each row of ours, by its label. `models` replaces the usual ones."""
        if data.test is None:
            raise DataError(f"{data.name} has no test file, so it is not the published {self.title} split.")
        usual = _FOR_RATINGS if self.protocol == "error" else _FOR_LISTS
        jobs = {}
        for name, values in [(name, {}) for name in models] or usual:
            recipe = Recipe.of(data, name, values=values, holdout=Given(), ks=[_LENGTH])
            if self.protocol == "top-n" or self.protocol in recipe.protocols:
                label = f"`{name}`" + " with friends" * bool(values)
                jobs[label] = Job(replace(recipe, protocols=(self.protocol,)))
        return jobs

    def table(self, data: Dataset, jobs: dict[str, Job], results: Results) -> str:
        """Markdown, the best row first and in bold. A model that failed comes last, with the reason."""
        rows = [(name, "published", figures) for name, figures in self.published.items()]
        failed = []
        for label, job in jobs.items():
            if problem := results[job].problem:
                failed.append(f"{label} failed: {problem}")
            else:
                rows.append(
                    (label, "ours", tuple(f"{results[job].scores[name]:.4f}" for name in self.metrics))
                )
        higher = metric(self.metrics[0]).higher_is_better
        rows.sort(key=lambda row: float(row[2][0]), reverse=higher)
        lines = [[name, source, *figures] for name, source, figures in rows]
        lines[0] = [f"**{cell}**" for cell in lines[0]]
        titles = ["model", "figure", *(metric(name).label.removeprefix("Top-N ") for name in self.metrics)]
        table = "\n".join(f"| {' | '.join(line)} |" for line in (titles, ["---"] * len(titles), *lines))
        sizes = data.matrix.nnz, data.given["test"].nnz
        caption = (
            f"{self.title}: {sizes[0]:,} training and {sizes[1]:,} test pairs. "
            f"{'Higher' if higher else 'Lower'} is better. {self.credit}"
        )
        if sizes != self.sizes:
            caption += (
                f" **These files differ from the published split, which has {self.sizes[0]:,} and "
                f"{self.sizes[1]:,} pairs, so the figures cannot be compared.**"
            )
        return "\n\n".join([caption, table, *failed])


RECORDS = {
    "douban-book": Record(
        "Douban Book",
        (478_730, 119_690),
        "top-n",
        {"LightGCN": ("0.1526", "0.1283"), "SGIL": ("0.1809", "0.1627")},
        _GBSR,
    ),
    "yelp": Record(
        "Yelp",
        (367_645, 83_239),
        "top-n",
        {
            "LightGCN": ("0.1081", "0.0623"),
            "LightGCN with friends": ("0.1126", "0.0651"),
            "SGIL": ("0.1323", "0.0787"),
        },
        _GBSR,
    ),
    "douban-ratings": Record(
        "Douban ratings",
        (123_202, 13_689),
        "error",
        {"GC-MC": ("0.734",), "GLocal-K": ("0.721",)},
        "The split is that of Monti, Bronstein and Bresson, NeurIPS 2017. The published figures are as "
        "their authors reported them, and we did not rerun them.",
    ),
}
"""By the name of the folder that holds the split."""
