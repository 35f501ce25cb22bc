"""What every scorer shares."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin

from fsaes.models.inputs import is_written
from fsaes.models.scale import Scale


class Scorer(RegressorMixin, BaseEstimator):
    """A scikit-learn estimator on raw text. `fit` takes a whole class, with NaN for "not marked".

    Its `scale` lists every score allowed, from the worst to the best. Without one, `scale_` is the
    marks' range in the largest step that fits them.
    """

    uses_unmarked = True
    scale_: Scale

    def _forget(self, *, keep: Collection[str] = ()) -> None:
        """Delete what an earlier fit learnt, so that none of it passes for the next one's."""
        for name in list(vars(self)):
            if name.endswith("_") and name not in keep:
                delattr(self, name)

    def _with_blanks(self, texts: list[str], scores: ArrayLike) -> NDArray:
        """Give an empty answer the worst score, whatever the method made of it."""
        return np.where(is_written(texts), scores, self.scale_.worst)
