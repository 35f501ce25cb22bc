"""Find a quiz's questions: side by side in columns, or in a row for each pupil and question."""

import re
from dataclasses import dataclass

from fsaes.classroom.files import titles
from fsaes.classroom.files.sheet import plain
from fsaes.classroom.reading.columns import SAMPLE, Columns, is_prose
from fsaes.classroom.reading.notation import is_blank, match_mark

MOST_OPTIONS, PUPILS_PER_OPTION = 6, 3
TIMESTAMP = re.compile(r"\d+[-/.]\d+[-/.]\d+,?[ T]\d+:\d\d.{0,25}")


@dataclass
class Found:
    """The columns that hold answers, by how sure that is."""

    main: list[int]  # sentences, by the best evidence that the sheet has
    brief: list[int]  # with marks of their own, or a title like "Answer", but without sentences
    asking: list[int]  # likewise, but with only a title like a question to show for it
    aside: list[int]  # sentences without marks, where the other questions have theirs

    @property
    def questions(self) -> list[int]:
        return sorted([*self.main, *self.brief, *self.asking])


def find_questions(columns: Columns, labels: int | None) -> Found:
    """`labels` is the column that says which question a row is about."""
    if named := columns.sheet.named("text"):
        return Found([columns.chosen("text", "text")] if named[1:] else named, [], [], [])
    if len(columns.titles) == 1:
        return Found([0], [], [], [])
    ties = columns.ties
    others = {at for tied in ties.values() for at in tied} | {labels}
    others |= {*columns.titled(titles.PUPILS), *columns.titled(titles.COMMENTS)}
    if labels is not None:  # the question's wording may stand beside its number
        others |= set(columns.titled(titles.QUESTIONS))
    possible = [at for at in columns.own if at not in others and not are_dates(columns, at)]
    worded = [at for at in possible if has_words(columns.cells[at])]
    prose = [at for at in worded if is_prose(columns.cells[at])]
    asked = [at for at in possible if ties[at] or titles.ANSWERS.fullmatch(columns.titles[at])]

    # A column of marks that fsaes added shows nothing about the questions that lack one.
    exported = [at for at in asked if ties[at] != [columns.named(f"score [{columns.title(at)}]")]]
    if set(exported) & set(prose):
        # Beside "Essay", "Q1" and "Why?" are questions too, until a column of marks says otherwise.
        has_marks = any(ties[at] for at in exported) or columns.titled(titles.MARKS)
        alike = [at for at in prose if re.match(r"q\d|.*\?", columns.titles[at]) and not has_marks]
        main = [at for at in prose if at in asked or at in alike]
    else:
        main = [at for at in worded if at in asked or at in prose]
    unmarked = [at for at in worded if not titles.MARKS.fullmatch(columns.titles[at])]
    main = main or (unmarked if len(unmarked) == 1 else asked)
    rest = [at for at in possible if at not in main and at not in asked and columns.distinct(at)]
    return Found(
        main,
        brief=[at for at in asked if at not in main],
        asking=[at for at in rest if is_asking(columns.titles[at]) and not exported],
        aside=[at for at in rest if at in prose and exported and not is_wording(columns, at)],
    )


def is_asking(title: str) -> bool:
    """A pupil's "How sure are you?" holds numbers, but they are not the teacher's marks."""
    return ("?" in title or len(title.split()) > 2) and not titles.NOT_ASKING.search(title)


def are_dates(columns: Columns, at: int) -> bool:
    """A question may ask for a date, but only a platform notes the time of day with it."""
    return bool(columns.distinct(at)) and all(map(TIMESTAMP.fullmatch, columns.distinct(at)))


def has_words(cells: list[str]) -> bool:
    return not all(is_blank(cell) or match_mark(cell) for cell in cells[:SAMPLE])


def is_wording(columns: Columns, at: int) -> bool:
    return bool(titles.QUESTIONS.fullmatch(columns.titles[at].rstrip("0123456789 _")))


def wording_of(columns: Columns, answers: int) -> str:
    """Return the question as the pupils saw it: from "Question 2" for "Answer 2", or the title."""
    title = columns.titles[answers]
    for at in columns.own:
        is_its_own = titles.number_of(columns.titles[at]) == titles.number_of(title)
        if at != answers and is_its_own and is_wording(columns, at):
            (wording, *more) = columns.distinct(at) or {""}
            if not more and len(wording.split()) > 2 and not columns.titles[at].count(" id"):
                return wording
    is_sentence = len(title.split()) > 3 or "?" in title
    return columns.title(answers) if is_sentence else columns.long_titles[answers]


def find_labels(columns: Columns) -> int | None:
    """Return the column that says which question each row answers, if the rows differ in that."""
    # Beside "text", as fsaes lays a table out, it counts even if few pupils drew each question.
    labels = columns.named("question")
    if labels is not None and columns.named("text") is not None:
        cells = columns.cells[labels]
        if len(columns.distinct(labels)) > 1 and has_words(cells) and columns.titled(titles.PUPILS):
            return labels

    rows = len(columns.rows)
    ids = max(columns.titled(titles.PUPILS), key=lambda at: len(columns.distinct(at)), default=None)
    pupils = columns.cells[ids] if ids is not None else []

    pupils_repeat = 0 < len(set(pupils)) <= rows / 2
    is_one_pupil = len(set(pupils)) == 1  # as in late work

    def pairs_with_pupils(at: int) -> bool:
        """Each pupil has several rows, and one for nearly every value of this column."""
        pairs = len(set(zip(pupils, columns.cells[at], strict=False)))
        possible = len(set(pupils)) * len(columns.distinct(at))
        other = re.search(rf"attempt|try|date|time|{titles.MARK}", columns.titles[at])
        return not (other or is_one_pupil) and pairs > max(
            0.9 * rows, 0.7 * possible, len(set(pupils))
        )

    found = [
        at
        for at in columns.own
        if (pupils_repeat or sum(map(bool, columns.cells[at])) > rows / 2)
        and 2 <= len(columns.distinct(at)) <= (rows if is_one_pupil else rows / 2)
        and (titles.QUESTIONS.fullmatch(columns.titles[at]) or pairs_with_pupils(at))
    ]
    if not found and ids is not None and 2 <= len(set(pupils)) < rows / len(set(pupils)) / 2:
        # There are a few ids, each with a class's answers.
        return ids if columns.titles[ids] == "id" else None
    # Of "Question ID" and "Question", the wording makes the better title.
    return max(
        found,
        key=lambda at: (
            is_wording(columns, at),
            len(columns.distinct(at)),
            len(columns.cells[at][0]),
        ),
        default=None,
    )


def is_closed(texts: list[str], marks: list[str]) -> bool:
    """Say whether pupils chose among options, or a platform has marked their few words already."""
    written = [plain(text) for text in texts if text.strip()]
    # Ticked boxes come as "red;green" or "red, green".
    options = {option for text in written for option in re.split(r"; ?|, ?", text)}
    few = min(len(options), len(set(written))) <= min(
        MOST_OPTIONS, len(written) / PUPILS_PER_OPTION
    )
    found = [match_mark(cell) for cell in marks]
    is_marked = all(mark and mark["number"] for mark in found)
    earns_something = any(mark and (mark["number"] or "").strip("0.,") for mark in found)
    is_brief = sum(len(text.split()) for text in written) <= 3 * len(written)
    return few or (is_marked and earns_something and is_brief)
