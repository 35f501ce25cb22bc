"""Group scores into a few ordered classes of about the same size."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray


def class_cuts(scores: ArrayLike, n_classes: int) -> NDArray:
    """Return the lowest score of each class but the first, for classes as equal as ties allow.

    Plain quantiles can land twice on one popular score and leave a class empty. Searching the
    cuts between distinct scores always gives as many classes as were asked for.

    >>> class_cuts([1, 2, 2, 2, 2, 2, 3, 4], 3).tolist()
    [2.0, 3.0]
    """
    levels, counts = np.unique(np.asarray(scores, dtype=float), return_counts=True)
    if np.isnan(levels).any():
        raise ValueError("Some scores are missing. Drop those answers before making classes.")
    if not 2 <= n_classes <= len(levels):
        raise ValueError(
            f"Cannot make {n_classes} classes from {len(levels)} distinct scores: "
            "there must be at least two classes, and a score for each."
        )
    below = np.concatenate([[0], counts.cumsum()])  # answers below each level

    @cache
    def best(stop: int, classes: int) -> tuple[int, tuple[int, ...]]:
        """Split levels[:stop]. The sum of squared class sizes is least when they are equal."""
        if classes == 1:
            return below[stop] ** 2, ()
        options = []
        for cut in range(classes - 1, stop):
            cost, cuts = best(cut, classes - 1)
            options.append((cost + (below[stop] - below[cut]) ** 2, (*cuts, cut)))
        return min(options)

    return levels[list(best(len(levels), n_classes)[1])]


def percentile_classes(scores: ArrayLike, n_classes: int) -> NDArray:
    """Return each score's class, from 0 (weakest) to n_classes - 1.

    >>> percentile_classes([1, 2, 2, 2, 2, 2, 3, 4], 3).tolist()
    [0, 1, 1, 1, 1, 1, 2, 2]
    """
    return np.digitize(np.asarray(scores, dtype=float), class_cuts(scores, n_classes))
