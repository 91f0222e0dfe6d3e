"""NMTF: MRNMF without the similarity of places."""

from socialrec_core.models.clustering.coclustering import CoClusterParams, cocluster, formula
from socialrec_core.models.method import Method

METHOD = Method(
    name="nmtf",
    title="NMTF",
    task="top-n",
    summary="Shares users out among communities and places among clusters at once, from check-ins and "
    "friendships. Unlike MRNMF, it does not know where places are or what kind they are.",
    objective=formula,
    source="Ding, Li, Peng and Park, 2006",
    provenance="reconstructed",
    params=CoClusterParams,
    steps=cocluster,
    suggests_friends=True,
    finds_communities=True,
)
