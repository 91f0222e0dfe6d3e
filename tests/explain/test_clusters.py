import numpy as np
import pandas as pd

from socialrec_core.data.build import from_frames
from socialrec_core.explain import clusters


def test_main_groups_and_straddlers_by_hand():
    shares = np.array([[0.1, 0.8, 0.1], [0.55, 0.05, 0.4], [1 / 3] * 3])
    assert clusters.main_groups(shares).tolist() == [1, 0, -1]
    assert clusters.straddlers(shares).tolist() == [False, True, False]
    assert clusters.main_groups(np.ones((2, 1))).tolist() == [0, 0]


def test_favourites_are_the_fewest_clusters_with_most_visits():
    flows = np.array([[1, 6, 0, 3], [0, 0, 0, 0], [0, 0, 5, 0]], float)
    assert [clusters.favourite_clusters(flows, row).tolist() for row in range(3)] == [[1, 3], [], [2]]


def test_sorting_a_chequerboard_gives_two_blocks():
    users, items = np.nonzero(np.add.outer(range(6), range(4)) % 2)
    data = from_frames(
        pd.DataFrame({"user": users.astype(str), "item": items.astype(str), "value": 1}), kind="counts"
    )
    homes, labels = (ids.labels.astype(int).to_numpy() % 2 for ids in (data.users, data.items))
    order = clusters.cluster_order(np.array([[0, 1], [1, 0]]))
    blocks = clusters.blocks(data, homes, labels, order, tiles=2)
    np.testing.assert_array_equal(blocks.filled, np.eye(2))
    assert blocks.items.tolist() == [1, 1, 0, 0]
    assert (
        clusters.describe_clusters(data, labels)[["Size", "Interactions"]].to_numpy().tolist() == [[2, 6]] * 2
    )
