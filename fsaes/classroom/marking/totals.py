"""Each pupil's total: the scored questions, and the marks that the file has for the others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsaes.classroom.files import titles
from fsaes.classroom.files.sheet import plain
from fsaes.classroom.marking.session import Session
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.quiz import Pupil, Task


@dataclass
class Totals:
    parts: dict[Task, NDArray]  # each answer's score, or NaN
    by_pupil: dict[Pupil, float]  # NaN while a part is missing. Empty where nothing adds up

    @classmethod
    def of(cls, session: Session) -> "Totals":
        quiz, parts = session.quiz, {}
        for task in sorted(quiz.every_task, key=lambda t: (t.text_column, t.rows[0])):
            scores = scored(session, task) if task in quiz.tasks else standing(task)
            if task in quiz.tasks or task.maximum or not np.isnan(scores).all():
                scores[list(task.unreadable)] = np.nan
                parts[task] = scores
        own: dict[Pupil, list[float]] = {pupil: [] for pupil in quiz.pupils}
        for task, scores in parts.items():
            for pupil, score in zip(task.question.pupils, scores, strict=True):
                own[pupil].append(score)
        is_whole = all(task in parts or task.question.is_closed for task in quiz.others)
        is_wanted = is_whole or len(quiz.tasks) > 1 or quiz.sheet.named("fsaes_total")
        has_several = max(map(len, own.values())) > 1 or any(t.question.is_from_bank for t in parts)
        can_add = has_several and not any(task.notation.words for task in parts)
        if not (is_wanted and can_add):
            return cls(parts, {})
        for task in parts:  # a pupil who lacks a question has no total, unless it is from a bank
            for pupil in [] if task.question.is_from_bank else set(own) - set(task.question.pupils):
                own[pupil].append(np.nan)
        sums = (sum(each) if each else np.nan for each in own.values())
        return cls(parts, {pupil: round(total, 6) for pupil, total in zip(own, sums, strict=True)})

    def unlike_the_files(self) -> list[Pupil]:
        """Return the pupils whose marks are all in the file, and do not add up to its own total."""
        theirs, is_open = {}, set()
        for task in self.parts:
            columns = (
                at for at, t in enumerate(task.sheet.header) if titles.OWN_TOTAL.fullmatch(plain(t))
            )
            cells, marks = task.cells(next(columns, None)), task.in_file.values
            for at, pupil in enumerate(task.question.pupils):
                theirs[pupil] = Notation().value(cells[at])
                is_open |= {pupil} if marks[at] != task.marks[at] else set()
        checked = (pupil for pupil in self.by_pupil if pupil in theirs and pupil not in is_open)
        return [pupil for pupil in checked if abs(theirs[pupil] - self.by_pupil[pupil]) > 0.05]


def scored(session: Session, task: Task) -> NDArray:
    assessment = session.assess(task)
    scores = assessment.final()
    if assessment.problem and task.in_file.zeros_are_blank:  # its picks may not be marked yet
        scores[[at for at in np.flatnonzero(scores == 0) if at not in task.in_app.values]] = np.nan
    return scores


def standing(task: Task) -> NDArray:
    """Return the marks of a question that is left alone, or else what an earlier run gave it."""
    earlier = task.sheet.named(f"fsaes_score{task.tag}")
    scores = [task.notation.value(cell) for cell in task.cells(next(iter(earlier), None))]
    return np.where(np.isnan(task.marks), scores, task.marks)
