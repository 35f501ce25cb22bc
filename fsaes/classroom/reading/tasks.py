"""Build the questions and the tasks that a plan names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fsaes.classroom.files import limits, titles
from fsaes.classroom.files.documents import UNREADABLE
from fsaes.classroom.files.markup import ELEMENT, holds_html, html_text
from fsaes.classroom.files.submission import PICTURE
from fsaes.classroom.reading.columns import Column
from fsaes.classroom.reading.notation import Notation
from fsaes.classroom.reading.plan import Plan
from fsaes.classroom.reading.pupils import find_pupils, identifying_columns, told_apart
from fsaes.classroom.reading.questions import is_closed, wording_of
from fsaes.classroom.reading.quiz import Pupil, Question, Quiz, Task

UNANSWERED = "<Unanswered>"  # Blackboard's blank
NOT_TYPED = "no text was typed, so the work is in a file or was not handed in"


def make_quiz(plan: Plan, id: Column | None, notes: list[str]) -> Quiz:
    columns = plan.columns
    parts = [""] * len(columns.rows) if plan.labels is None else columns.cells[plan.labels]
    taken = {
        *plan.scores,
        *([] if plan.labels is None else [plan.labels]),
        *(at for found in plan.scores.values() for at in found if at is not None),
    }
    pupils, names = find_pupils(columns, id, parts, taken)
    rows_of: dict[str, list[int]] = {}
    for at, part in enumerate(parts):
        rows_of.setdefault(part, []).append(at)

    for at in [] if plan.labels is None else rows_of.pop("", []):
        if any(columns.cells[text][at] for text in plan.chosen):
            where = f"{columns.sheet.path}, row {columns.rows[at]}"
            raise ValueError(f"{where}: say which question this answers, or delete the row.")
    # Of a row for each option, a pupil's first stands for the question, and has its marks.
    with_options = {part for part, among in rows_of.items() if part and has_options(pupils, among)}
    for part in with_options:
        rows_of[part] = sorted({pupils[at].id: at for at in reversed(rows_of[part])}.values())

    rows = [at for among in rows_of.values() for at in among]
    pupils = told_apart(pupils, names, rows)
    # Pupils who all have equally many questions lack none, even if they drew different ones.
    shares = set(Counter(pupils[at] for at in rows).values())
    is_drawn = len(shares) == 1 and shares != {1}

    every: list[Task] = []
    for column in plan.scores:
        for part, everyones in rows_of.items():
            among = [at for at in everyones if not columns.is_undrawn(column, at)]
            if not among:
                continue
            question = make_question(plan, column, part, among, pupils, names)
            if part and is_drawn:
                question = replace(question, is_from_bank=True)
            if part in with_options:
                question = replace(question, is_closed=True, texts=[""] * len(among))
            every += make_tasks(plan, question, among)
    chosen = [task for task in every if task.text_column in plan.chosen]
    chosen = [task for task in chosen if task.question.part in (plan.parts or rows_of)]
    if not plan.parts and not (plan.is_named and plan.labels is None):
        chosen = open_tasks(plan, chosen)
    opened = {task.question: replace(task.question, is_closed=False) for task in chosen}
    id_columns, name_columns = identifying_columns(columns, id, taken)
    return Quiz(
        columns.sheet,
        pupils=tuple(dict.fromkeys(pupils[at] for at in sorted(rows))),
        tasks=tuple(replace(task, question=opened[task.question]) for task in chosen),
        others=tuple(task for task in every if task not in chosen),
        notes=tuple(notes),
        id_columns=tuple(id_columns),
        name_columns=tuple(name_columns),
    )


def has_options(pupils: list[Pupil], among: list[int]) -> bool:
    """Say whether every pupil has several rows. Second attempts are made by only some."""
    rows = Counter(pupils[at].id for at in among)
    return "" not in rows and min(rows.values()) > 1


def open_tasks(plan: Plan, tasks: list[Task]) -> list[Task]:
    """Leave the closed questions out. A file's only question is marked whatever its kind."""
    found = [task for task in tasks if not task.question.is_closed]
    found = found or [
        task for task in tasks if task.text_column in plan.found.main + plan.chosen[:1]
    ]
    if len({task.question for task in found}) > 1 and found[0].question.is_closed:
        problem = ": every question seems to be closed, with a few answers to choose from"
        raise plan.columns.unclear(problem, "text", plan.chosen)
    return found


