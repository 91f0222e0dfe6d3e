"""The weights with which several signals best pick held-out choices from each user's candidates."""

from typing import NamedTuple

import numpy as np

_NEWTON_STEPS = 8


class Choices(NamedTuple):
    """Candidate j of user u scores ``features[u, j] · (usual + context[u] @ weights)``."""

    features: np.ndarray
    """users × candidates × features."""
    context: np.ndarray
    """users × traits."""
    offered: np.ndarray
    """users × candidates: false in the padding of a short list."""
    chosen: np.ndarray
    """users × candidates: how much each held-out choice counts, and zero for the rest."""

    def log_shares(self, mixes: np.ndarray) -> np.ndarray:
        scores = np.where(self.offered, (self.features @ mixes[:, :, None].astype(np.float32))[..., 0], -1e4)
        scores -= scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


def fit_mix(choices: Choices, usual: np.ndarray, ridge: np.ndarray) -> tuple[np.ndarray, float]:
    """traits × features weights that minimise cross-entropy plus ``Σ ridge·weight²/2``, and that entropy.

    The problem is convex, and Newton's method needs no rate. Without any choices the weights stay zero.
    """
    features, context, _, chosen = choices
    totals, shape = chosen.sum(axis=1), ridge.shape
    pairs = (context[:, :, None] * context[:, None, :]).reshape(len(context), shape[0] ** 2)

    def measure(weights: np.ndarray) -> tuple[float, float, np.ndarray]:
        logs = choices.log_shares(usual + context @ weights)
        entropy = -float((chosen * logs).sum())
        return entropy + float((ridge * weights**2).sum()) / 2, entropy, np.exp(logs)

    weights, spread = np.zeros(shape), np.empty_like(features)
    loss, entropy, shares = measure(weights)
    for _ in range(_NEWTON_STEPS):
        errors = (totals[:, None] * shares - chosen).astype(np.float32)
        gradient = context.T @ (errors[:, None] @ features)[:, 0] + ridge * weights
        # In place, because a copy of the features is the largest thing that Social EASE holds.
        np.subtract(features, shares[:, None] @ features, out=spread)
        spread *= np.sqrt(shares)[..., None]
        covariances = (spread.transpose(0, 2, 1) @ spread).reshape(len(context), shape[1] ** 2)
        hessian = ((pairs.T * totals) @ covariances).reshape(shape[0], shape[0], shape[1], shape[1])
        hessian = hessian.transpose(0, 2, 1, 3).reshape(ridge.size, ridge.size) + np.diag(ridge.ravel())
        step = np.linalg.solve(hessian, gradient.ravel()).reshape(shape)
        if (gradient * step).sum() <= 1e-4 * loss:
            break
        for length in 0.5 ** np.arange(10):
            if (trial := measure(weights - length * step))[0] < loss:
                weights, (loss, entropy, shares) = weights - length * step, trial
                break
    return weights, entropy
