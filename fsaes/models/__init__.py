"""Scorers: scikit-learn estimators on raw text. A NaN score means "not marked"."""

from fsaes.models.baselines import ChanceScorer, LengthScorer, NgramScorer
from fsaes.models.fewshot.scorer import FewShotScorer
from fsaes.models.inputs import CutShortWarning
from fsaes.models.picking import pick

__all__ = [
    "ChanceScorer",
    "CutShortWarning",
    "FewShotScorer",
    "LengthScorer",
    "NgramScorer",
    "pick",
]
