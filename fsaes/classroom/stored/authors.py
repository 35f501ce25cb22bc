"""Tell which cells of a column of marks a person typed, and which hold scores that fsaes wrote.

A table is known to be one that fsaes wrote by the journal beside it, or by its very bytes. Any
other table with the same numbers may have been marked by hand, so the teacher is asked.
"""

from collections import Counter
from functools import cached_property

from fsaes.classroom.files.choices import NeedsChoice
from fsaes.classroom.reading.quiz import Task, counted, some
from fsaes.classroom.stored import fills
from fsaes.classroom.stored.fills import BLANK, FILLED, SIGHTED, Fill, MarkCell
from fsaes.classroom.stored.journal import Journal, note_fills
from fsaes.classroom.stored.lines import Line, read_lines, unreadable
from fsaes.classroom.stored.upgrade import upgraded_fills

REPLIES: dict[str | int, str] = {
    "scores": "They are scores that fsaes filled in",
    "marks": "I gave these marks myself",
}


class Authors:
    """`reply` is the teacher's word on cells that are in doubt: "scores" or "marks"."""

    def __init__(self, journal: Journal, reply: str | None = None) -> None:
        if reply not in [None, *REPLIES]:
            raise ValueError(f"filled must be 'scores' or 'marks', not {reply!r}.")
        self.journal, self.quiz, self.reply = journal, journal.quiz, reply
        self.source = fills.digest(journal.path)
        self.lines: list[Line] = read_lines(fills.record_file())
        self.known: dict[Task, dict[int, str]] = {}

    def kinds(self, task: Task) -> dict[int, str]:
        """Return the positions of the cells that are FILLED or SIGHTED."""
        if task not in self.known:
            kinds = {} if task.score_column is None else self._work_out(task, task.score_column)
            self.known[task] = {at: k for at, k in kinds.items() if k in [FILLED, SIGHTED]}
        return self.known[task]

    @cached_property
    def file(self) -> str:
        return fills.file_digest(self.quiz.sheet.path)

    def _work_out(self, task: Task, column: int) -> dict[int, str]:
        recorded, beside = self._recorded(task), self.journal.ledger.fills
        if not (recorded or beside):
            return {}
        cells = fills.mark_cells(task, task.cells(column), {})
        own = Fill(
            fills.question_digest(task), fills.column_digest(task.sheet.header[column]), cells
        )
        recorded = [fill for fill in recorded if self._could_be(fill, own)]
        beside = [fill for fill in beside if self._could_be(fill, own)]

        certain = self._certain(own, recorded, beside)
        kinds: dict[int, str] = {}
        for fill in certain:
            kinds |= own_cells(fill, cells)

        in_doubt = []
        likeliest = most_alike([*recorded, *beside], cells)
        is_being_marked = any(fill.is_reply for fill in certain)
        if likeliest and not self._is_half_marked(likeliest, cells, is_being_marked):
            alike = {at: k for at, k in same_cells(likeliest, cells).items() if at not in kinds}
            in_doubt = [at for at, kind in alike.items() if kind == FILLED]
            kinds |= alike
        if in_doubt and self.reply is None:
            raise self._question(task, in_doubt)
        if self.reply == "marks" and FILLED in kinds.values():
            return self._keep_reply(task, own, {})
        return self._keep_reply(task, own, kinds) if in_doubt else kinds

    def _recorded(self, task: Task) -> list[Fill]:
        try:
            return upgraded_fills(self.lines, self.quiz, task)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise unreadable(fills.record_file()) from error

    def _could_be(self, fill: Fill, own: Fill) -> bool:
        """Say whether a fill was of this class, and of no other column that the table has."""
        if fill.question != own.question and fill.question in self._questions:
            return False
        if fill.column != own.column and fill.column in self._columns:
            return False
        then, now = (Counter(cell.answer for cell in each.cells) for each in [fill, own])
        return (then & now).total() > min(then.total(), now.total()) / 2

    @cached_property
    def _questions(self) -> set[str]:
        return set(map(fills.question_digest, self.quiz.every_task))

    @cached_property
    def _columns(self) -> set[str]:
        return set(map(fills.column_digest, self.quiz.sheet.header))

    def _certain(self, own: Fill, recorded: list[Fill], beside: list[Fill]) -> list[Fill]:
        """Return what is known to be about this very column. The last has the final say."""
        column = own.question, own.column
        beside = [fill for fill in beside if (fill.question, fill.column) == column][-1:]
        # The table that was filled may since have been marked by hand, to the same bytes.
        copies = [
            fill
            for fill in recorded
            if (fill.question, fill.column) == column
            and fill.source != self.source
            and fill.file == self.file
        ][-1:]
        return copies + beside if beside and beside[0].is_reply else beside + copies

    def _is_half_marked(self, fill: Fill, cells: list[MarkCell], is_being_marked: bool) -> bool:
        """In the table that was filled, a gap where the fill has a score shows marking by hand."""
        if fill.source != self.source and not is_being_marked:
            return False
        scored = {cell.answer for cell in fill.cells if cell.kind == FILLED}
        return any(cell.kind == BLANK and cell.answer in scored for cell in cells)

    def _question(self, task: Task, in_doubt: list[int]) -> NeedsChoice:
        rows = some([str(task.rows[at]) for at in in_doubt])
        return NeedsChoice(
            f"{task.sheet.path}, row {rows}: for {task.title!r}, fsaes once filled in the same as "
            f"{counted(len(in_doubt), 'mark')} here. This may be a copy of that table, or you may "
            "have given the same marks yourself.",
            "filled",
            REPLIES,
        )

    def _keep_reply(self, task: Task, own: Fill, kinds: dict[int, str]) -> dict[int, str]:
        cells = fills.mark_cells(task, task.cells(task.score_column), kinds)
        reply = Fill(own.question, own.column, cells, is_reply=True)
        note_fills(self.journal.path, [reply], self.journal.mode)
        return kinds


def most_alike(candidates: list[Fill], cells: list[MarkCell]) -> Fill | None:
    """Return the fill that has most of these marks, and of several the latest."""
    marks = Counter(cell.anyones for cell in cells if cell.kind != BLANK)

    def shared(fill: Fill) -> int:
        return (marks & Counter(cell.anyones for cell in fill.cells)).total()

    return max(reversed(candidates), key=shared, default=None)


def own_cells(fill: Fill, cells: list[MarkCell]) -> dict[int, str]:
    """Return the kind of each mark that a fill had for the same pupil and answer."""
    kind_of = {cell.own: cell.kind for cell in fill.cells}
    return {at: kind_of[cell.own] for at, cell in enumerate(cells) if cell.own in kind_of}


def same_cells(fill: Fill, cells: list[MarkCell]) -> dict[int, str]:
    """Return the kind that a fill had for each of these marks, even if the pupil's id is new."""
    own = own_cells(fill, cells)
    scores = {cell.anyones for cell in fill.cells if cell.kind == FILLED}
    kinds = {}
    for at, cell in enumerate(cells):
        if at in own:
            kinds[at] = own[at]
        elif cell.anyones in scores:
            kinds[at] = FILLED
    return kinds
