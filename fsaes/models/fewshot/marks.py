"""What the scorer learns from: each marked answer once, and how the class's marks may spread."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsaes.data.copies import wording
from fsaes.models.inputs import is_written
from fsaes.models.scale import Scale

MAX_MARKS = 2000  # more are sampled: the cost grows with the cube of their number


class ScalePrior(NamedTuple):
    """What a scale says of a class before any mark, in shares of the way from worst to best."""

    mean: float
    spread: float
    mean_worth: float  # how many marks each belief counts as
    spread_worth: float
    stretch: float  # the scores' spread, against the spread that the marks are expected to have

    def likely_spread(self, marks: NDArray, scale: Scale) -> float:
        share = self.spread_worth / (self.spread_worth + len(marks))
        return float(np.sqrt((1 - share) * marks.var() + share * (self.spread * scale.width) ** 2))

    def likely_mean(self, estimated: float, n_marks: int, scale: Scale) -> float:
        share = self.mean_worth / (self.mean_worth + n_marks)
        usual = scale.worst + self.mean * (scale.best - scale.worst)
        return (1 - share) * estimated + share * usual


FEW_POINTS, BAND = ScalePrior(0.55, 0.35, 2, 4, 1.2), ScalePrior(0.55, 0.2, 0, 1, 1)
MOST_POINTS = 9


def scale_prior(kind: str, scale: Scale) -> ScalePrior:
    """Short answers spread over a few points. Essays, and marks out of 100, keep to a band."""
    return FEW_POINTS if kind == "short answers" and len(scale.levels) <= MOST_POINTS else BAND


def given_marks(texts: list[str], marks: NDArray, seed: int) -> pd.DataFrame:
    """Return each marked answer's `text` and `mark` by position, and where its `first` copy is.

    Copies teach once, with their mean mark. Else each would vouch for the other when left out.
    """
    given = pd.DataFrame({"text": texts, "mark": marks})[is_written(texts)].dropna()
    if len(given) > MAX_MARKS:
        rng = np.random.default_rng(seed)
        given = given.iloc[np.sort(rng.choice(len(given), MAX_MARKS, replace=False))]
    first: dict[str, int] = {}
    return given.assign(first=[first.setdefault(wording(texts[at]), at) for at in given.index])
