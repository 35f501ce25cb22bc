"""Ask a language model for its opinion of each task."""

from dataclasses import dataclass

import numpy as np

from fsaes.classroom.files.choices import NeedsChoice, advised
from fsaes.classroom.marking.opinions import Opinions
from fsaes.classroom.reading.quiz import Task
from fsaes.classroom.stored.replies import Replies
from fsaes.models.judge import Judge
from fsaes.models.runtime.chat import checked
from fsaes.models.scale import Scale

TITLE_WORDS = 3  # a shorter title, such as "Q1" or "text", says nothing of the question
PATIENT_SECONDS = 600  # a server on a laptop must load its model, and may queue the requests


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
        return Opinions(task, "the judge", np.array(marks), reasons, list(filter(None, problems)))
