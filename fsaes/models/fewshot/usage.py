"""How many of a class's other pupils use each n-gram. This needs no marks, and no dictionary."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from fsaes.data.copies import wording

COINCIDENCE = 1  # an n-gram that only one other pupil uses may have been copied, so it counts as 0


class Usage:
    """Count the answers that hold each n-gram. Copies of an answer count once."""

    def __init__(self, texts: list[str], has_ngram: csr_matrix) -> None:
        self.members = {wording(text): row for row, text in enumerate(texts)}
        self.counts = has_ngram[list(self.members.values())].getnnz(axis=0)

    def total(
        self, texts: list[str], has_ngram: csr_matrix, worth: Callable[[NDArray], NDArray]
    ) -> NDArray:
        """Add up worth(the share of the other pupils who use it) over each text's n-grams."""
        n = len(self.members)
        users = np.arange(n + 1)
        everyone, all_but_one = (
            worth((count - COINCIDENCE).clip(min=0) / n) for count in [users, users - 1]
        )
        # A newcomer is compared with one pupil fewer too, on average over which one is left out.
        # In a small class, it would otherwise seem to share far more than the members do.
        newcomer = everyone + users / n * (all_but_one - everyone)
        is_member = [wording(text) in self.members for text in texts]
        return np.where(
            is_member, has_ngram @ all_but_one[self.counts], has_ngram @ newcomer[self.counts]
        )
