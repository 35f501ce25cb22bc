"""Small inputs for the checks: always the same, and so irregular that no slip cancels out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def numbers(*shape: int, seed: int = 0) -> NDArray:
    """Return an array of numbers around 0, with two decimals."""
    return np.random.default_rng([seed, *shape]).normal(size=shape).round(2)


def tensor(*shape: int, seed: int = 0) -> Any:
    """Return `numbers` as a tensor that asks for its gradient."""
    import torch  # here, because half of the lessons never need it

    return torch.tensor(numbers(*shape, seed=seed), dtype=torch.float32, requires_grad=True)


def kernel(n: int, seed: int = 0) -> NDArray:
    """Return the dot products of n vectors: a table of similarities that could be real."""
    vectors = numbers(n, n + 1, seed=seed) / 2
    return vectors @ vectors.T


def fixed(network: Any, seed: int = 0) -> Any:
    """Return a network with `numbers` for weights, whatever it started with."""
    for weight in network.parameters():
        weight.data.copy_(tensor(*weight.shape, seed=seed).data / 2)
    return network
