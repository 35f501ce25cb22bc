"""Find the answers, the marks and the ids in a sheet: by a name, or else by their shape."""

import re
from collections.abc import Callable
from statistics import mean

from fsaes.classroom.files import titles
from fsaes.classroom.files.sheet import NUMBER, Sheet, plain
from fsaes.classroom.notation import Notation, is_blank, match_mark

PROSE_WORDS = 4  # on average. Names and dates have fewer.
WORD = re.compile(r"(?<!\S)[^\w\s]*[^\W\d][^\s\d]*(?!\S)")  # without a digit in it
FEWEST_MARKS = 10  # under an unknown title. Fewer numbers could be anything.

Column = str | int


class UnclearColumn(ValueError):
    """The teacher must say which column is meant."""


def unclear(sheet: Sheet, problem: str, flag: str, among: list[int] | None = None) -> UnclearColumn:
    columns = among or [at for at, title in enumerate(sheet.header) if title.strip()]
    return UnclearColumn(
        f"{sheet.path}{problem}. {'They' if among else 'Its columns'} are "
        f"{', '.join(map(sheet.describe, columns))}. "
        f"Choose one with {flag} and its name, the start of its name, or its number."
    )


def own_columns(sheet: Sheet) -> list[int]:
    return [at for at, title in enumerate(sheet.header) if not plain(title).startswith("fsaes_")]


def chosen(sheet: Sheet, name: Column, flag: str, suited: Callable[[], list[int]] = list) -> int:
    """Return the column with this name, number or prefix. `suited` may settle a shared prefix."""
    found = [] if isinstance(name, int) else sheet.named(name)
    if len(found) > 1:
        problem = f", row {sheet.header_at + 1}: {len(found)} columns are named {name!r}"
        raise unclear(sheet, problem, flag, found)
    if not found and str(name).isdecimal() and 1 <= int(name) <= len(sheet.header):
        return int(name) - 1
    start = plain(str(name))
    found = found or [at for at, title in enumerate(sheet.header) if plain(title).startswith(start)]
    if len(found) > 1:
        found = sorted(set(found) & set(suited())) or found
    if not found:
        raise unclear(sheet, f" has no column named {name!r}", flag)
    if len(found) > 1:
        raise unclear(sheet, f": {len(found)} columns start with {name!r}", flag, found)
    return found[0]


def titled(sheet: Sheet, pattern: re.Pattern[str]) -> list[int]:
    return [at for at in own_columns(sheet) if pattern.fullmatch(plain(sheet.header[at]))]


def beside_question(sheet: Sheet, at: int) -> list[int]:
    """Return the columns that an export ties to the question in this one."""
    if not (question := plain(sheet.header[at])) or titles.PUPILS.fullmatch(question):
        return []
    # Canvas heads the next column with the question's points.
    following = [
        at + 1 for title in sheet.header[at + 1 : at + 2] if NUMBER.fullmatch(title.strip())
    ]
    return titled(sheet, titles.tied_to(question)) + following


def is_prose(cells: list[str]) -> bool:
    """Say whether cells hold sentences that differ. A question, a status or a date does not."""
    written = [cell[:500] for cell in cells if not is_blank(cell)]
    wordings = {tuple(WORD.findall(cell)) for cell in written}
    varied = len(wordings) > max(len(cells) / 4, len(written) / 2)
    return varied and mean(map(len, wordings)) >= PROSE_WORDS


def answer_columns(sheet: Sheet) -> list[int]:
    """Return the columns that could hold the answers, by the best evidence that the sheet has."""
    sample = sheet.row_numbers[:500]
    ties = {at: beside_question(sheet, at) for at in own_columns(sheet)}
    others = {at for tied in ties.values() for at in tied}
    others |= {*titled(sheet, titles.PUPILS), *titled(sheet, titles.COMMENTS)}
    cells = {at: sheet.column(at, sample) for at in ties if at not in others}
    worded = [at for at in cells if not all(is_blank(c) or match_mark(c) for c in cells[at])]
    prose = [at for at in worded if is_prose(cells[at])]
    as_answers, as_marks = titled(sheet, titles.ANSWERS), titled(sheet, titles.MARKS)
    asked = [at for at in worded if ties[at] or at in as_answers]
    if found := [at for at in asked if at in prose] or sorted({*asked, *prose}):
        return found
    unmarked = [at for at in worded if at not in as_marks]
    return unmarked if len(unmarked) == 1 else []


