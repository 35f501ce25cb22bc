"""From the posterior's estimates to scores on the teacher's scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from fsaes.models.fewshot.marks import scale_prior
from fsaes.models.fewshot.posterior import Posterior
from fsaes.models.scale import Scale, Stretch

COVERAGE = 0.8


@dataclass(frozen=True)
class Calibration:
    """score = snap(stretch(estimate + shift)). It is fixed on the class, so no score moves it."""

    shift: float
    stretch: Stretch
    scale: Scale

    @classmethod
    def fit(cls, posterior: Posterior, scale: Scale) -> Self:
        estimates, std = posterior.left_out[["estimate", "std"]].to_numpy().T
        # The marks' own spread would mislead where a teacher chose one example of each score.
        spread = np.sqrt(estimates.var() + np.mean(std**2))
        centre, shift = estimates.mean(), 0.0
        if scale.is_stated:  # a few marks say little of a class, and a scale says more
            prior = scale_prior(posterior.kind, scale)
            centre = prior.likely_mean(estimates.mean(), len(posterior.marked), scale)
            shift, spread = centre - estimates.mean(), prior.stretch * spread
        elif posterior.kind == "short answers":  # their estimates shrink toward the marks' mean
            centre = posterior.mean
        return cls(shift, Stretch(centre, Stretch.fit(estimates, spread).factor), scale)

    def __call__(self, predicted: pd.DataFrame) -> pd.DataFrame:
        """Put a `score`, and its range from `low` to `high`, before each `estimate` and `std`."""
        estimate = predicted["estimate"].to_numpy() + self.shift
        reach = ndtri(0.5 + COVERAGE / 2) * predicted["std"].to_numpy()
        score = self.scale.snap(self.stretch(estimate))
        low, high = self.scale.within(estimate - reach, estimate + reach)
        scores = {"score": score, "low": np.minimum(low, score), "high": np.maximum(high, score)}
        return pd.DataFrame(scores, predicted.index).join(predicted.assign(estimate=estimate))
