"""Each pupil's total: the scored questions, and the marks that the file has for the others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsaes.classroom.marking.session import Session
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
            if task in quiz.tasks or not np.isnan(scores).all():
                scores[list(task.unreadable)] = np.nan
                parts[task] = scores
        own: dict[Pupil, list[float]] = {pupil: [] for pupil in quiz.pupils}
        for task, scores in parts.items():
            for pupil, score in zip(task.question.pupils, scores, strict=True):
                own[pupil].append(score)
        is_whole = all(task in parts or task.question.is_closed for task in quiz.others)
        is_wanted = is_whole or len(quiz.tasks) > 1 or quiz.sheet.named("fsaes_total")
        can_add = max(map(len, own.values())) > 1 and not any(t.notation.words for t in parts)
        if not (is_wanted and can_add):
            return cls(parts, {})
        sums = (sum(each) if len(each) == len(parts) else np.nan for each in own.values())
        return cls(parts, {pupil: round(total, 6) for pupil, total in zip(own, sums, strict=True)})


def scored(session: Session, task: Task) -> NDArray:
    assessment = session.assess(task)
    scores = assessment.final()
    if assessment.problem and task.in_file.zeros_are_blank:  # its picks may not be marked yet
        scores[[at for at in np.flatnonzero(scores == 0) if at not in task.in_app.values]] = np.nan
    return scores


def standing(task: Task) -> NDArray:
    """Return a closed question's marks, or what an earlier run gave an open one."""
    if task.question.is_closed:
        return task.marks
    earlier = task.sheet.named(f"fsaes_score{task.tag}")
    return np.array([task.notation.value(cell) for cell in task.cells(next(iter(earlier), None))])
