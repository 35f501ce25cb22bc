"""Tell a teacher, in plain words, what was done and how far the scores can be trusted."""

from textwrap import fill, shorten
from typing import Any

import numpy as np

from fsaes.classroom.agreement import TOO_FEW
from fsaes.classroom.marking.assessment import Assessment
from fsaes.classroom.marking.session import Session
from fsaes.classroom.marking.totals import Totals
from fsaes.classroom.reading.quiz import Question, counted, some
from fsaes.classroom.stored.placing import Unplaced


def of_picks(session: Session, picks: dict[Question, list[int]]) -> list[str]:
    paragraphs, quiz = [], session.quiz
    for question in quiz.questions:
        tasks, picked = quiz.tasks_of(question), picks.get(question, [])
        if len(quiz.questions) > 1:
            paragraphs.append(f"== {heading(question, question.title)}")
        lines = [f"Mark these {len(picked)} answers (most useful first), then run fsaes score:", ""]
        for at in picked:
            row, name = f"row {question.rows[at]}", question.pupils[at].name
            text = shorten(question.texts[at][:500], 60, placeholder="...")
            lines.append(f"  {row:<9} {name * (name != row)}  {text}")
        errors = [f"Left alone. {task.error}" for task in tasks if task.error]
        paragraphs += ["\n".join(lines)] if picked else errors or ["Nothing is left to mark."]
        paragraphs += dict.fromkeys(p for t in tasks for p in [t.columns_used(), *t.warnings()])
    return [*paragraphs, *session.assumptions(), *about_unplaced(session)]


def heading(question: Question, title: str) -> str:
    return title if question.wording in ["", title] else f"{title}: {question.wording}"


def flags_to_repeat(session: Session, options: dict[str, Any]) -> list[str]:
    kept = ["earlier", "filled"]  # in the journal
    flags = [f"--{name}" for name in options if options[name] is not None and name not in kept]
    said = [f"Give fsaes score the same {' and '.join(flags)}."] if flags else []
    if "--zeros" not in flags and any(t.in_file.zeros_are_blank for t in session.quiz.tasks):
        said.append("Add --zeros unmarked to fsaes score, so that the other zeros are not learnt.")
    return said


def why_unscored(assessment: Assessment) -> str:
    if assessment.rank is None:
        return f"Left alone. {assessment.problem}"
    return (
        "Too few marks for scores. The answers were put in order by the model answer instead, with "
        "1 for the best (fsaes_rank). With a scale, three marks give scores."
    )


def of_scores(session: Session) -> list[str]:
    paragraphs, tasks = [], session.quiz.tasks
    for task, assessment in zip(tasks, map(session.assess, tasks), strict=True):
        if len(tasks) > 1:
            paragraphs.append(f"== {heading(task.question, task.title)}")
        if assessment.problem:
            paragraphs += [why_unscored(assessment), *assessment.cautions()]
            continue
        done = what_was_done(assessment)
        if task.notation.scale is None and not (assessment.is_saved or task.maximum):
            done += " If your scale has other scores, list them with --scale."
        paragraphs += [f"{done} {task.columns_used()}", " ".join(trust(assessment))]
        paragraphs += assessment.cautions()
        if rows := [
            str(row) for row, why in zip(task.rows, assessment.reasons, strict=True) if why
        ]:
            paragraphs.append(f"To look at yourself: row {some(rows)}.")
    whole = [*session.assumptions(), *about_totals(Totals.of(session))]
    if whole and len(tasks) > 1:
        paragraphs.append("== The whole quiz")
    return [*paragraphs, *whole, *about_unplaced(session)]


def count_unplaced(unplaced: list[Unplaced]) -> str:
    counts = {
        kind: sum(bool(each.value(kind)) for each in unplaced) for kind in ["mark", "comment"]
    }
    things = [counted(n, kind) for kind, n in counts.items() if n] or ["settings"]
    return f"Saved earlier, and not used: {' and '.join(things)}"


def about_unplaced(session: Session) -> list[str]:
    if not (unplaced := session.unplaced):
        return []
    advice = "Say whose they are in fsaes mark, or add --earlier ignore to leave them out."
    if any(each.is_in_doubt for each in unplaced):
        advice = "Add --earlier use if this is the same quiz, or --earlier ignore if it is not."
    return [f"== {count_unplaced(unplaced)}", *map(str, unplaced), advice]


def what_was_done(assessment: Assessment) -> str:
    task, scale = assessment.task, assessment.scale
    levels = [task.notation.score(level) for level in scale.levels] if scale else []
    shown = levels if len(levels) <= 12 else [*levels[:3], "...", levels[-1]]
    listed = (" < " if task.notation.words else " ").join(shown)
    whose, marks = "your", (~np.isnan(task.marks)).sum()
    if assessment.is_saved:
        whose, marks = "the saved scorer's", len(assessment.marked)
    in_app = f" ({len(task.in_app.values)} given in the app)" if task.in_app.values else ""
    scored = counted((assessment.by[task.waiting] == "scorer").sum(), "answer")
    second, opinions = "", assessment.opinions
    if opinions and not np.isnan(opinions.marks[task.waiting]).all():
        second = f" and the opinion of {opinions.whose}"
    return f"Scored {scored} from {whose} {marks} marks{in_app}{second}, on the scale {listed}."


def trust(assessment: Assessment) -> list[str]:
    """Return a sentence in the teacher's terms, and then the figures behind it."""
    if not assessment.task.waiting.any():
        return ["No answer is waiting for a mark."]
    if (expected := assessment.expected) is None:
        return [TOO_FEW]
    return [
        *([str(expected.changes)] if expected.changes else []),
        f"The agreement to expect with your own marking is {expected} (1 is perfect, 0 is "
        f"chance). {expected.verdict}",
        f"Length alone would reach about {assessment.length_alone:.2f}.",
    ]


def about_totals(totals: Totals) -> list[str]:
    if not totals.by_pupil:
        in_words = len(totals.parts) > 1 and any(task.notation.words for task in totals.parts)
        return ["There is no total, since words cannot be added up."] * in_words
    closed = sum(task.question.is_closed for task in totals.parts)
    said = f"A pupil's total adds up their marks for {len(totals.parts)} parts"
    said += f", with those of {counted(closed, 'closed question')}." if closed else "."
    if blank := sum(np.isnan(total) for total in totals.by_pupil.values()):
        said += f" It is blank for {counted(blank, 'pupil')} with a part missing."
    if unlike := [pupil.name for pupil in totals.unlike_the_files()]:
        said += f" It is not the file's own total for {some(unlike)}: check which marks were read."
    return [said]


def printable(paragraphs: list[str]) -> str:
    """Wrap paragraphs for a terminal, without the control characters that a file may hold."""
    text = "\n\n".join(
        part if "\n\n" in part else fill(part, 88, break_long_words=False, break_on_hyphens=False)
        for part in paragraphs
    )
    return "".join(character for character in text if character.isprintable() or character == "\n")
