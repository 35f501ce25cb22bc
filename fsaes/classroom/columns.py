"""Find the answers, the marks and the ids in a sheet: by a name, or else by their shape."""

import re
from collections.abc import Callable
from statistics import mean

from fsaes.classroom.files.sheet import NUMBER, Sheet, plain
from fsaes.classroom.notation import MARK, Notation, is_blank

PROSE_WORDS = 4  # on average. Names and dates have fewer.
WORD = re.compile(r"(?<!\S)[^\w\s]*[^\W\d][^\s\d]*(?!\S)")  # without a digit in it
ID_TITLE = re.compile(r"\b(id|identifier|name|username|e-?mail|student|pupil)\b")
MARK_TITLE = re.compile(r"(score|mark|grade|points)s?\b")
NOT_A_MARK_TITLE = re.compile(r"\b(id|max\w*|total|age|year|level|number|attempt)\b")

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
        found = [at for at in found if at in suited()] or found
    if not found:
        raise unclear(sheet, f" has no column named {name!r}", flag)
    if len(found) > 1:
        raise unclear(sheet, f": {len(found)} columns start with {name!r}", flag, found)
    return found[0]


def prose_columns(sheet: Sheet) -> list[int]:
    """Return the columns that hold sentences, different from row to row, in most rows."""
    sample, counts = sheet.row_numbers[:500], {}
    for at in own_columns(sheet):
        cells = [cell[:500] for cell in sheet.column(at, sample) if not is_blank(cell)]
        if cells and mean(len(WORD.findall(cell)) for cell in cells) >= PROSE_WORDS:
            counts[at] = len(set(cells))
    # A question's text repeats, and feedback is written for a few.
    return [at for at, count in counts.items() if count > max(counts.values()) / 2]


def find_text(sheet: Sheet, name: Column | None) -> int:
    if name is not None or sheet.named("text"):
        return chosen(
            sheet, "text" if name is None else name, "--text", lambda: prose_columns(sheet)
        )
    found = prose_columns(sheet) if len(sheet.header) > 1 else [0]
    if not found:
        raise unclear(sheet, " has no column named 'text', and none of sentences", "--text")
    if len(found) > 1:
        raise unclear(sheet, f": {len(found)} columns could hold the answers", "--text", found)
    return found[0]


def count_marks(sheet: Sheet, at: int, notation: Notation) -> int:
    """Return how many of a column's cells are marks, or 0 where it mostly holds other things."""
    cells = [cell for cell in sheet.column(at) if not is_blank(cell)]
    marks = sum(notation.is_mark(cell) for cell in cells)
    others = {cell for cell in cells if not notation.is_mark(cell)}
    return marks if marks > len(others) else 0


def beside_question(sheet: Sheet, text: int) -> list[int]:
    """Return the columns that a quiz's export ties to the question in this one."""
    question = re.escape(plain(sheet.header[text]))
    tied = re.compile(rf"{question} \[.*\]|.* - {question}")  # "Why? [Score]", "Points - Why?"
    found = [at for at, title in enumerate(sheet.header) if tied.fullmatch(plain(title))]
    # Canvas heads the next column with the question's points.
    following = sheet.header[text + 1 : text + 2]
    return found + [text + 1 for title in following if NUMBER.fullmatch(title.strip())]


def find_score(sheet: Sheet, name: Column | None, text: int, notation: Notation) -> int | None:
    """Return the column of marks, or None where the sheet has none yet."""
    others = [at for at in own_columns(sheet) if at != text]

    def with_marks() -> list[int]:
        return [at for at in others if count_marks(sheet, at, notation)]

    if name is not None:
        return chosen(sheet, name, "--score", with_marks)

    marked, tied = with_marks(), beside_question(sheet, text)
    titles = {at: plain(sheet.header[at]) for at in others}
    titled = [at for at in others if MARK_TITLE.match(titles[at])]
    # Any "Score" beside the question's own column is the whole quiz's.
    if tied:
        used = [at for at in tied if any(map(MARK.fullmatch, sheet.column(at)))]
        found = [at for at in tied if at in marked] or used or tied[:1]
    elif (named := sheet.named("score")) and not all(map(is_blank, sheet.column(named[0]))):
        return chosen(sheet, "score", "--score")
    else:
        # A teacher's marks leave gaps. A full column of numbers may be an age, or a school grade.
        marked = [at for at in marked if not NOT_A_MARK_TITLE.search(titles[at])]
        rows = len(sheet.row_numbers)
        gappy = [at for at in marked if count_marks(sheet, at, notation) < 0.9 * rows]
        unfinished = [at for at in titled if at in gappy or at not in marked]
        found = [at for at in titled if at in gappy] or unfinished[:1] or gappy
    if len(found) > 1:
        raise unclear(sheet, f": {len(found)} columns could hold the marks", "--score", found)
    return found[0] if found else None


def find_id(sheet: Sheet, name: Column | None, taken: list[int | None]) -> int | None:
    if name is not None or sheet.named("id"):
        return chosen(sheet, "id" if name is None else name, "--id")
    for at in own_columns(sheet):
        cells = [cell.strip() for cell in sheet.column(at)]
        distinct = len(set(cells) - {""}) > 0.9 * len(cells) and max(map(len, cells)) <= 80
        if at not in taken and distinct and ID_TITLE.search(plain(sheet.header[at])):
            return at
    return None
