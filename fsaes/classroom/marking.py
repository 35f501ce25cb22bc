"""What the marking app does, without its widgets."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fsaes.classroom.agreement import Agreement
from fsaes.classroom.answers import read_class
from fsaes.classroom.files import check_sheet_output, write_sheet
from fsaes.classroom.files.disk import check_output
from fsaes.classroom.journal import Journal, fingerprints
from fsaes.classroom.notation import Notation, Scale
from fsaes.classroom.report import write_report
from fsaes.classroom.results import Results
from fsaes.classroom.storage import Standard
from fsaes.models import FewShotScorer, pick
from fsaes.models.hub import MINILM
from fsaes.models.inputs import is_written

MOST_PICKS, MOST_LEVELS = 500, 101


class Marking:
    """One question of one file. The marks are the file's own, and then the journal's.

    The arguments are `read_class`'s. The scale is needed the first time, and is then remembered.
    """

    def __init__(
        self,
        file: str | Path,
        *,
        scale: Scale | None = None,
        encoder: str = MINILM,
        language: str = "en",
        **reading: Any,
    ) -> None:
        self.read = read_class(file, scale=scale, language=language, **reading)
        self.journal = Journal(self.read)
        if scale is None and (remembered := self.journal.scale()):
            self.read = read_class(file, scale=remembered, language=language, **reading)
        notation, texts = self.read.notation, self.read.texts
        if notation.levels is None or len(notation.levels) > MOST_LEVELS:
            raise ValueError(
                f"Give a scale of up to {MOST_LEVELS} scores, lowest first, "
                "such as 0,1,2,3 or 1:5:0.5 or D,C,B,A."
            )
        self.levels = notation.levels
        self.plain = Notation(notation.levels, notation.words)  # as the journal writes marks
        self.prints = fingerprints(self.read)
        self.position = {fingerprint: at for at, fingerprint in enumerate(self.prints)}
        self._replay()
        if (labels := list(map(self.plain.score, self.levels))) != self.journal.scale():
            self.journal.add(scale=labels)

        self.written = is_written(texts)
        # The picks ignore the journal, so that they come in the same order after a restart.
        marked = np.flatnonzero(~np.isnan(self.read.marks))
        fresh = {texts[at] for at in np.flatnonzero(self.written)} - {texts[at] for at in marked}
        settings: dict[str, Any] = {"encoder": encoder, "language": language}
        n = min(len(fresh), MOST_PICKS)
        self.picks = pick(texts, n, marked=marked, **settings).tolist() if n else []
        self.scorer = FewShotScorer(scale=self.levels, **settings)
        self.results: Results | None = None
        self.expected: Agreement | None = None
        self.screened: pd.DataFrame | None = None
        self._score()

    def next_pick(self, skipped: set[int]) -> int | None:
        unmarked = (at for at in self.picks if np.isnan(self.answers.marks[at]))
        return next((at for at in unmarked if at not in skipped), None)

    def to_review(self) -> list[int]:
        """Return the flagged answers that the teacher has not marked in the app since."""
        reasons = self.results.reasons if self.results else []
        return [
            at for at, why in enumerate(reasons) if why and self.given.count(at) < self._looks(at)
        ]

    def mark(self, at: int, value: float) -> None:
        if value not in self.levels:
            raise ValueError(f"{value} is not on the scale.")
        self.journal.add(
            answer=self.prints[at], name=self.read.names[at], mark=self.plain.score(value)
        )
        self._replay()
        self._score()

    def undo(self) -> int | None:
        """Take back the latest mark, and return the position of its answer."""
        if not self.given:
            return None
        at = self.given[-1]
        self.journal.add(undo=self.prints[at])
        self._replay()
        self._score()
        return at

    def export(self, out: str | Path, fill: bool = False, overwrite: bool = False) -> list[Path]:
        """Write the scored table with the app's marks in it, the report and the scorer."""
        if self.results is None:
            raise ValueError("There are no scores yet. Give at least two different marks first.")
        out = Path(out)
        report, saved = out.with_suffix(".html"), out.with_suffix(".fsaes.json")
        check_sheet_output(self.read.sheet, out, overwrite)
        for path in [report, saved]:
            check_output(path, "--out", [], [self.read.sheet.path], overwrite)
        sheet, answers = self.read.sheet.copy(), self.answers
        cells = {answers.rows[at]: answers.notation.mark(answers.marks[at]) for at in self.given}
        answers = replace(answers, sheet=sheet, score_column=answers.put_marks(sheet, cells))
        results = replace(self.results, answers=answers)
        write_sheet(results.filled() if fill else results.with_columns(), out)
        write_report(results, report)
        results.standard.save(saved)
        return [out, report, saved]

    def _looks(self, at: int) -> int:
        """A surprising mark needs a second look. One from the file has had its first."""
        return 2 if np.isnan(self.read.marks[at]) else 1

    def _replay(self) -> None:
        marks, recorded = self.read.marks.copy(), self.journal.marks()
        here = [(self.position[key], mark) for key, mark in recorded if key in self.position]
        for at, mark in dict(here).items():
            marks[at] = self.plain.value(mark)
            if marks[at] not in self.levels:
                raise ValueError(
                    f"You gave {self.read.names[at]} the mark {mark}, which is not on this scale. "
                    f"Add it to the scale, or move {self.journal.path} away to start again."
                )
        self.given = [at for at, _ in here]
        self.strays = len({key for key, _ in recorded} - set(self.position))
        unreadable = {at: cell for at, cell in self.read.unreadable.items() if at not in self.given}
        self.answers = replace(self.read, marks=marks, unreadable=unreadable)

    def _score(self) -> None:
        answers = self.answers
        self.results, self.expected = None, None
        if len(set(answers.marks[self.written & ~np.isnan(answers.marks)])) < 2:
            return
        if self.screened is None:
            self.scorer.fit(answers.texts, answers.marks)
        else:
            self.scorer.remark(answers.marks)
        standard = Standard(self.scorer, answers.names, answers.notation.words)
        self.results = Results.of(answers, standard, own=True, screened=self.screened)
        self.screened, self.expected = self.results.screened, Agreement.of(self.scorer.left_out_)