def find_text(sheet: Sheet, name: Column | None) -> int:
    if name is not None or sheet.named("text"):
        name = "text" if name is None else name
        return chosen(sheet, name, "--text", lambda: answer_columns(sheet))
    found = answer_columns(sheet) if len(sheet.header) > 1 else [0]
    if not found:
        raise unclear(sheet, " has no column named 'text', and none of sentences", "--text")
    if len(found) > 1:
        raise unclear(sheet, f": {len(found)} columns could hold the answers", "--text", found)
    return found[0]


def count_marks(cells: list[str], notation: Notation) -> int:
    """Return how many of a column's cells are marks, or 0 where it mostly holds other things."""
    marks = sum(map(notation.is_mark, cells))
    others = {cell for cell in cells if not is_blank(cell) and not notation.is_mark(cell)}
    return marks if marks > len(others) else 0


def before_maximum(sheet: Sheet, at: int) -> bool:
    """Say whether the next column is one number throughout, like Moodle's "Maximum Grade"."""
    cells = set(sheet.column(at + 1)) if at + 1 < len(sheet.header) else set()
    return len(cells) == 1 and bool(re.fullmatch(r"\d+[.,]00", cells.pop()))


def find_score(sheet: Sheet, name: Column | None, text: int, notation: Notation) -> int | None:
    """Return the column of marks, or None where no column clearly is that."""
    cells = {at: sheet.column(at) for at in own_columns(sheet) if at != text}
    counts = {at: count_marks(cells[at], notation) for at in cells}
    marked = [at for at in cells if counts[at]]
    if name is not None:
        return chosen(sheet, name, "--score", lambda: marked)

    named = [at for at in sheet.named("score") if at != text]
    if tied := beside_question(sheet, text):  # any "Score" is then the whole quiz's
        waiting = [at for at in tied if any(map(match_mark, cells[at]))]
        found = [at for at in tied if at in marked] or waiting or tied[:1]
    elif named and not all(map(is_blank, cells[named[0]])):
        return chosen(sheet, "score", "--score")
    elif len(answer_columns(sheet)) > 1:  # an untied mark could be another question's
        found = named[:1]
    else:
        found = untied_marks(sheet, cells, counts)
    if len(found) > 1:
        raise unclear(sheet, f": {len(found)} columns could hold the marks", "--score", found)
    return found[0] if found else None


def untied_marks(sheet: Sheet, cells: dict[int, list[str]], counts: dict[int, int]) -> list[int]:
    title = {at: plain(sheet.header[at]) for at in cells}
    possible = [at for at in cells if not titles.NOT_MARKS.search(title[at])]
    rows = len(sheet.row_numbers)

    def is_likely(at: int) -> bool:
        if before_maximum(sheet, at):
            return counts[at] > 0 or any(map(is_blank, cells[at]))
        is_school_year = title[at] == "grade" and not any(map(is_blank, cells[at]))
        return bool(titles.MARKS.fullmatch(title[at])) and not is_school_year

    likely = list(filter(is_likely, possible))
    # A teacher's marks leave gaps, which ages and the like do not.
    gappy = [at for at in possible if FEWEST_MARKS <= counts[at] < 0.9 * rows]
    short = [at for at in likely if not is_prose(cells[at])]
    return [at for at in likely if counts[at]] or short[:1] or gappy


def find_id(sheet: Sheet, name: Column | None, taken: list[int | None]) -> int | None:
    if name is not None or sheet.named("id"):
        return chosen(sheet, "id" if name is None else name, "--id")
    for at in titled(sheet, titles.PUPILS):
        cells = [cell.strip() for cell in sheet.column(at)]
        if at not in taken and len(set(cells) - {""}) > 0.9 * len(cells):
            return at
    return None
