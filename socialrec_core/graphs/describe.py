"""Communities and nodes in words: what is typical of them, and who is next to whom."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, entry_rows, pattern, select_entries, with_values
from socialrec_core.graphs.communities import membership_matrix
from socialrec_core.graphs.networks import Network
from socialrec_core.graphs.similarity import strongest


def typical(labels: np.ndarray, holdings: csr_array, names: pd.Index, n: int = 3) -> list[str]:
    """For each community, the `n` columns of `holdings` that most set it apart, joined by commas.

    With p the share of members who hold a column and q the share of everyone, the score is p · log(p / q):
    neither what everybody has nor one member's oddity comes first.
    """
    members = membership_matrix(labels)
    counts = (members.T @ pattern(holdings)).tocsr()
    inside = counts.data / column_sizes(members)[entry_rows(counts)]
    overall = column_sizes(holdings)[counts.indices] / len(labels)
    # The small addition lets a community of everyone be described by what is most common.
    scores = with_values(counts, inside * (np.log(inside / overall) + 0.01))
    return _listed(strongest(select_entries(scores, scores.data > 0), n), names)


def foremost(labels: np.ndarray, merit: np.ndarray, names: pd.Index, n: int = 3) -> list[str]:
    """For each community, its `n` members of highest `merit`, joined by commas."""
    members = membership_matrix(labels).T.tocsr()
    return _listed(strongest(with_values(members, merit[members.indices].astype(float)), n), names)


def _listed(scores: csr_array, names: pd.Index) -> list[str]:
    listed = names[scores.indices[np.lexsort((-scores.data, entry_rows(scores)))]].to_numpy()
    return [", ".join(row) for row in np.split(listed, scores.indptr[1:-1])][: scores.shape[0]]


def community_table(data: Dataset, net: Network) -> pd.DataFrame:
    """A row a community: size, cores, the share of its edge weight that stays inside, what is typical."""
    labels = net.community
    if net.side == "users":
        about = {"Typical items": typical(labels, data.liked, data.items.names)}
    elif data.has("tags"):
        about = {"Typical tags": typical(labels, data.tags, pd.Index(data.tag_names))}
    else:
        about = {"Most popular": foremost(labels, column_sizes(data.matrix), data.items.names)}
    ends = labels[entry_rows(net.adjacency)]
    inside = np.bincount(ends, net.adjacency.data * (ends == labels[net.adjacency.indices]))
    return pd.DataFrame(
        {
            "Size": net.sizes,
            "Cores": foremost(np.where(net.core, labels, -1), -net.rank, net.ids.names, 10),
            "Weight inside": inside / np.bincount(ends, net.adjacency.data),
            **about,
        }
    )


def neighbour_table(net: Network, node: int) -> pd.DataFrame:
    """A node's neighbours, the strongest first: name, weight, and the kind of edge."""
    row = net.adjacency[[node]]
    outward = net.graph.declared[[node]][:, row.indices].toarray().ravel() > 0
    inward = net.graph.declared[row.indices][:, [node]].toarray().ravel() > 0
    label = net.graph.label
    kinds = ("mutual trust", "trusts", "trusted by") if label == "trust" else (label,) * 3
    table = pd.DataFrame(
        {
            "Neighbour": net.ids.names[row.indices],
            "Weight": row.data,
            "Edge": np.select([outward & inward, outward, inward], kinds, "similar"),
        }
    )
    return table.sort_values("Weight", ascending=False, kind="stable", ignore_index=True)


def favourites(data: Dataset, user: int, n: int = 10) -> pd.DataFrame:
    """A user's `n` highest ratings or counts."""
    row = data.matrix[[user]]
    best = np.argsort(-row.data, kind="stable")[:n]
    value = "Rating" if data.kind == "ratings" else "Count"
    return pd.DataFrame({"Item": data.items.names[row.indices[best]], value: row.data[best]})
