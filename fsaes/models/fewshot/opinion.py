"""Take a judge's opinion into account, as far as the marks and the estimates bear it out.

In standard deviations of the class: opinion = rho * mark + noise, whose variance is 1 - rho^2.
Each rho on a grid is weighed by how well it explains the opinions.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax

RHO = np.array([-0.9, -0.6, 0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95])[:, None]
PRIOR = np.array(
    [0.005, 0.005, 0.69, 0.05, 0.05, 0.05, 0.05, 0.05, 0.05]
)  # most judges know nothing
UNMARKED = 0.5  # an estimate is weaker evidence than it seems, since its errors are shared
OUTLIER = 3

JudgeFunction = Callable[[list[str]], ArrayLike]


def opinions_of(judge: JudgeFunction, texts: list[str]) -> NDArray:
    """Return one number for each text, higher for better, with NaN where the judge gave none."""
    if not callable(judge):
        raise ValueError(f"judge must be a function from texts to numbers, not {judge!r}.")
    given = judge(texts)
    try:
        numbers = np.asarray(given, dtype=float).reshape(len(texts))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"The judge must give one number for each of {len(texts)} texts."
        ) from error
    better = getattr(judge, "direction", 1)  # a `Judge` may mark on a scale where 1 is best
    return np.where(np.isfinite(numbers), better * numbers, np.nan)


class Opinion:
    """Fit on a class. `marks` is NaN where there is none, and `better` is -1 where low is best."""

    def __init__(
        self, opinions: NDArray, estimates: NDArray, std: NDArray, marks: NDArray, better: int = 1
    ) -> None:
        self.centre, self.spread = estimates.mean(), np.sqrt(estimates.var() + np.mean(std**2))
        given, marked = opinions[~np.isnan(opinions)], ~np.isnan(marks)
        self.middle = given.mean() if len(given) else 0
        self.width = better * given.std() if len(set(given)) > 1 else np.nan
        z = self._standardised(opinions)
        mean = (np.where(marked, marks, estimates) - self.centre) / self.spread
        variance = (
            1 - RHO**2 + RHO**2 * np.where(marked, 0, std / self.spread) ** 2
        )  # (rho, answers)
        surprise = ((z - RHO * mean) ** 2 / variance + np.log(variance)) / 2
        self.shares = softmax(
            np.log(PRIOR) - np.nansum(surprise * np.where(marked, 1, UNMARKED), axis=1)
        )
        self.trust = float(self.shares @ RHO[:, 0])

    def revise(
        self, opinions: NDArray, estimates: NDArray, std: NDArray
    ) -> tuple[NDArray, NDArray]:
        """Return the estimates and their uncertainty, once the opinions are known."""
        z, mean = self._standardised(opinions), (estimates - self.centre) / self.spread
        variance = (std / self.spread) ** 2
        gain = RHO * variance / (RHO**2 * variance + 1 - RHO**2)  # (rho, answers)
        moved = self.shares @ (gain * (z - RHO * mean))
        left = self.shares @ (1 - gain * RHO)
        return estimates + self.spread * np.nan_to_num(moved), std * np.where(
            np.isnan(z), 1, left**0.5
        )

    def _standardised(self, opinions: NDArray) -> NDArray:
        return ((opinions - self.middle) / self.width).clip(-OUTLIER, OUTLIER)
