"""A scored class: what the output file, the summary, the report and the app all show."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsaes.classroom.answers import Answers
from fsaes.classroom.files.sheet import Sheet
from fsaes.classroom.review import review_reasons
from fsaes.classroom.screening import Screen
from fsaes.classroom.storage import Standard


@dataclass
class Results:
    answers: Answers
    standard: Standard
    own: bool  # whether the scorer learnt from this class, or was saved from another
    machine: pd.DataFrame  # FewShotScorer.explain, marked answers included
    screened: pd.DataFrame  # Screen.flags
    reasons: list[str]

    @classmethod
    def of(
        cls, answers: Answers, standard: Standard, own: bool, screened: pd.DataFrame | None = None
    ) -> "Results":
        """The screen needs no marks, so an earlier result's `screened` may be passed again."""
        scorer = standard.scorer
        machine = scorer.explain(None if own else answers.texts)
        machine.loc[list(answers.missing), ["score", "low", "high"]] = np.nan
        if screened is None:
            screened = Screen(scorer).fit(scorer.texts_).flags(answers.texts)
        reasons = review_reasons(answers, scorer, machine, screened, own)
        return cls(answers, standard, own, machine, screened, reasons)

    def final(self, name: str = "score") -> NDArray:
        """Return the teacher's mark where there is one, or else the `score`, `low` or `high`."""
        return np.where(np.isnan(self.answers.marks), self.machine[name], self.answers.marks)

    def with_columns(self) -> Sheet:
        """Return a copy of the teacher's sheet with five `fsaes_` columns."""
        answers, sheet = self.answers, self.answers.sheet.copy()
        for name in ["score", "low", "high"]:
            cells = answers.by_row([answers.notation.score(value) for value in self.final(name)])
            sheet.set_column(f"fsaes_{name}", cells, numeric=not answers.notation.words)
        nearest = self.machine["nearest"].map(self.standard.names.__getitem__)
        nearest = nearest.mask(self.machine["empty"], "")
        sheet.set_column("fsaes_nearest", answers.by_row(nearest.tolist()))
        sheet.set_column("fsaes_review", answers.by_row(self.reasons))
        return sheet

    def filled(self) -> Sheet:
        """Return a copy of the teacher's sheet in which only the blank marks have changed."""
        answers, sheet = self.answers, self.answers.sheet.copy()
        cells = {
            answers.rows[at]: answers.notation.mark(score)
            for at, score in enumerate(self.machine["score"])
            if np.isnan(answers.marks[at]) and not np.isnan(score) and at not in answers.unreadable
        }
        answers.put_marks(sheet, cells)
        return sheet
