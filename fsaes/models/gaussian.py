"""Gaussian-process regression on a weighted sum of similarities.

The formulas are those of Rasmussen and Williams, Gaussian Processes for Machine Learning:
prediction in section 2.2, the marginal likelihood and leave-one-out in section 5.4.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from threadpoolctl import ThreadpoolController

PRIOR_SIGMA = 0.7  # of each log weight: the marks can easily halve or double it
OFFSET = 1.0  # a similarity that all answers share, which lets the marks set the class's mean
THREADS, FEW_MARKS = ThreadpoolController(), 300  # on small matrices, threads only slow each other


def loss(
    log_weights: NDArray, log_prior: NDArray, parts: NDArray, y: NDArray
) -> tuple[float, NDArray]:
    """Return how surprising the marks and the weights are together, and its gradient.

    loss = y' K^-1 y / 2 + log|K| / 2 + |log w - log prior|^2 / (2 sigma^2), K = sum of w * part
    """
    weights = np.exp(log_weights)
    factor = cho_factor(np.tensordot(weights, parts, 1) + OFFSET)
    inverse = cho_solve(factor, np.eye(len(y)))
    alpha = inverse @ y
    distance = (log_weights - log_prior) / PRIOR_SIGMA
    value = y @ alpha / 2 + np.log(factor[0].diagonal()).sum() + distance @ distance / 2
    gradient = weights * np.tensordot(parts, inverse - np.outer(alpha, alpha), 2) / 2
    return value, gradient + distance / PRIOR_SIGMA


def stack(similarity: dict[str, NDArray], names: Iterable[str], n: int) -> NDArray:
    # Noise is a similarity too: each answer resembles only itself.
    return np.stack([np.eye(n) if name == "noise" else similarity[name] for name in names])


def covariance(similarity: dict[str, NDArray], weights: dict[str, float], n: int) -> NDArray:
    return np.tensordot(list(weights.values()), stack(similarity, weights, n), 1)


def fit_weights(
    similarity: dict[str, NDArray], prior: dict[str, float], y: NDArray
) -> tuple[dict[str, float], float]:
    """Return the weights, near the prior, that best explain standardised marks y, and the loss."""
    start, parts = np.log(list(prior.values())), stack(similarity, prior, len(y))
    bounds = [(centre - 6, centre + 6) for centre in start]
    with THREADS.limit(limits=1 if len(y) < FEW_MARKS else None, user_api="blas"):
        best = minimize(loss, start, (start, parts, y), "L-BFGS-B", jac=True, bounds=bounds)
    return dict(zip(prior, np.exp(best.x).tolist(), strict=True)), float(best.fun)


class GaussianProcess:
    """Fit standardised marks y, given each similarity among the marked answers and its weight."""

    def __init__(
        self, similarity: dict[str, NDArray], weights: dict[str, float], y: NDArray
    ) -> None:
        self.weights = weights
        mixed = covariance(similarity, weights, len(y))
        self.inverse = np.linalg.inv(mixed + OFFSET)
        self.alpha = self.inverse @ y  # how much resembling each marked answer is worth

        # Each mark as the others predict it, without fitting again. The class's mean is held
        # fixed: it would otherwise move away from each hidden mark, and understate agreement.
        precision = np.linalg.inv(mixed).diagonal()
        self.left_out_mean = y - self.alpha / precision
        self.left_out_std = precision**-0.5

    def mean(self, to_marked: NDArray) -> NDArray:
        """Return each answer's expected mark, from its mixed similarity to the marked answers."""
        return (to_marked + OFFSET) @ self.alpha

    def std(self, to_marked: NDArray, to_self: NDArray) -> NDArray:
        """Return how far each answer's real mark is likely to be from the expected one."""
        shared = to_marked + OFFSET
        explained = ((shared @ self.inverse) * shared).sum(axis=1)
        return np.sqrt(np.maximum(to_self + OFFSET - explained, 0) + self.weights["noise"])
