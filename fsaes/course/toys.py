"""Small inputs for the checks: always the same, and so irregular that no slip cancels out."""

import numpy as np
from numpy.typing import NDArray


def numbers(*shape: int, seed: int = 0) -> NDArray:
    """Return an array of numbers around 0, with two decimals."""
    return np.random.default_rng([seed, *shape]).normal(size=shape).round(2)


def kernel(n: int, seed: int = 0) -> NDArray:
    """Return the dot products of n vectors: a table of similarities that could be real."""
    vectors = numbers(n, n + 1, seed=seed) / 2
    return vectors @ vectors.T