def marks_of(plan: Plan, text: int, among: list[int]) -> Sequence[int | None]:
    """Return a question's columns of marks: the teacher's, unless only the platform has any."""
    own = plan.scores[text]
    is_marked = any(at is not None and plan.columns.cells[at][row] for at in own for row in among)
    automatic = None if is_marked or own[1:] else plan.marks.automatic(text, among)
    return own if automatic is None else [automatic]


def make_question(
    plan: Plan, column: int, part: str, among: list[int], pupils: list[Pupil], names: list[str]
) -> Question:
    """`among` picks out its rows from those of the pupils and their names."""
    columns, sheet = plan.columns, plan.columns.sheet
    rows, unreadable = [columns.rows[at] for at in among], columns.named(UNREADABLE)
    texts = ["" if cell == UNANSWERED else cell for cell in sheet.column(column, rows)]
    problems = [""] * len(rows) if unreadable is None else sheet.column(unreadable, rows)
    sheet.keep_as_text(column, rows)
    if is_html := holds_html(texts) or columns.titles[column] == "online text":
        is_quiz = bool(part) or bool(titles.number_of(columns.titles[column]))  # with no files
        pictures = ["<img" in cell for cell in texts]
        texts = [html_text(cell) if ELEMENT.search(cell) else cell for cell in texts]
        problems = [
            PICTURE if has_picture else NOT_TYPED * (not text.strip() and not is_quiz)
            for has_picture, text in zip(pictures, texts, strict=True)
        ]
    for text, row in zip(texts, rows, strict=True):
        limits.check_words(text, f"{sheet.path}, row {row}")

    title = " ".join(part.split()) or columns.title(column)
    score, *_ = scores = marks_of(plan, column, among)
    marks = [""] if score is None else sheet.column(score, rows)
    is_out_of_0 = any(plan.marks.maximum(column, each, among) == 0 for each in scores)
    earns_nothing = is_out_of_0 and not any(Notation().value(cell) > 0 for cell in marks)
    return Question(
        title=f"{title}: {columns.title(column)}" if part and len(plan.scores) > 1 else title,
        column=column,
        part=part,
        tag=f" [{columns.title(column)}]" if len(plan.scores) > 1 else "",
        wording=(title if len(title.split()) > 2 else "") if part else wording_of(columns, column),
        rows=rows,
        pupils=[pupils[at] for at in among],
        names=[names[at] for at in among],
        texts=texts,
        missing={at: why for at, why in enumerate(problems) if why and not texts[at].strip()},
        partial={at: why for at, why in enumerate(problems) if why and texts[at].strip()},
        is_html=is_html,
        is_from_bank=plan.labels is None and len(among) < len(columns.rows),
        is_closed=earns_nothing or is_closed(texts, marks),
    )


def make_tasks(plan: Plan, question: Question, among: list[int]) -> Iterator[Task]:
    columns, text = plan.columns, question.column
    scores, side_by_side = marks_of(plan, text, among), len(plan.scores) > 1
    own_picks = columns.named(f"fsaes_pick{question.tag}")
    # A plain fsaes_pick does not say which question it was for.
    is_plain = len(plan.chosen) == 1 and not any(
        t.startswith("fsaes_pick [") for t in columns.titles
    )
    picks = columns.named("fsaes_pick") if is_plain else own_picks
    picked = np.array([picks is not None and bool(columns.cells[picks][at]) for at in among])

    for turn, score in enumerate(scores):
        others = plan.usual[text] or ([] if side_by_side else plan.marks.partly_marked())
        is_trait = len(scores) > 1 or bool(set(others) - {plan.scores[text][0]})
        trait = columns.title(score) if is_trait and score is not None else ""
        feedback = plan.marks.beside(text, "feedback") if turn == 0 else None
        tag = f" [{trait}]" if trait else question.tag
        notes = ["The answers are HTML, so their tags were left out."] * question.is_html
        is_by_position = plan.usual[text] == [score] and plan.marks.tied(text) != [score]
        if side_by_side and is_by_position:
            notes.append("Check that those marks are this question's, and not the quiz's.")
        if any((row, score) in columns.sheet.formulas for row in question.rows):
            notes.append("Some of the marks are formulas, which are never replaced.")
        yield Task(
            sheet=columns.sheet,
            question=question,
            title=f"{question.title}: {trait}"
            if trait and question.part
            else trait or question.title,
            trait=trait,
            tag=tag,
            score_column=score,
            comment_column=columns.named(f"fsaes_comment{tag}") if feedback is None else feedback,
            maximum=plan.marks.maximum(text, score, among) or None,
            picked=picked,
            notes=notes,
        )
