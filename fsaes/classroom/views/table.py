"""The teacher's own table, with what a session adds to it."""

from dataclasses import replace
from html import escape
from pathlib import Path

import numpy as np

from fsaes.classroom.files import write_sheet
from fsaes.classroom.marking.assessment import SCORES, Assessment
from fsaes.classroom.marking.session import Session
from fsaes.classroom.marking.totals import Totals
from fsaes.classroom.reading.quiz import Question, Task
from fsaes.classroom.stored.fills import (
    FILLED,
    SIGHTED,
    Fill,
    column_digest,
    file_digest,
    mark_cells,
    question_digest,
    record,
)
from fsaes.classroom.stored.journal import journal_of, note_fills


class Output:
    """A copy of a session's sheet. From the start, it has the marks that were given in the app."""

    def __init__(self, session: Session) -> None:
        self.session, self.tasks, every = session, session.quiz.tasks, session.quiz.every_task
        self.sheet = session.quiz.sheet.copy()
        self.mark_columns = {task: task.score_column for task in every}
        self.filled = {task: dict(task.in_file.filled) for task in every}
        for task in self.tasks:
            if (given := task.in_app.values) or task.score_column is not None:
                self.put_marks(task, {at: task.notation.mark(mark) for at, mark in given.items()})
                self.filled[task] = {
                    at: c for at, c in self.filled[task].items() if at not in given
                }

    def put(self, task: Task, name: str, cells: dict[int, str], numeric: bool = False) -> None:
        """Set a column's cells by position, adding the column if it is not there."""
        self.sheet.set_column(name, {task.rows[at]: cell for at, cell in cells.items()}, numeric)

    def put_marks(self, task: Task, cells: dict[int, str], name: str = "") -> int:
        """Set cells in a task's column of marks, and return its position."""
        if (column := self.mark_columns[task]) is None:
            name = task.trait or name or f"score{task.tag}"
            # A "score" that is there already was not found to hold this question's marks.
            if task.sheet.named(name) and not task.trait:
                name = f"score [{task.tag[2:-1] or task.sheet.header[task.text_column]}]"
            column = self.mark_columns[task] = self.sheet.set_column(name, {})
        self.sheet.set_cells(column, {task.rows[at]: cell for at, cell in cells.items()})
        if not task.notation.words:
            self.sheet.numeric.add(column)
        return column

    def put_picks(self, picks: dict[Question, list[int]]) -> None:
        """Number the picks, beside a column for their marks."""
        is_one = len({question.column for question in picks}) == 1
        for question, picked in picks.items():
            first, *_ = tasks = self.session.quiz.tasks_of(question)
            # A plain "score" shows whose it is only by standing before the question's own picks.
            is_first = not self.sheet.named(f"fsaes_pick{question.tag}")
            for task in tasks:
                self.put_marks(task, {}, "score" if is_one and is_first else "")
            # An earlier pick that got a 0 must stay known as marked, where other zeros are not.
            is_zero = [task.in_file.zeros_are_blank & (task.marks == 0) for task in tasks]
            order = dict(enumerate(np.where(np.any(is_zero, axis=0), "done", "").tolist()))
            order |= {at: str(turn) for turn, at in enumerate(picked, start=1)}
            for tag in dict.fromkeys([question.tag, "" if is_one else question.tag]):
                self.put(first, f"fsaes_pick{tag}", order, numeric=True)

    def put_scores(self, totals: Totals) -> None:
        assessed = list(map(self.session.assess, self.tasks))
        for each in assessed:
            name, rank = f"fsaes_rank{each.task.tag}", each.rank
            if rank is not None or self.sheet.named(name):  # scores take the place of an order
                cells = [""] * len(each.reasons) if rank is None else list(map(str, rank))
                cells = ["" if at in each.task.missing else cell for at, cell in enumerate(cells)]
                self.put(each.task, name, dict(enumerate(cells)), numeric=True)
        done = [
            each
            for each in assessed
            if not each.problem or not each.task.waiting.any() or each.rank is not None
        ]
        new = [each for each in done if each.task.waiting.any()] or done
        for assessment in done:
            is_only = len(new) == 1 and assessment is new[0]
            for tag in dict.fromkeys(["" if is_only else assessment.task.tag, assessment.task.tag]):
                self._put_assessment(assessment, tag)
        if totals.by_pupil:
            write = self.tasks[0].notation.score
            for task in totals.parts:
                sums = (write(totals.by_pupil[pupil]) for pupil in task.question.pupils)
                self.put(task, "fsaes_total", dict(enumerate(sums)), numeric=True)

    def fill(self) -> None:
        """Put the scores into the blank marks, and change no other mark."""
        self.sheet.is_for_import = True
        for task in self.tasks:
            scores = self.session.assess(task).machine["score"][task.waiting].dropna()
            cells = {
                at: task.notation.mark(score)
                for at, score in zip(scores.index, scores, strict=True)
            }
            if cells:
                self.put_marks(task, cells)
                self.filled[task] |= cells
            self._empty_held(task)

    def put_comments(self, may_add: bool) -> None:
        for task in self.tasks:
            comments = task.in_app.comments
            if task.comment_column is not None:
                cells = {task.rows[at]: as_cell(task, text) for at, text in comments.items()}
                self.sheet.set_cells(task.comment_column, cells)
            elif may_add and any(comments.values()):
                cells = {at: as_cell(task, text) for at, text in comments.items()}
                self.put(task, f"fsaes_comment{task.tag}", cells)

    def write(self, path: Path, overwrite: bool) -> None:
        """Write the table, and note which marks are really scores: first here, then beside it."""
        fills, session = self._fills(), self.session

        def note_on_this_computer(draft: Path) -> None:
            if helped := [fill for fill in fills if fill.has_help]:
                file = file_digest(draft)
                record([replace(fill, file=file) for fill in helped])

        write_sheet(self.sheet, path, overwrite, session.mode, note_on_this_computer)
        if any(self.filled.values()) or journal_of(path).exists():
            note_fills(journal_of(path), fills, session.mode)

    def _empty_held(self, task: Task) -> None:
        """An earlier run's score, or a platform's 0, must not stand in for the awaited mark."""
        cells = task.cells(task.score_column)
        for at in self.session.assess(task).held:
            if task.notation.is_mark(cells[at]):
                self.put_marks(task, {at: ""})
                self.filled[task].pop(at, None)

    def _fills(self) -> list[Fill]:
        fills = []
        for task, column in self.mark_columns.items():
            if column is not None:
                written = [cell.strip() for cell in self.sheet.column(column, task.rows)]
                kinds = dict.fromkeys(task.sighted, SIGHTED)
                kinds |= dict.fromkeys(self.filled[task], FILLED)
                about = question_digest(task), column_digest(self.sheet.header[column])
                cells = mark_cells(task, written, kinds)
                fills.append(Fill(*about, cells, self.session.authors.source))
        return fills

    def _put_assessment(self, assessment: Assessment, tag: str) -> None:
        task, notation = assessment.task, assessment.task.notation
        for name in SCORES:
            cells = dict(enumerate(map(notation.score, assessment.final(name))))
            self.put(task, f"fsaes_{name}{tag}", cells, numeric=not notation.words)
        nearest = [found[0].name if found else "" for found in assessment.nearest]
        columns = {"nearest": nearest, "review": assessment.reasons, "by": assessment.by.tolist()}
        if assessment.opinions and assessment.scale:
            columns["opinion"] = assessment.opinions.shown(assessment.scale)
            if any(assessment.opinions.reasons):
                columns["opinion_reason"] = assessment.opinions.reasons
        for name in ["opinion", "opinion_reason"]:  # an earlier run's would now mislead
            if self.sheet.named(f"fsaes_{name}{tag}"):
                columns.setdefault(name, [""] * len(nearest))
        for name, column in columns.items():
            self.put(task, f"fsaes_{name}{tag}", dict(enumerate(column)))


def as_cell(task: Task, comment: str) -> str:
    """A platform that exports answers as HTML reads its feedback as HTML too."""
    return escape(comment, quote=False).replace("\n", "<br>") if task.question.is_html else comment
