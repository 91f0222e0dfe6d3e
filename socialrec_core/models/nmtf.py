"""NMTF: MRNMF without the similarity of places."""

from socialrec_core.models.method import Method
from socialrec_core.models.parts.coclustering import CoClusterParams, cocluster, formula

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
