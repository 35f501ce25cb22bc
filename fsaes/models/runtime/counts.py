"""Count each text's n-grams once, however many draws it is in."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

MEMORY = 2000  # texts


class Remembered:
    """Wrap a function that gives a sparse row of ones and zeros for each text."""

    def __init__(self, count: Callable[[list[str]], csr_matrix]) -> None:
        self.count, self.width = count, 0
        self.known: dict[str, NDArray] = {}

    def __call__(self, texts: list[str]) -> csr_matrix:
        if len(texts) > MEMORY:
            return self.count(texts)
        known = self.known = self.known if len(self.known) < MEMORY else {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            counted = self.count(new).sorted_indices()
            self.width = counted.shape[1]
            known.update(zip(new, np.split(counted.indices, counted.indptr[1:-1]), strict=True))
        rows = [known[text] for text in texts]
        columns, starts = np.concatenate(rows), np.cumsum([0, *map(len, rows)])
        return csr_matrix((np.ones(len(columns)), columns, starts), (len(texts), self.width))
