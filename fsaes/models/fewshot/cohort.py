"""A class as it was read: all that the scorer knows before it sees a mark."""

import numpy as np
from numpy.typing import NDArray

from fsaes.models.fewshot.opinion import JudgeFunction, opinions_of
from fsaes.models.fewshot.priors import likely_kind
from fsaes.models.fewshot.similarity import Similarities, Views, select
from fsaes.models.inputs import is_written


class Cohort:
    """`views` has a row for each `written` answer. An empty one says nothing of good writing."""

    def __init__(self, texts: list[str], similarities: Similarities) -> None:
        self.texts, self.similarities = texts, similarities
        self.written = np.flatnonzero(is_written(texts))
        self.answers = [texts[position] for position in self.written]
        self.views = similarities.fit_views(self.answers)
        self.likely_kind = likely_kind(self.answers, similarities.model_answers is not None)
        self._judge: JudgeFunction | None = None
        self._opinions: dict[str, float] = {}

    def views_of(self, texts: list[str]) -> Views:
        """The class has been read already. Its empty answers borrow a view that is never used."""
        row_of = {text: row for row, text in enumerate(self.answers)}
        if is_written([text for text in texts if text not in row_of]).any():
            return self.similarities.views(texts)
        return select(self.views, np.array([row_of.get(text, 0) for text in texts]))

    def opinions(self, judge: JudgeFunction, texts: list[str]) -> NDArray:
        """A judge may be slow, or cost money, so it sees each written text once."""
        if judge is not self._judge:  # `set_params` may have changed it
            self._judge, self._opinions = judge, {}
        new = [t for t in dict.fromkeys(texts) if t not in self._opinions and is_written([t])[0]]
        if new:
            self._opinions.update(zip(new, opinions_of(judge, new), strict=True))
        return np.array([self._opinions.get(text, np.nan) for text in texts])
