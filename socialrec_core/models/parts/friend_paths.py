"""Ways in which two users are connected, each a users × users score that is never formed."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.dataset import Dataset
from socialrec_core.data.sparse import column_sizes, normalise_rows, pattern, row_sizes, scale_rows, transpose
from socialrec_core.solvers.paths import Paths

_SECOND_STEPS = 100
# Sharing an item with a larger audience says next to nothing, and finding who does is quadratic.
_LARGEST_AUDIENCE = 1000


@cached
def self_and_friends(data: Dataset) -> csr_array:
    return data.friends + eye_array(len(data.users), format="csr")


@cached
def shared_friends(data: Dataset) -> Paths:
    """Adamic–Adar: each shared friend counts 1 / log(their number of friends)."""
    rarity = 1 / np.log(np.maximum(row_sizes(data.friends), 2))
    return Paths(data.friends, scale_rows(data.friends, rarity))


@cached
def two_steps(data: Dataset) -> Paths:
    """Where walkers end who start at each of a user's friends and take one step."""
    return Paths(data.friends, normalise_rows(data.friends))


@cached
def three_steps(data: Dataset) -> Paths:
    """Where they end after one more step, from the likeliest ends of `two_steps`."""
    return Paths(two_steps(data).strongest(_SECOND_STEPS), two_steps(data).second)


@cached
def shared_items(data: Dataset, damping: float) -> Paths:
    """Each shared item counts 1 / its audience, over both users' numbers of items to the power `damping`."""
    seen = scale_rows(pattern(data.matrix), (row_sizes(data.matrix) + 5.0) ** -damping)
    audience = column_sizes(seen)
    back = scale_rows(transpose(seen), (audience <= _LARGEST_AUDIENCE) / np.maximum(audience, 2))
    back.eliminate_zeros()
    return Paths(seen, back)
