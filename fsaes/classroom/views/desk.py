"""Where the teacher is in the app: the question, the step, and the answer on show."""

import re
import unicodedata
from copy import copy

import numpy as np
from numpy.typing import NDArray

from fsaes.classroom.marking.assessment import Assessment
from fsaes.classroom.marking.session import Session
from fsaes.classroom.reading.quiz import Question, Task
from fsaes.models.fewshot.priors import likely_kind

PICKS, CHECK, EXPORT = "picks", "check", "export"
SMALL_CLASS, FEW_PICKS, MANY_PICKS, MOST_PICKS = 60, 10, 20, 500
MOST_LISTED, NOT_FOUND = 400, 4


def searchable(text: str) -> str:
    """Return a text without its capitals and accents."""
    if text.isascii():
        return text.casefold()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def misfit(wanted: list[str], name: str, text: str) -> int:
    """Return how loosely the worst of a search's words fits: "ann" finds Ann, Anna, then Joanna."""
    words = [*name.split(), *re.findall(r"\w+", name)]

    def looseness(word: str) -> int:
        if word in words:
            return 0
        if any(each.startswith(word) for each in words):
            return 1
        if word in name:
            return 2
        return 3 if word in text else NOT_FOUND

    return max(map(looseness, wanted))


class Desk:
    """An answer is shown with all of its question's traits, so that it is read once."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.picks: dict[Question, list[int]] = {}
        waiting = (task.question for task in session.quiz.tasks if task.is_unfinished)
        self.turn_to(next(waiting, session.quiz.questions[0]))

    def another(self) -> "Desk":
        other = copy(self)
        other.picks, other.skipped, other.search = dict(self.picks), set(self.skipped), ""
        return other

    def refresh(self) -> None:
        """Take in another window's work, and stay at the answer unless it has settled a pick."""
        self.session.refresh()
        if self.current is None or (self.step == PICKS and not self.waiting[self.current]):
            self.go(CHECK if self.step == PICKS and self.has_enough else self.step)

    def turn_to(self, question: Question) -> None:
        self.question, self.tasks = question, self.session.quiz.tasks_of(question)
        self.goal = FEW_PICKS if len(question.texts) <= SMALL_CLASS else MANY_PICKS
        self.is_essays = likely_kind(question.texts) == "essays"
        self.skipped: set[int] = set()
        self.go(CHECK if self.has_enough else PICKS)

    def go(self, step: str) -> None:
        self.step, self.search = step, ""
        self.current: int | None = None
        if step == PICKS:
            self.skipped = set()
            self.goal = max(self.goal, self.marked + 5 * self.has_enough)
        if not self.unscaled:
            self.current = self.next_pick() if step == PICKS else self.next_to_check(self.listed())

    @property
    def unscaled(self) -> Task | None:
        """The first task that cannot be marked until it has a scale which fits its marks."""
        return next((t for t in self.tasks if t.error or t.notation.scale is None), None)

    @property
    def assessments(self) -> list[Assessment]:
        return list(map(self.session.assess, self.tasks))

    @property
    def waiting(self) -> NDArray:
        return np.any([task.waiting for task in self.tasks], axis=0)

    @property
    def excused(self) -> int:
        return len(set.intersection(*(set(task.unreadable) for task in self.tasks)))

    @property
    def marked(self) -> int:
        """How many different, written answers have all their marks."""
        done = ~np.isnan([task.marks for task in self.tasks]).any(axis=0) & self.question.written
        return len({self.question.copies[at][0] for at in np.flatnonzero(done)})

    @property
    def has_enough(self) -> bool:
        if self.unscaled:
            return False
        if not (self.waiting & self.question.written).any():
            return True
        return self.marked >= self.goal and not any(each.problem for each in self.assessments)

    def next_pick(self) -> int | None:
        if self.question not in self.picks:
            # The picks ignore the journal, so that they come in the same order after a restart.
            self.picks[self.question] = self.session.picks(self.question, MOST_PICKS, True)
        waiting = self.waiting
        left = (at for at in self.picks[self.question] if waiting[at] and at not in self.skipped)
        return next(left, None)

    def listed(self) -> list[int]:
        """Return the answers that the search finds, with those that it finds by name first.

        Those without a score lead, and the rest run from best to worst.
        """
        merit, estimate = np.zeros((2, len(self.question.texts)))
        for each in self.assessments:
            better = each.scale.direction if each.scale else 1
            merit += better * each.final()
            estimate += better * each.machine["estimate"].fillna(0).to_numpy()
            estimate -= 0 if each.rank is None else each.rank
        order = np.lexsort([-estimate, -np.nan_to_num(merit, nan=np.inf)])
        if not (wanted := searchable(self.search).split()):
            return order.tolist()
        question, misfits = self.question, {}
        for at in order.tolist():
            name = searchable(f"{question.pupils[at].name} {question.names[at]}")
            misfits[at] = misfit(wanted, name, searchable(question.texts[at]))
        return sorted((at for at in misfits if misfits[at] != NOT_FOUND), key=misfits.__getitem__)

    @property
    def flagged(self) -> list[int]:
        return list(filter(self.is_flagged, self.listed()))

    def is_flagged(self, at: int) -> bool:
        return any(each.reasons[at] for each in self.assessments)

    def next_flagged(self) -> None:
        self.current = next(filter(self.is_flagged, self.onward(self.listed())), self.current)

    def onward(self, order: list[int]) -> list[int]:
        """Return a list from just after the current answer, going round to the top."""
        after = order.index(self.current) + 1 if self.current in order else 0
        return order[after:] + order[:after]

    def on_screen(self) -> list[int]:
        """Return the part of a long list that lies around the current answer."""
        order = self.listed()
        middle = order.index(self.current) if self.current in order else 0
        start = max(min(middle - MOST_LISTED // 2, len(order) - MOST_LISTED), 0)
        return order[start : start + MOST_LISTED]

    def next_to_check(self, order: list[int]) -> int | None:
        """Return the next that waits, or whose marks conflict."""
        waiting, conflicts = self.waiting, {at for t in self.tasks for at in t.in_app.conflicts}
        return next((at for at in self.onward(order) if waiting[at] or at in conflicts), None)

    def active(self) -> Task:
        """The trait that a key marks: the first that the current answer lacks."""
        lacking = (t for t in self.tasks if self.current is not None and t.waiting[self.current])
        return next(lacking, self.tasks[0])

    def give(self, marks: dict[Task, float], together: bool | None = None) -> None:
        """Mark the current answer. Once it has all its marks, move on."""
        if (at := self.current) is None:
            return
        order, was_waiting = self.listed() if self.step == CHECK else [], self.waiting[at]
        in_view = [
            t for t in marks if self.step == CHECK and self.session.assess(t).shows_score(at)
        ]
        for task, mark in marks.items():
            self.session.mark(task, at, mark, together, sighted=task in in_view)
        is_correcting_a_trait = not was_waiting and len(marks) < len(self.tasks)
        if not self.waiting[at] and not is_correcting_a_trait:
            self.current = self.next_pick() if self.step == PICKS else self.next_to_check(order)

    def skip(self) -> None:
        if self.step == PICKS and self.current is not None:
            self.skipped.add(self.current)
            self.current = self.next_pick()
        elif self.step == CHECK:
            self.current = self.next_to_check(self.listed())

    def move(self, by: int) -> None:
        if self.step == CHECK and not self.unscaled and (order := self.listed()):
            here = order.index(self.current) if self.current in order else -1
            self.current = order[int(np.clip(here + by, 0, len(order) - 1))]

    def find(self, search: str) -> None:
        self.search = search
        if (order := self.listed()) and (search or self.current not in order):
            self.current = order[0]

    def undo(self) -> None:
        """Take back the latest mark, whichever question it was for, and show its answer."""
        if (latest := self.session.latest()) is None:
            return
        if (question := latest[0].question) is not self.question or self.step not in [PICKS, CHECK]:
            self.turn_to(question)
        self.current = at = self.session.undo(question)
        self.skipped -= {at}
