"""Few-shot essay scoring: mark a few answers, and score the rest by the same standard."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsaes import data
    from fsaes.evaluation import metrics
    from fsaes.models import ChanceScorer, FewShotScorer, LengthScorer, NgramScorer, pick
    from fsaes.models.siamese.scorer import SiameseScorer

__all__ = [
    "ChanceScorer",
    "FewShotScorer",
    "LengthScorer",
    "NgramScorer",
    "SiameseScorer",
    "data",
    "metrics",
    "pick",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `fsaes --help` answers at once.
    if name == "data":
        return import_module("fsaes.data")
    if name == "metrics":
        return import_module("fsaes.evaluation.metrics")
    if name == "SiameseScorer":
        return import_module("fsaes.models.siamese.scorer").SiameseScorer
    if name in __all__:
        return getattr(import_module("fsaes.models"), name)
    raise AttributeError(f"module 'fsaes' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
