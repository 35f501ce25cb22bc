"""A sheet's columns, and how one is named: by its title, the start of that, or its number."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from statistics import mean

from fsaes.classroom.files import titles
from fsaes.classroom.files.choices import NeedsChoice
from fsaes.classroom.files.sheet import NUMBER, Sheet, plain
from fsaes.classroom.reading.notation import is_blank

PROSE_WORDS = 4  # on average. Names and dates have fewer.
WORD = re.compile(r"(?<!\S)[^\w\s]*[^\W\d][^\s\d]*(?!\S)")  # without a digit in it
SAMPLE = 500  # rows, and characters of a cell, that are enough to show a column's kind

Column = str | int


def is_prose(cells: list[str]) -> bool:
    """Say whether cells hold sentences that differ. A question, a status or a date does not."""
    cells = cells[:SAMPLE]
    written = [cell[:SAMPLE] for cell in cells if not is_blank(cell)]
    wordings = {tuple(WORD.findall(cell)) for cell in written}
    varied = len(wordings) > max(len(cells) / 4, len(written) / 2)
    return varied and mean(map(len, wordings)) >= PROSE_WORDS


def long_titles(sheet: Sheet, rows: list[int]) -> list[str]:
    """Return the second heading, if there is one, for the columns with titles like Q1."""
    second = sheet.rows[sheet.header_at + 1] if rows[0] > sheet.header_at + 2 else []
    return [
        second[at].strip() if second and re.fullmatch(r"q\d+", plain(title)) else ""
        for at, title in enumerate(sheet.header)
    ]


def without_copy_numbers(header: list[str]) -> list[str]:
    """Saved through pandas, the second of two columns that are headed 3.0 has become 3.0.1."""
    stems = [re.sub(r"\.\d+$", "", title) for title in header]
    return [
        stem if stem in header[:at] and NUMBER.fullmatch(stem) else title
        for at, (title, stem) in enumerate(zip(header, stems, strict=True))
    ]


class Columns:
    """The cells of these rows, by the position of their column.

    `opinions` are the columns of someone else's marks, which are never taken for the teacher's.
    """

    def __init__(self, sheet: Sheet, rows: list[int], opinions: Iterable[Column] = ()) -> None:
        self.sheet, self.rows = sheet, rows
        self.titles = without_copy_numbers(list(map(plain, sheet.header)))
        self.long_titles = long_titles(sheet, rows)
        self.cells = [
            [cell.strip() for cell in sheet.column(at, rows)] for at in range(len(self.titles))
        ]
        self.own = [at for at, title in enumerate(self.titles) if not title.startswith("fsaes_")]
        self.opinions = [self.chosen(name, "opinion") for name in opinions]
        self.own = [at for at in self.own if at not in self.opinions]

    def titled(self, pattern: re.Pattern[str]) -> list[int]:
        return [
            at
            for at in self.own
            if pattern.fullmatch(self.titles[at]) or pattern.fullmatch(plain(self.long_titles[at]))
        ]

    def named(self, name: str) -> int | None:
        name = plain(name)
        return self.titles.index(name) if name in self.titles else None

    def title(self, at: int) -> str:
        """Return a column's title on one line, numbered if an earlier column has the same."""
        title = " ".join(self.sheet.header[at].split()) or f"column {at + 1}"
        earlier = self.titles[:at].count(self.titles[at])
        return f"{title} ({earlier + 1})" if earlier else title

    def distinct(self, at: int) -> set[str]:
        return set(self.cells[at]) - {""}

    @cached_property
    def ties(self) -> dict[int, list[int]]:
        """For each column, those that an export ties to a question in it: marks and the like."""
        answered = {titles.number_of(self.titles[at]) for at in self.titled(titles.ANSWERS)}
        ties: dict[int, list[int]] = {at: [] for at in range(len(self.titles))}
        blocks = {at: block for at in self.own if (block := self.block(at))}
        for at in set(self.own).difference(blocks, *blocks.values()):
            title = self.titles[at]
            if not title or titles.PUPILS.fullmatch(title) or re.fullmatch(titles.MARK, title):
                continue
            # "Mark 2" belongs to "Answer 2", and not to "Question 2" beside it.
            by_number = titles.ANSWERS.fullmatch(title) or titles.number_of(title) not in answered
            tied = self.titled(titles.tied_to(plain(self.title(at)), bool(by_number)))
            # Canvas heads the next column with the question's points.
            points = [at + 1 for title in self.titles[at + 1 : at + 2] if NUMBER.fullmatch(title)]
            ties[at] = [other for other in tied if other != at] + points
        return ties | blocks

    def block(self, at: int) -> list[int]:
        """Return the other columns of a question, in the exports that give each several."""
        if self.titles[at - 1 : at] + self.titles[at + 1 : at + 3] == titles.AROUND_AN_ITEM:
            return [at - 2, at - 1, at + 1, at + 2]
        if stem := re.fullmatch(r"((?:question |q)[\d.]+ )(response|answer)", self.titles[at]):
            return [
                each for each in self.own if each != at and self.titles[each].startswith(stem[1])
            ]
        return []

    def is_undrawn(self, text: int, row: int) -> bool:
        """Canvas leaves a question from a bank without points where a pupil did not get it."""
        is_item = self.titles[text + 1 : text + 3] == titles.AROUND_AN_ITEM[1:]
        return is_item and not (self.cells[text][row] or self.cells[text + 1][row])

    def unclear(self, problem: str, field: str, among: Iterable[int] = ()) -> NeedsChoice:
        columns = list(among) or [at for at in self.own if self.titles[at]]
        options: dict[str | int, str] = {at + 1: self.sheet.describe(at) for at in columns}
        return NeedsChoice(f"{self.sheet.path}{problem}.", field, options)

    def chosen(self, name: Column, field: str, suited: Callable[[], list[int]] = list) -> int:
        """Return the column with this name, number or prefix. `suited` settles a shared prefix."""
        at = self._find(name, field, suited)
        if field != "opinion" and at in self.opinions:
            raise self.unclear(": the second opinion needs a column of its own", "opinion")
        return at

    def _find(self, name: Column, field: str, suited: Callable[[], list[int]]) -> int:
        found = [] if isinstance(name, int) else self.sheet.named(name)
        if len(found) > 1:
            problem = f", row {self.sheet.header_at + 1}: {len(found)} columns are named {name!r}"
            raise self.unclear(problem, field, found)
        if not found and str(name).isdecimal() and 1 <= int(name) <= len(self.titles):
            return int(name) - 1
        start = plain(str(name))
        found = found or [at for at, title in enumerate(self.titles) if title.startswith(start)]
        if len(found) > 1:
            found = sorted(set(found) & set(suited())) or found
        if not found:
            raise self.unclear(f" has no column named {name!r}", field)
        if len(found) > 1:
            raise self.unclear(f": {len(found)} columns start with {name!r}", field, found)
        return found[0]
