"""Answers whose score needs no estimate: blanks, copies, model answers and bare numbers."""

from collections import defaultdict
from statistics import multimode

import numpy as np
import pandas as pd

from fsaes.data.copies import wording
from fsaes.models.fewshot.numbers import numbers_in
from fsaes.models.inputs import is_written
from fsaes.models.scale import Scale

EMPTY, COPY, SAME_NUMBER, MODEL_ANSWER = "empty", "copy", "same number", "model answer"
NEW_NUMBER = "new number"
CERTAIN = [EMPTY, COPY, SAME_NUMBER, MODEL_ANSWER]


def is_model_answer(text: str, model_answers: list[str], language: str) -> bool:
    """A model answer that is a number is also right when it is written another way."""
    answer = numbers_in(text, language)
    return any(
        wording(text) == wording(right) or (answer[0] and answer == numbers_in(right, language))
        for right in model_answers
    )


class Known:
    """`given` has the marked answers' `text` and `mark`, by position."""

    def __init__(
        self, given: pd.DataFrame, model_answers: list[str], scale: Scale, language: str
    ) -> None:
        self.language = language
        self.marks, self.model_answers, self.scale = given["mark"].to_dict(), model_answers, scale
        self.by_text = given.groupby("text")["mark"].mean().to_dict()
        self.by_wording = given.groupby(given["text"].map(wording))["mark"].mean().to_dict()

        by_number = defaultdict(list)
        for at, text in given.sort_values("mark", kind="stable")["text"].items():
            if (answer := numbers_in(text, language))[0]:
                by_number[answer].append(at)
        if sum(map(len, by_number.values())) <= len(given) / 2:  # the question wants words
            by_number.clear()
        # Where one number was marked in several ways, the middle mark speaks for them.
        self.by_number = {answer: at[(len(at) - 1) // 2] for answer, at in by_number.items()}
        self.numbers = {numbers for numbers, _ in by_number}
        # One number is right and many are wrong, so a new one gets what most numbers got.
        commonest = multimode(self.marks[at] for at in self.by_number.values())
        self.usual = min(commonest, key=lambda mark: abs(mark - scale.worst), default=np.nan)

    def rule_for(self, text: str) -> tuple[str, float]:
        """Return the rule that gives an answer its score, and that score. Most have no rule."""
        if not is_written([text])[0]:
            return EMPTY, self.scale.worst
        if wording(text) in self.by_wording:  # where the teacher told two copies apart, so do we
            return COPY, self.by_text.get(text, self.by_wording[wording(text)])
        if (answer := numbers_in(text, self.language)) in self.by_number:
            return SAME_NUMBER, self.marks[self.by_number[answer]]
        if is_model_answer(text, self.model_answers, self.language):
            return MODEL_ANSWER, self.scale.best
        if self.numbers and answer[0] and answer[0] not in self.numbers:
            return NEW_NUMBER, self.usual
        return "", np.nan

    def settle(self, texts: list[str], table: pd.DataFrame) -> pd.DataFrame:
        """Return a table of estimated scores with the rules applied, and named under `rule`."""
        rules, marks = map(np.array, zip(*map(self.rule_for, texts), strict=True))
        own = {name: np.array(table[name]) for name in table}
        for name in ["score", "low", "high"]:
            own[name][rules != ""] = self.scale.snap(marks[rules != ""])
        own["low"][rules == NEW_NUMBER] = min(self.scale.levels)
        own["high"][rules == NEW_NUMBER] = max(self.scale.levels)
        own["estimate"][rules == EMPTY], own["std"][rules == EMPTY] = self.scale.worst, 0
        for at in np.flatnonzero(rules == SAME_NUMBER):
            own["nearest"][at] = self.by_number[numbers_in(texts[at], self.language)]
        miss = np.hypot(own["std"], own["estimate"] - own["score"])
        doubt = np.where(np.isin(rules, CERTAIN), 0, miss)
        return pd.DataFrame(own | {"empty": rules == EMPTY, "doubt": doubt, "rule": rules})
