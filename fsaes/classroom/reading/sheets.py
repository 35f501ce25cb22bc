"""From a file to a quiz: choose its sheet and its rows, and let a plan settle the columns."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fsaes.classroom.files import limits, read_sheets, titles
from fsaes.classroom.files.choices import NeedsChoice
from fsaes.classroom.files.sheet import Sheet, filled, plain
from fsaes.classroom.reading.columns import Column, Columns
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.plan import Plan
from fsaes.classroom.reading.quiz import Quiz, counted, some
from fsaes.classroom.reading.random_questions import sorted_by_question
from fsaes.classroom.reading.rows import count_headings, count_totals
from fsaes.classroom.reading.tasks import make_quiz

Named = Column | Sequence[Column] | None


def listed(names: Named) -> list[Column]:
    return [] if names is None else [names] if isinstance(names, str | int) else list(names)


def read_quiz(
    file: str | Path,
    notations: list[Notation],
    *,
    text: Named = None,
    score: Named = None,
    opinion: Named = None,
    id: Column | None = None,
    sheet: str | None = None,
    language: str = "en",
    encoding: str | None = None,
) -> Quiz:
    """Find the pupils, the questions and their columns. `read_marks` then reads a task's marks."""
    texts, scores = listed(text), listed(score)
    names = [str(name) for name in [*(texts or ["text"]), *(scores or ["score"]), id or "id"]]
    table = choose_tab(read_sheets(Path(file), names, language, encoding), sheet, texts)
    if not (numbers := table.row_numbers):
        raise ValueError(f"{file} has a header but no answers. Put one in each row below it.")
    pupils = numbers[count_headings(table, numbers) :]
    table = sorted_by_question(Columns(table, pupils), texts) or table
    numbers = table.row_numbers
    add_traits(table, scores)
    notations = [*notations, own := listed_scale(table)]
    headings = count_headings(table, numbers)
    plan = Plan(Columns(table, numbers[headings:], listed(opinion)), notations, texts, scores)
    first = plan.chosen[0]
    totals = count_totals(table, plan.columns.rows, plan.chosen, plan.scores[first][0])
    if totals:
        plan = Plan(
            Columns(table, numbers[headings:-totals], listed(opinion)), notations, texts, scores
        )
    limits.check_count(len(plan.columns.rows) * len(plan.chosen), table.path)

    notes = table.notes + header_notes(table, first) + plan.notes
    for rows, kind in [(numbers[:headings], "a heading"), (numbers[::-1][:totals], "a total")]:
        if rows:
            notes.append(
                f"Taken as {kind}, and not as a pupil: row {some(list(map(str, sorted(rows))))}."
            )
    return with_opinions(replace(make_quiz(plan, id, notes), notation=own), plan.columns)


def with_opinions(quiz: Quiz, columns: Columns) -> Quiz:
    """Each column of marks takes one column of opinions, in order."""
    if not columns.opinions:
        return quiz
    places = list(dict.fromkeys((task.text_column, task.score_column) for task in quiz.tasks))
    if {at for place in places for at in place} & set(columns.opinions):
        raise columns.unclear(": the second opinion needs a column of its own", "opinion")
    if len(places) != len(columns.opinions):
        needed = counted(len(places), "column")
        raise columns.unclear(f": give {needed} of opinions, one for each question", "opinion")
    of = dict(zip(places, columns.opinions, strict=True))
    return quiz.with_each(
        lambda task: replace(task, opinion_column=of.get((task.text_column, task.score_column)))
    )


def listed_scale(sheet: Sheet) -> Notation:
    """Moodle's worksheet repeats its scale in each row: a mark on each line, the worst first."""
    for at in sheet.named("scale"):
        first, *others = {cell.strip() for cell in sheet.column(at, sheet.row_numbers)}
        if not others and len(marks := first.splitlines()) > 1:
            return Notation.from_scale(marks)
    return Notation()


def choose_tab(sheets: list[Sheet], tab: str | None, texts: list[Column]) -> Sheet:
    """Return the tab that is named, or else the only one with answers in it."""
    if sheets[0].tab is None or (tab is None and len(sheets) == 1):
        return sheets[0]
    if tab is None:
        found = [sheet for sheet in sheets if has_answers(sheet, texts)]
    else:
        found = [sheet for sheet in sheets if plain(str(sheet.tab)) == plain(tab)]
    if len(found) != 1:
        options: dict[str | int, str] = {str(sheet.tab): repr(sheet.tab) for sheet in sheets}
        raise NeedsChoice(f"{sheets[0].path} has several sheets.", "sheet", options)
    return found[0]


def has_answers(sheet: Sheet, texts: list[Column]) -> bool:
    if len(sheet.header) == 1 or not sheet.row_numbers:  # a tab of notes
        return False
    try:
        Plan(Columns(sheet, sheet.row_numbers), [Notation()], texts, [])
    except NeedsChoice as choice:
        return choice.field != "text"
    return True


def add_traits(sheet: Sheet, scores: list[Column]) -> None:
    """Give a column to each of several traits, if the sheet has none of them yet."""
    new = [str(name) for name in scores if not str(name).isdecimal()]
    if len(new) > 1 and not any(plain(t).startswith(plain(n)) for t in sheet.header for n in new):
        for name in new:
            sheet.set_column(name, {})
        sheet.notes.append(f"There were no columns for {', '.join(new)}, so they were added.")


def header_notes(sheet: Sheet, text: int) -> list[str]:
    """Say which row is the header, unless that is beyond doubt."""
    usual = any(titles.USUAL.fullmatch(plain(title)) for title in sheet.header)
    if not any(map(filled, sheet.rows[: sheet.header_at])) and (usual or "?" in sheet.header[text]):
        return []
    return [f"Row {sheet.header_at + 1} was taken as the header, so the pupils start below it."]
