"""The two ways to read a score off a table of similarities, of shape (answers, references)."""

import numpy as np
from numpy.typing import NDArray


def by_max(similarity: NDArray, scores: NDArray) -> NDArray:
    """Return the score of each answer's nearest reference.

    >>> by_max(np.array([[0.9, 0.1, 0.7]]), np.array([0, 0, 2])).tolist()
    [0]
    """
    return scores[similarity.argmax(axis=1)]


def by_avg(similarity: NDArray, scores: NDArray) -> NDArray:
    """Return the score whose references are nearest on average.

    >>> by_avg(np.array([[0.9, 0.1, 0.7]]), np.array([0, 0, 2])).tolist()
    [2]
    """
    levels = np.unique(scores)
    means = [similarity[:, scores == level].mean(axis=1) for level in levels]
    return levels[np.argmax(means, axis=0)]


STRATEGIES = {"max": by_max, "avg": by_avg}
