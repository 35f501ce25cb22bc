"""The report for the teacher, and a page for each pupil. They have no script, and load nothing."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import regex
from jinja2 import Environment, PackageLoader, StrictUndefined

from fsaes.classroom.files.disk import replacing
from fsaes.classroom.marking.assessment import Assessment
from fsaes.classroom.marking.session import Session
from fsaes.classroom.marking.totals import Totals
from fsaes.classroom.reading.quiz import Pupil, Task, counted
from fsaes.classroom.views import summary
from fsaes.evaluation.audit import LEAST_AGREEMENT

MOST_BARS, LONGEST_NAME = 13, 60
WORD = regex.compile(r"[\w@+-]+(?:[.'\u2019][\w@+-]+)*")  # such as O'Brien, or an address
DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # no file on Windows
SIGNATURE = '<meta name="generator" content="fsaes, a page for one pupil">'
TEMPLATES = Environment(
    loader=PackageLoader("fsaes.classroom.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def distribution(assessment: Assessment) -> list[dict[str, Any]]:
    """Count the marked and the scored answers at each score, or in bands of a fine scale."""
    final, by, write = assessment.final(), assessment.by, assessment.task.notation.score
    scale = assessment.scale
    by[list(assessment.task.unreadable)] = ""
    levels = np.union1d(scale.levels if scale else [], final[by != ""])
    bands = (
        np.array_split(levels, len(levels) if len(levels) <= MOST_BARS else 10)
        if len(levels)
        else []
    )
    bars = [
        {who: (np.isin(final, band) & (by == who)).sum() for who in ["person", "scorer"]}
        | {"count": (np.isin(final, band) & (by != "")).sum()}
        | {"label": " to ".join(write(level) for level in np.unique(band[[0, -1]]))}
        for band in bands
    ]
    return bars if scale and scale.direction < 0 else bars[::-1]


def scores_of(assessment: Assessment) -> list[dict[str, Any]]:
    """Return what is shown of each answer's score, all as text."""
    task, comments, excused = assessment.task, assessment.task.comments, assessment.task.unreadable
    score, low, high = (
        list(map(task.notation.score, assessment.final(n))) for n in ["score", "low", "high"]
    )
    spans = [f"{a} to {b}" if a != b else "" for a, b in zip(low, high, strict=True)]
    if assessment.rank is not None:
        spans = [f"place {rank}" for rank in assessment.rank]
    return [
        {
            "score": excused.get(at, score[at]),
            "by": "person" if at in excused else by,
            "range": "" if at in excused else spans[at],
            "reason": assessment.reasons[at],
            "comment": comments.get(at, ""),
        }
        for at, by in enumerate(assessment.by.tolist())
    ]


def out_of(task: Task) -> float | None:
    """Return the most that a task can earn, where its marks are points and that has been stated."""
    scale = task.notation.scale
    if task.notation.words or (scale and scale.direction < 0):
        return None
    return task.maximum or (scale.best if scale else None)


TEMPLATES.globals.update(
    summary=summary,
    distribution=distribution,
    counted=counted,
    out_of=out_of,
    bar=LEAST_AGREEMENT,
    signature=SIGNATURE,
)
TEMPLATES.filters.update(scores_of=scores_of, columns_used=Task.columns_used)


def sheets(session: Session, totals: Totals) -> dict[Pupil, dict[Task, dict[str, Any]]]:
    """Return each pupil's answer and score for each part of the quiz, in the register's order."""
    pupils = sorted(session.quiz.pupils, key=lambda pupil: pupil.in_register)
    own: dict[Pupil, dict[Task, dict[str, Any]]] = {pupil: {} for pupil in pupils}
    for task, scores in totals.parts.items():
        if task in session.quiz.tasks:
            shown = scores_of(session.assess(task))
        else:
            comments, is_mark = task.comments, ~np.isnan(task.marks)
            shown = [
                {"score": task.unreadable.get(at, task.notation.score(score)), "reason": "",
                 "by": "person" if is_mark[at] else "scorer", "comment": comments.get(at, "")}
                for at, score in enumerate(scores)
            ]  # fmt: skip
        for at, pupil in enumerate(task.question.pupils):
            own[pupil][task] = shown[at] | {"task": task, "at": at, "text": task.texts[at].strip()}
    return {pupil: parts for pupil, parts in own.items() if parts}


def write_page(path: Path, mode: int, template: str, **content: Any) -> None:
    with replacing(path, mode=mode) as draft:
        draft.write_text(TEMPLATES.get_template(template).render(content), encoding="utf-8")


def write_report(session: Session, totals: Totals, path: Path) -> None:
    quiz, own = session.quiz, sheets(session, totals)
    tasks_of = {question: quiz.tasks_of(question) for question in quiz.questions}
    by_question = {
        question: [[parts[task] for task in tasks] for parts in own.values() if tasks[0] in parts]
        for question, tasks in tasks_of.items()
    }
    content = {"session": session, "totals": totals, "sheets": own, "by_question": by_question}
    write_page(path, session.mode, "report.html", **content)


def page_names(pupils: Iterable[Pupil]) -> dict[Pupil, str]:
    """Give each pupil a file name that any system allows, and that no other pupil has."""
    names, taken = {}, set()
    for pupil in pupils:
        words = WORD.findall(unicodedata.normalize("NFC", pupil.name))
        stem = " ".join(words)[:LONGEST_NAME].strip(" .") or "pupil"
        start, dot, rest = stem.partition(".")
        if DEVICES.fullmatch(start):
            stem = f"{start} page{dot}{rest}"
        options = (stem + f" ({n})" * (n > 1) for n in count(1))
        name = next(option for option in options if option.casefold() not in taken)
        taken.add(name.casefold())
        names[pupil] = f"{name}.html"
    return names


def pages_in(folder: Path) -> list[Path]:
    return sorted(page for page in folder.glob("*.html") if not page.name.startswith("."))


def is_pupils_page(page: Path) -> bool:
    return page.is_file() and SIGNATURE.encode() in page.read_bytes()[:1000]


def write_pupils_pages(session: Session, totals: Totals, folder: Path) -> None:
    """A page gets only its own pupil's parts, and no flag: a flag can name other pupils."""
    folder.mkdir(session.mode | (session.mode & 0o444) >> 2, exist_ok=True)  # who reads may enter
    names, everyone = page_names(session.quiz.pupils), sheets(session, totals)
    quiz = session.quiz.sheet.path.resolve().stem.replace("_", " ")
    kept = {names[pupil] for pupil in everyone}
    for page in pages_in(folder):
        if page.name not in kept and is_pupils_page(page):
            page.unlink()
    for pupil, parts in everyone.items():
        own = {task: part | {"reason": ""} for task, part in parts.items()}
        total = session.quiz.tasks[0].notation.score(totals.by_pupil.get(pupil, np.nan))
        if total and all(tops := list(map(out_of, own))):
            total += f" out of {sum(filter(None, tops)):g}"
        page = folder / names[pupil]
        write_page(page, session.mode, "pupil.html", quiz=quiz, pupil=pupil, parts=own, total=total)
