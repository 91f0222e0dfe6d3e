"""The one place where users' text ids meet matrix positions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

UNSEEN = -1


class Ids:
    """Distinct text ids in matrix order, each with a name to show."""

    def __init__(self, labels: Iterable[str], names: Iterable[str] | None = None) -> None:
        self.labels = pd.Index(labels, dtype="str")
        self.names = self.labels if names is None else pd.Index(names, dtype="str")

    def __len__(self) -> int:
        return len(self.labels)

    def positions(self, ids: Any) -> np.ndarray:
        """The position of one id or of each of several; `UNSEEN` for an unknown one."""
        ids = [ids] if np.isscalar(ids) else ids
        return self.labels.get_indexer(pd.Index(ids).astype("str")).astype(np.int32)

    def take(self, positions: np.ndarray) -> "Ids":
        return Ids(self.labels[positions], self.names[positions])
