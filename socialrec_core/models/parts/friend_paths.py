"""Ways in which two users are connected, each a users × users score that is never formed."""

import numpy as np
from scipy.sparse import csr_array, eye_array

from socialrec_core.compute.cache import cached
from socialrec_core.data.sparse import (
    column_sizes,
    normalise_rows,
    row_sizes,
    scale_rows,
    transpose,
)
from socialrec_core.models.known import Known
from socialrec_core.solvers.paths import Paths

# A third step is taken only from this many people, which keeps the cost linear.
SECOND_STEPS = 100
# Added to each user's number of items, so that one shared item of two does not count as a close match.
_EXTRA_ITEMS = 5.0
# Sharing an item with a larger audience says next to nothing, and finding who does is quadratic.
_LARGEST_AUDIENCE = 1000


@cached
def self_and_friends(known: Known) -> csr_array:
    return known.friends + eye_array(len(known.users), format="csr")


@cached
def shared_friends(known: Known) -> Paths:
    """Adamic–Adar: each shared friend counts 1 / log(their number of friends)."""
    rarity = 1 / np.log(np.maximum(row_sizes(known.friends), 2))
    return Paths(known.friends, scale_rows(known.friends, rarity))


@cached
def two_steps(known: Known) -> Paths:
    """Where walkers end who start at each of a user's friends and take one step."""
    return Paths(known.friends, normalise_rows(known.friends))


@cached
def three_steps(known: Known) -> Paths:
    """Where they end after one more step, from the likeliest ends of `two_steps`."""
    return Paths(two_steps(known).strongest(SECOND_STEPS), two_steps(known).second)


@cached
def shared_items(known: Known, damping: float) -> Paths:
    """Each shared item counts 1 / its audience, over both users' numbers of items to the power `damping`."""
    seen = scale_rows(known.seen, (row_sizes(known.seen) + _EXTRA_ITEMS) ** -damping)
    audience = column_sizes(seen)
    back = scale_rows(transpose(seen), (audience <= _LARGEST_AUDIENCE) / np.maximum(audience, 2))
    back.eliminate_zeros()
    return Paths(seen, back)
