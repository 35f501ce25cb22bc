"""How many of a class's other pupils use each n-gram. This needs no marks, and no dictionary."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from fsaes.models.features import words

COINCIDENCE = 1  # an n-gram that only one other pupil uses may have been copied, so it counts as 0


def wording(text: str) -> str:
    return " ".join(words(text))


class Usage:
    """Count the answers that hold each n-gram. Copies of an answer count once."""

    def __init__(self, texts: list[str], has_ngram: csr_matrix) -> None:
        self.members = {wording(text): row for row, text in enumerate(texts)}
        self.counts = has_ngram[list(self.members.values())].getnnz(axis=0)

    def others(self, texts: list[str], has_ngram: csr_matrix) -> csr_matrix:
        """Return how many answers hold each of these texts' n-grams, besides the text itself."""
        is_member = [wording(text) in self.members for text in texts]
        others = has_ngram.copy()
        others.data = self.counts[others.indices] - np.repeat(is_member, others.getnnz(axis=1))
        return others

    def total(
        self, texts: list[str], has_ngram: csr_matrix, worth: Callable[[NDArray], NDArray]
    ) -> NDArray:
        """Add up worth(the share of the class that uses it) over each text's n-grams."""
        shares = self.others(texts, has_ngram)
        shares.data = worth((shares.data - COINCIDENCE).clip(min=0) / len(self.members))
        return np.asarray(shares.sum(axis=1)).ravel()
