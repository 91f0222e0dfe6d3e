"""Users left out of training, and in it: ``python -m benchmarks.newcomers [DATASET ...]``."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

import socialrec_core as sr
from benchmarks.measure import duration, header, real, row, timed
from socialrec_core.data.sparse import entry_rows, row_sizes, select_entries
from socialrec_core.data.splits import Holdout, split

DATASETS = ("filmtrust", "movielens-small", "lastfm", "yelp")
# A larger share would measure how much the model loses with their data, and not how well it folds them in.
LEFT_OUT_SHARE, MOST_LEFT_OUT = 0.1, 400


def without(data: sr.Dataset, users: np.ndarray) -> sr.Dataset:
    """The dataset as if these users had never rated anything or had a link."""
    gone = np.isin(np.arange(len(data.users)), users)
    links = select_entries(data.links, ~gone[entry_rows(data.links)] & ~gone[data.links.indices])
    return replace(data.keeping(~gone[entry_rows(data.matrix)]), links=links)


def as_newcomer(data: sr.Dataset, user: int) -> dict:
    """The arguments with which `recommend` meets this user as someone new."""
    cells = data.matrix[[user]]
    history = dict(zip(data.items.labels[cells.indices], cells.data, strict=True))
    return {"history": history, "friends": data.users.labels[data.friends[[user]].indices]}


def in_and_out(name: str, data: sr.Dataset, **values: object) -> tuple[float, float, list[float]]:
    """Recall@20, or RMSE for a rating model, in training and left out; and the seconds of each list."""
    parts = split(data, Holdout())
    train, rates = parts.train, name == "bayes-social"
    held = parts.held if rates else data.only_liked(parts.held)
    able = np.flatnonzero(row_sizes(held) * row_sizes(train.matrix))
    users = np.random.default_rng(0).permutation(able)[: min(MOST_LEFT_OUT, int(LEFT_OUT_SHARE * len(able)))]
    inside, outside = (sr.fit(name, each, **values) for each in (train, without(train, users)))
    scores, seconds = ([], []), []
    for user in users:
        cells, person, label = held[[user]], as_newcomer(train, user), data.users.labels[user]
        truth = pd.Series(cells.data, data.items.labels[cells.indices])
        took, listed = timed(outside.recommend, n=20, **person)
        seconds.append(took)
        if rates:
            listed = outside.recommend(n=len(truth), candidates=truth.index, **person)
            scores[0].extend((inside.predict(label, truth.index) - truth) ** 2)
            scores[1].extend((listed.set_index("item")["score"] - truth) ** 2)
        else:
            for found, each in zip(scores, (inside.recommend(label, 20), listed), strict=True):
                found.append(truth.index.isin(each["item"]).mean())
    first, second = np.mean(scores, axis=1) ** (0.5 if rates else 1)
    return first, second, seconds


def main(names: tuple[str, ...] = DATASETS) -> None:
    header(
        "dataset",
        "model",
        "measure",
        "in training",
        "left out",
        "ratio",
        "a list, median (≤ 20 ms)",
        "95th percentile",
    )
    for name in names:
        data = sr.load(real(name))
        for model, measure in (("social-ease", "recall@20 (≥ 0.95)"), ("bayes-social", "RMSE (≤ 1.01)")):
            if model == "social-ease" or data.has("ratings"):
                inside, outside, seconds = in_and_out(model, data)
                times = map(duration, np.percentile(seconds, (50, 95)))
                row(
                    name,
                    f"`{model}`",
                    measure,
                    f"{inside:.4f}",
                    f"{outside:.4f}",
                    f"{outside / inside:.3f}",
                    *times,
                )


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or DATASETS)
