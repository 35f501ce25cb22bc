"""Notice writing that is no honest attempt at the question. A scorer cannot be trusted with it."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import median_abs_deviation

from fsaes.models import FewShotScorer
from fsaes.models.features import words
from fsaes.models.inputs import as_texts, is_written
from fsaes.models.usage import wording

RUN = 4  # words that must recur in the same order to count as a repeat
MOST_REPEATED = 0.8  # the share of the words that may lie in such repeats
SMALLEST_CLASS = 15  # fewer answers cannot show what is usual
FEWEST_WORDS = 5  # "I don't know" is unlike the class too, and its low score is right
LEAST_EVIDENCE = 3  # word pairs in the usual order that an answer of this length should have

# An answer is flagged below a share of the class's median. For topic, that share is lower
# where the class itself ranges widely.
LEAST_VOCABULARY, LEAST_ORDER, LEAST_TOPIC = 0.5, 0.25, (0.45, 0.7)
TOPIC_DEVIATIONS = 4

REASONS = {
    "repeats": "repeats itself",
    "vocabulary": "few of its words occur in other answers: another language, or not words",
    "order": "its words are in an unusual order: a list, or not sentences",
    "topic": "may not answer this question",
}


def repeated_share(tokens: list[str]) -> float:
    """Return the share of the words that lie in a run which the text has more than once.

    >>> repeated_share("a b c d x a b c d y".split())
    0.8
    """
    runs = [tuple(tokens[start : start + RUN]) for start in range(len(tokens) - RUN + 1)]
    times = Counter(runs)
    inside = {at + i for at, run in enumerate(runs) if times[run] > 1 for i in range(RUN)}
    return len(inside) / max(len(tokens), 1)


class Screen:
    """Compare answers with a class. It needs no marks, and takes only embeddings from the scorer.

    vocabulary : the share of an answer's words that another pupil uses.
    order : the share of its adjacent words that others write in this order, less in the reverse.
    topic : its embedding's mean cosine with the class's.
    """

    def __init__(self, scorer: FewShotScorer | None = None) -> None:
        self.scorer = scorer or FewShotScorer()

    def fit(self, texts: Iterable[str]) -> Self:
        texts = as_texts(texts)
        self.members = {wording(text): text for text in texts if is_written([text])[0]}
        if not self.members:
            raise ValueError("Every answer is empty, so there is nothing to compare with.")
        distinct = list(self.members.values())
        self.users = Counter(
            gram for tokens in map(words, distinct) for gram in {*tokens, *pairwise(tokens)}
        )
        self.centre = self.scorer.transform(distinct).mean(axis=0)
        measured = self.measure(distinct)
        self.usual = usual = measured.median()
        spread = median_abs_deviation(measured["topic"] / usual["topic"], scale="normal")
        self.least = {
            "vocabulary": LEAST_VOCABULARY * usual["vocabulary"],
            "order": LEAST_ORDER * usual["order"],
            "topic": np.clip(1 - TOPIC_DEVIATIONS * spread, *LEAST_TOPIC) * usual["topic"],
        }
        return self

    def measure(self, texts: Iterable[str]) -> pd.DataFrame:
        texts = as_texts(texts)
        table = pd.DataFrame([self._measure_words(text) for text in texts])
        return table.assign(topic=self.scorer.transform(texts) @ self.centre)

    def flags(self, texts: Iterable[str]) -> pd.DataFrame:
        """Return a column of True and False for each of REASONS."""
        texts = as_texts(texts)
        measured = self.measure(texts)
        comparable = (measured["words"] >= FEWEST_WORDS) & (len(self.members) >= SMALLEST_CLASS)
        flags = {name: comparable & (measured[name] < least) for name, least in self.least.items()}
        flags["order"] &= measured["words"] * self.usual["order"] >= LEAST_EVIDENCE
        flags["order"] &= ~flags["vocabulary"]  # unknown words have no usual order
        flags["repeats"] = measured["repeats"] > MOST_REPEATED
        return pd.DataFrame({reason: flags[name] for name, reason in REASONS.items()})

    def suspects(self, texts: Iterable[str]) -> NDArray:
        """Return which texts are flagged for any reason."""
        return self.flags(texts).any(axis=1).to_numpy()

    def _measure_words(self, text: str) -> dict[str, float]:
        tokens = words(text) or [""]
        pairs = list(pairwise(tokens))
        own = {*tokens, *pairs} if wording(text) in self.members else set()

        def others(gram: str | tuple[str, str]) -> int:
            return self.users[gram] - (gram in own)

        forward = sum(np.sign([others((a, b)) - others((b, a)) for a, b in pairs]))
        return {
            "words": len(tokens),
            "repeats": repeated_share(tokens),
            "vocabulary": sum(others(word) > 0 for word in tokens) / len(tokens),
            "order": forward / max(len(pairs), 1),
        }
