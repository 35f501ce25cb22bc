"""Agreement between two sets of scores, and repeated draws for any scorer."""

from fsaes.evaluation import metrics

__all__ = ["metrics"]
