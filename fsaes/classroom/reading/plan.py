"""Settle which columns to use, from those that were found and those that the teacher named."""

from collections.abc import Sequence

from fsaes.classroom.files.choices import NeedsChoice
from fsaes.classroom.files.sheet import plain
from fsaes.classroom.reading.columns import Column, Columns
from fsaes.classroom.reading.mark_columns import MarkColumns
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.questions import find_labels, find_questions


class Plan:
    """Columns are given by position.

    labels : the column that says which question a row answers, if there is one.
    parts : the questions in that column which the teacher named.
    chosen : the columns of answers to work on. Unless `is_named`, they include closed questions.
    scores : for each column of answers, chosen or not, its columns of marks, or [None].
    usual : the same, as they would be without the teacher's say.
    """

    def __init__(
        self, columns: Columns, notations: list[Notation], texts: list[Column], scores: list[Column]
    ) -> None:
        self.columns, self.labels = columns, find_labels(columns)
        self.found = find_questions(columns, self.labels)
        self.marks = MarkColumns(columns, self.found, notations)
        self.parts: list[str] = []
        named = [at for name in texts if (at := self._text(name)) is not None]
        named_marks = [columns.chosen(name, "score", self.marks.marked) for name in scores]
        if named_marks and not named:
            named = self._questions_of(named_marks)
        self.is_named, self.chosen = bool(named), list(dict.fromkeys(named or self.found.questions))
        if not self.chosen:
            raise columns.unclear(" has no column named 'text', and none of sentences", "text")
        if set(self.chosen) & set(named_marks):
            raise columns.unclear(": the answers and the marks need different columns", "score")
        self.labels = None if self.labels in self.chosen else self.labels

        every = sorted({*self.chosen, *self.found.questions} - set(named_marks))
        self.usual = {at: self.marks.of(at, at in named and len(named) == 1) for at in every}
        settled = self.usual | self._shared_out(list(dict.fromkeys(named_marks)))
        self.scores: dict[int, Sequence[int | None]] = {at: settled[at] or [None] for at in settled}
        for at in [] if named_marks else self.chosen:
            if len(found := settled[at]) > 1 and not self.marks.tied(at):
                raise columns.unclear(
                    f": {len(found)} columns could hold the marks", "score", found
                )
        self.notes = [
            f"Column {columns.sheet.describe(at)} was left alone: it has no column of marks."
            for at in self.found.aside
            if not self.is_named
        ]

    def _text(self, name: Column) -> int | None:
        """Return the column with this name, or else note the question that has it."""
        try:
            return self.columns.chosen(name, "text", lambda: self.found.questions)
        except NeedsChoice:
            if self.labels is None:
                raise
        parts, start = list(dict.fromkeys(self.columns.cells[self.labels])), plain(str(name))
        found = [part for part in parts if plain(part) == start]
        found = found or [part for part in parts if plain(part).startswith(start)]
        if len(found) != 1:
            problem = f"{self.columns.sheet.path} has no one column or question named {name!r}."
            raise NeedsChoice(problem, "text", {part: repr(part) for part in parts})
        self.parts += found
        return None

    def _questions_of(self, scores: list[int]) -> list[int]:
        owners = {at: text for text in self.found.questions for at in self.marks.tied(text)}
        if set(scores) <= set(owners):
            return [owners[at] for at in scores]
        if len(main := self.found.main) > 1:
            raise self.columns.unclear(
                f": {len(main)} columns could hold the answers", "text", main
            )
        return main

    def _shared_out(self, scores: list[int]) -> dict[int, list[int]]:
        """One question takes all the named marks, as traits. Several take one each, in order."""
        if not scores or len(self.chosen) == 1:
            return {self.chosen[0]: scores} if scores else {}
        tied = {text: [at for at in scores if at in self.marks.tied(text)] for text in self.chosen}
        if all(tied.values()) and sum(map(len, tied.values())) == len(scores):
            return tied
        if len(scores) != len(self.chosen):
            problem = f": {len(self.chosen)} questions need as many columns of marks, in order"
            raise self.columns.unclear(problem, "score")
        return {text: [at] for text, at in zip(self.chosen, scores, strict=True)}
