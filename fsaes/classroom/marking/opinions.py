"""A second opinion on a task's answers: a language model's, or a column of someone else's marks."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fsaes.classroom.files.choices import NeedsChoice, advised
from fsaes.classroom.reading.quiz import Task, counted
from fsaes.classroom.stored.replies import Replies
from fsaes.models.fewshot.opinion import JudgeFunction
from fsaes.models.judge import Judge
from fsaes.models.judge.instructions import instructs
from fsaes.models.runtime.chat import checked
from fsaes.models.scale import Scale

TRUSTED, FAR = 0.3, 1 / 3  # a correlation with the marks; a share of the scale
TITLE_WORDS = 3  # a shorter title, such as "Q1" or "text", says nothing of the question
PATIENT_SECONDS = 600  # a server on a laptop must load its model, and may queue the requests
INSTRUCTS = "seems to instruct the judge, which was not shown that part"


@dataclass(frozen=True)
class Opinions:
    """`marks` has NaN where there is no opinion. `error` says why there are none at all."""

    task: Task
    whose: str
    marks: NDArray
    reasons: list[str]
    instructing: NDArray
    problems: list[str] = field(default_factory=list)
    error: Exception | None = None

    @classmethod
    def none(cls, task: Task, whose: str, error: Exception | None = None) -> "Opinions":
        n = len(task.texts)
        return cls(task, whose, np.full(n, np.nan), [""] * n, np.zeros(n, bool), error=error)

    @classmethod
    def in_column(cls, task: Task, column: int) -> "Opinions":
        cells, whose = task.cells(column), f"column {task.sheet.describe(column)}"
        marks = np.array(list(map(task.notation.value, cells)))
        if np.isnan(marks).all():
            return cls.none(task, whose, ValueError(f"{task.sheet.path}: {whose} has no marks."))
        unread = np.flatnonzero(np.isnan(marks) & np.array(cells, dtype=bool))
        problems = [f"{cells[at]!r} in row {task.rows[at]} is no mark." for at in unread]
        return replace(cls.none(task, whose), marks=marks, problems=problems)

    def as_judge(self, scale: Scale | None) -> JudgeFunction:
        better = scale.direction if scale else 1
        by_text = pd.Series(better * self.marks).groupby(self.task.texts).mean()
        return lambda texts: by_text.reindex(texts).to_numpy()

    def are_on(self, scale: Scale) -> bool:
        given = self.marks[~np.isnan(self.marks)]
        return bool((abs(given - scale.snap(given)) <= scale.step / 2 + 1e-9).all())

    def shown(self, scale: Scale) -> list[str]:
        """Return each opinion as a mark. Those on another scale stay as they are."""
        marks = scale.snap(self.marks) if self.are_on(scale) else self.marks
        return list(map(self.task.notation.score, np.where(np.isnan(self.marks), np.nan, marks)))

    def flags(self, scores: NDArray, scale: Scale, trust: float) -> dict[str, NDArray]:
        """A judge that the marks do not bear out would only raise false alarms."""
        is_far = abs(self.marks - scores) > max(FAR * scale.width, scale.step / 2)
        is_heard = trust >= TRUSTED and self.are_on(scale)
        disagrees = self.task.waiting & is_far & is_heard
        return {INSTRUCTS: self.instructing, f"{self.whose} gives another mark": disagrees}

    def cautions(self, trust: float) -> list[str]:
        if self.error:
            return [f"These scores have no second opinion. {self.error}"]
        found = []
        if self.problems:
            missing = counted(len(self.problems), "answer")
            found.append(f"No opinion from {self.whose} on {missing}: {self.problems[0]}")
        if trust < TRUSTED:
            found.append(
                f"Your marks do not bear out {self.whose} so far, so it counts for little."
            )
        return found


def check_second_opinion(
    judge: str | None, address: str | None, rubric: object, column: object, saved: object
) -> None:
    if not judge and (address is not None or rubric is not None):
        raise ValueError("--judge-url and --rubric are for a judge. Name its model with --judge.")
    if judge and column is not None:
        raise ValueError("There can be one second opinion: --judge or --opinion.")
    if saved is not None and (judge or column is not None):
        raise ValueError("A saved scorer cannot take a second opinion. Leave out --model.")
    if address is not None:
        checked(address)


def judges_scale(task: Task) -> Scale | None:
    """It must not move with the teacher's marks, or every reply would be paid for again."""
    return task.notation.scale or Scale.out_of(task.maximum, np.array([]))


@dataclass
class Examiner:
    """A language model that marks every task. After one failure, it is asked no more."""

    model: str
    address: str | None
    replies: Replies
    failure: Exception | None = None

    def opinions(self, task: Task, references: list[str], rubric: str) -> Opinions:
        if (scale := judges_scale(task)) is None:
            problem = f"The judge must be told which marks {task.title!r} can earn."
            return Opinions.none(task, "the judge", NeedsChoice(problem, "scale"))
        question = task.question
        asked = question.wording or question.title * (len(question.title.split()) >= TITLE_WORDS)
        if not (asked or references or rubric):
            error = ValueError(f"The judge has no question or rubric for {task.title!r}.")
            return Opinions.none(task, "the judge", advised(error, "Give --rubric or --key."))
        judge = Judge(
            asked, references, self.model, self.address, scale=scale, replies=self.replies,
            rubric=f"Mark only this: {task.trait}\n{rubric}" if task.trait else rubric,
            reasons=self.address is not None, progress=True, timeout=PATIENT_SECONDS,
        )  # fmt: skip
        try:
            verdicts = [] if self.failure else judge.verdicts(task.texts)
        except (OSError, ValueError) as error:
            self.failure = error
        if self.failure:
            return Opinions.none(task, "the judge", self.failure)
        marks, reasons, problems = map(list, zip(*verdicts, strict=True))
        instructing = np.array(list(map(instructs, task.texts)))
        return Opinions(
            task, "the judge", np.array(marks), reasons, instructing, list(filter(None, problems))
        )
