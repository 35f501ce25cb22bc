"""How well a scorer can be expected to agree with the teacher, from the teacher's own marks."""

from dataclasses import dataclass

import pandas as pd

from fsaes.evaluation import metrics
from fsaes.evaluation.audit import LEAST_AGREEMENT
from fsaes.models import FewShotScorer, LengthScorer

ENOUGH_MARKS = 10
USELESS_BELOW = 0.4
RESAMPLES = 500  # enough for two decimals, and quick enough to redo after each mark
TOO_FEW = (
    f"With fewer than {ENOUGH_MARKS} marks there is no telling what agreement to expect. "
    "Mark about 20 (fsaes pick chooses them) before you rely on these scores."
)


@dataclass(frozen=True)
class Agreement:
    """A QWK, and the range that it falls in for four resamples of the marks in five."""

    qwk: float
    low: float
    high: float

    @classmethod
    def of(cls, left_out: pd.DataFrame) -> "Agreement | None":
        """From a table of `mark` and `score`. None where the marks are too few to tell."""
        marks, scores = left_out["mark"], left_out["score"]
        if len(marks) < ENOUGH_MARKS or marks.nunique() < 2:
            return None
        interval = metrics.bootstrap_interval(marks, scores, confidence=0.8, resamples=RESAMPLES)
        return cls(metrics.qwk(marks, scores), *interval)

    @property
    def is_good(self) -> bool:
        return round(self.qwk, 2) >= LEAST_AGREEMENT

    @property
    def verdict(self) -> str:
        bar = f"{LEAST_AGREEMENT:.2f}"
        if self.is_good:
            return (
                f"That is good: {bar} is the usual bar. Still read any answer whose score matters."
            )
        if self.qwk >= USELESS_BELOW:
            return (
                f"That is under the usual bar of {bar}: use the scores as a first sort, not grades."
            )
        return "That is too low to rely on. Mark more answers, or mark this class by hand."

    def __str__(self) -> str:
        return f"QWK {self.qwk:.2f}, likely between {self.low:.2f} and {self.high:.2f}"


def expected_qwk(scorer: FewShotScorer) -> float:
    """Return the agreement between the marks and the scores that they get when left out."""
    return metrics.qwk(scorer.left_out_["mark"], scorer.left_out_["score"])


def by_length_alone(scorer: FewShotScorer) -> Agreement | None:
    """Return what counting words would achieve with the scorer's class and marks."""
    return Agreement.of(LengthScorer().fit(scorer.texts_, scorer.marks_).left_out_)
