"""Find what belongs to a question: its marks, its maximum and its feedback."""

import re
from collections import Counter

from fsaes.classroom.files import titles
from fsaes.classroom.files.sheet import NUMBER
from fsaes.classroom.reading.columns import Columns, is_prose
from fsaes.classroom.reading.notation import Notation, as_number, is_blank, match_mark
from fsaes.classroom.reading.questions import Found

FEWEST_MARKS = 10  # under an unknown title. Fewer numbers could be anything.


class MarkColumns:
    """`notations` are the ways in which this file's marks may be written."""

    def __init__(self, columns: Columns, found: Found, notations: list[Notation]) -> None:
        self.columns, self.found = columns, found
        self.counts = {at: count_marks(columns.cells[at], notations) for at in columns.own}

    def marked(self) -> list[int]:
        return [at for at, count in self.counts.items() if count]

    def partly_marked(self) -> list[int]:
        return list(filter(self.has_gaps, self.marked()))

    def of(self, text: int, was_named: bool) -> list[int]:
        """Return the columns that could hold the marks for the answers in this one."""
        if tied := self.tied(text):  # any "Score" is then the whole quiz's
            return tied
        found, score = self.found, self.columns.named("score")
        rivals = {*found.main, *found.brief} - {text}
        if score is not None and (owner := self.owner(score)) is not None:
            return [score] if owner == text else []
        if rivals:  # marks that nothing ties to a question may be another's, or the total
            own = score is not None and was_named and self.has_gaps(score)
            return [score] if own and score is not None else []
        untied = self.untied(text)
        if score is not None and score != text and not all(map(is_blank, self.cells(score))):
            untied = [self.columns.chosen("score", "score")]
        asked = {at for at in found.asking if "?" in self.columns.titles[at]} - {text}
        return [at for at in untied if self.has_gaps(at) or not asked]

    def tied(self, text: int) -> list[int]:
        title = self.columns.titles
        tied = [at for at in self.columns.ties[text] if self.kind(at, text) == "marks"]
        tied = self.by_hand(tied)
        waiting = [at for at in tied if any(map(match_mark, self.cells(at)))]
        blank = [
            at for at in tied if not self.columns.distinct(at) or titles.MARKS.match(title[at])
        ]
        found = [at for at in tied if self.counts[at]] or waiting or blank or tied[:1]
        return found or [at for at in [text + 1] if self.owner(at) == text]

    def by_hand(self, found: list[int]) -> list[int]:
        """Blackboard has "Auto Score" and "Manual Score", of which the teacher fills the second."""
        return [at for at in found if not self.columns.titles[at].startswith("auto")] or found

    def automatic(self, text: int, among: list[int]) -> int | None:
        """Return the column in which the platform has marked all of these rows, if there is one."""
        for at in self.columns.ties[text] or self.columns.titled(titles.MARKS):
            cells = [self.cells(at)[row] for row in among]
            is_done = not any(map(is_blank, cells)) and any(cell.strip("0.,") for cell in cells)
            if self.columns.titles[at].startswith("auto") and is_done:
                return at
        return None

    def owner(self, at: int | None) -> int | None:
        """Return the question that a column like "Mark" belongs to by where it stands."""
        columns, questions = self.columns, self.found.questions
        if at is None or at not in columns.own or not self.is_titled(at):
            return None
        following = "".join(columns.titles[at + 1 : at + 2])
        for text in questions if columns.titles[at] == "score" else []:
            if following == f"fsaes_pick [{columns.title(text).casefold()}]":
                return None if self.has_other_marks(text) else text
        # After the last question, a lone "Score" is more likely the total.
        followed = [
            text for text in questions if text + 1 in columns.own and self.is_titled(text + 1)
        ]
        return at - 1 if at - 1 in followed and followed[0] != questions[-1] else None

    def has_other_marks(self, text: int) -> bool:
        return any(self.kind(at, text) == "marks" for at in self.columns.ties[text])

    def untied(self, text: int) -> list[int]:
        title, rows = self.columns.titles, len(self.columns.rows)
        taken = {text, *(at for tied in self.columns.ties.values() for at in tied)}
        taken |= {at for at in self.found.asking if "?" in title[at]}
        possible = [
            at
            for at in self.columns.own
            if at not in taken and not titles.NOT_MARKS.search(title[at])
        ]

        def is_likely(at: int) -> bool:
            if self.before_maximum(at):
                return self.counts[at] > 0 or any(map(is_blank, self.cells(at)))
            is_school_year = title[at] == "grade" and not any(map(is_blank, self.cells(at)))
            return self.is_titled(at) and not is_school_year

        likely = self.by_hand(list(filter(is_likely, possible)))
        # A teacher's marks leave gaps, which ages and the like do not.
        gappy = [at for at in possible if FEWEST_MARKS <= self.counts[at] < 0.9 * rows]
        short = [at for at in likely if not is_prose(self.cells(at))]
        return [at for at in likely if self.counts[at]] or short[-1:] or gappy

    def beside(self, text: int, kind: str) -> int | None:
        """Return the question's column of "feedback" or its "maximum"."""
        tied = [at for at in self.columns.ties[text] if self.kind(at, text) == kind]
        if not tied and {*self.found.main, *self.found.brief} <= {text}:
            taken = {text, *(at for ties in self.columns.ties.values() for at in ties)}
            short = (at for at in self.columns.own if len(self.columns.titles[at].split()) <= 3)
            tied = [at for at in short if at not in taken and self.kind(at, None) == kind]
            tied = [at for at in tied if "?" not in self.columns.titles[at]]
        return next(iter(tied), None)

    def maximum(self, text: int, score: int | None, among: list[int]) -> float | None:
        """Return the most that an answer can earn. `among` picks out its question's rows."""
        stated = self.beside(text, "maximum")
        if score is not None:
            marks = (match_mark(self.cells(score)[at]) for at in among)
            if tops := Counter(mark["top"] for mark in marks if mark and mark["top"]):
                return as_number(tops.most_common(1)[0][0])
            # Canvas heads the marks "5.0", and Moodle "Grade/5.00".
            if NUMBER.fullmatch(points := self.columns.titles[score].rpartition("/")[2].strip()):
                return as_number(points)
            stated = score + 1 if stated is None and self.before_maximum(score) else stated
        cells = set() if stated is None else {self.cells(stated)[at] for at in among} - {""}
        return as_number(min(cells)) if len(cells) == 1 and NUMBER.fullmatch(min(cells)) else None

    def kind(self, at: int, text: int | None) -> str:
        title = self.columns.titles[at]
        rest = title if text is None else title.replace(self.columns.titles[text], "")
        if titles.ABOUT_AN_ANSWER.search(rest):
            return "other"
        if titles.FEEDBACK.search(rest):
            return "feedback"
        return "maximum" if titles.MAXIMUM.search(rest) else "marks"

    def cells(self, at: int) -> list[str]:
        return self.columns.cells[at]

    def is_titled(self, at: int) -> bool:
        title = self.columns.titles[at]
        is_question = at in self.found.questions
        return (
            bool(titles.MARKS.fullmatch(title))
            and not titles.NOT_MARKS.search(title)
            and not is_question
        )

    def has_gaps(self, at: int) -> bool:
        return self.counts[at] < len(self.columns.rows)

    def before_maximum(self, at: int) -> bool:
        """Say whether the next column is one number throughout, like Moodle's "Maximum Grade"."""
        cells = set(self.cells(at + 1)) if at + 1 < len(self.columns.titles) else set()
        return len(cells) == 1 and bool(re.fullmatch(r"\d+[.,]00", cells.pop()))


def count_marks(cells: list[str], notations: list[Notation]) -> int:
    """Return how many of a column's cells are marks, or 0 where it mostly holds other things."""
    uses = Counter(cells)
    marks = {cell for cell in uses if any(notation.is_mark(cell) for notation in notations)}
    count, others = sum(uses[cell] for cell in marks), set(uses) - marks
    return count if count > sum(not is_blank(cell) for cell in others) else 0
