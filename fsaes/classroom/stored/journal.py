"""The record beside a teacher's file: a line of JSON for each mark, added as it is given.

Lines are only ever added, so a crash or a second window cannot damage earlier ones.
"""

import json
import os
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from fsaes.classroom.files.sheet import plain
from fsaes.classroom.reading.quiz import Question, Quiz, Task
from fsaes.classroom.stored.places import Places

FORMAT, VERSION, SUFFIX = "fsaes marks", 2, ".marks.jsonl"
WORKED_OUT = {"key", "turn"}  # what reading adds to a line

Entry = dict[str, Any]


def journal_of(file: Path) -> Path:
    return Path(f"{file.resolve()}{SUFFIX}")


def read_entries(path: Path) -> list[Entry]:
    lines = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):  # blank, or cut off by a power cut
            lines.append(json.loads(line))
    try:
        return [upgraded(entry) | {"turn": turn} for turn, entry in enumerate(lines)]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged, or was written by a later fsaes.") from error


def upgraded(entry: Entry) -> Entry:
    """Return a line of any version in today's form."""
    if entry["format"] != FORMAT or entry["version"] not in [1, VERSION]:
        raise ValueError(entry)
    if entry["version"] == 1:
        answers = [{"answer": entry["answer"], "name": entry["name"]}] if "mark" in entry else []
        entry = entry | {"version": VERSION, "part": None, "column": None, "answers": answers}
    tab, title, nth = entry["question"]
    if not all(isinstance(place["answer"] + place["name"], str) for place in entry["answers"]):
        raise TypeError(entry)
    return entry | {"key": (tab, title, nth, entry["part"], entry["column"])}


def append(path: Path, entries: list[Entry]) -> None:
    lines = ({name: entry[name] for name in entry if name not in WORKED_OUT} for entry in entries)
    with path.open("a", encoding="utf-8") as file:
        # Each starts a line, in case the last was cut off.
        file.write("".join(f"\n{json.dumps(line)}" for line in lines))
        file.flush()
        os.fsync(file.fileno())


def entry_for(task: Task, **content: Any) -> Entry:
    sheet, at = task.sheet, task.text_column
    return {
        "format": FORMAT,
        "version": VERSION,
        "question": [sheet.tab, plain(sheet.header[at]), sheet.named(sheet.header[at]).index(at)],
        "part": task.question.part,
        "column": None if task.score_column is None else plain(sheet.header[task.score_column]),
        "answers": [],
    } | content


class Journal:
    """A journal's lines, sorted to the tasks of a quiz. By default it is the quiz's own."""

    def __init__(self, quiz: Quiz, path: Path | None = None) -> None:
        self.quiz, self.path = quiz, path or journal_of(quiz.sheet.path)
        self.places = cache(Places)
        self.tasks_of: dict[Question, list[Task]] = defaultdict(list)
        for task in quiz.every_task:
            self.tasks_of[task.question].append(task)
        self.refresh()

    def refresh(self) -> None:
        entries = read_entries(self.path)
        by_key = defaultdict(list)
        for entry in entries:
            by_key[entry["key"]].append(entry)
        self.renamed: dict[str, str] = {}
        tasks = {key: self._tasks_for(own) for key, own in by_key.items()}
        self.entries: dict[Task, list[Entry]] = defaultdict(list)
        for entry in entries:
            found = tasks[entry["key"]]
            # Version 1 took a row for each pupil and question as one question.
            if len(found) > 1 and entry["answers"]:
                found = [max(found, key=lambda task: self._fit(task.question, [entry], 0.5))]
            for task in found:
                self.entries[task].append(entry)

    def add(self, task: Task, **content: Any) -> None:
        append(self.path, [entry_for(task, **content)])
        self.refresh()

    def latest(self, task: Task, kind: str) -> Entry | None:
        return next((entry for entry in reversed(self.entries[task]) if kind in entry), None)

    def marks(self, task: Task) -> list[Entry]:
        """Return the lines of the marks that have not been undone, oldest first."""
        given: list[Entry] = []
        for entry in self.entries[task]:
            if "mark" in entry:
                given.append(entry)
            elif "undo" in entry:
                firsts = [each["answers"][0]["answer"] for each in given]
                if entry["undo"] in firsts:
                    del given[len(firsts) - 1 - firsts[::-1].index(entry["undo"])]
        return given

    def undo(self, entry: Entry) -> None:
        kept = {name: entry[name] for name in ["format", "version", "question", "part", "column"]}
        append(self.path, [kept | {"answers": [], "undo": entry["answers"][0]["answer"]}])
        self.refresh()

    def _tasks_for(self, entries: list[Entry]) -> list[Task]:
        """Return the task that lines with one key are about."""
        (*header, part, column), sheet = entries[0]["key"], self.quiz.sheet
        questions = [
            question
            for question, tasks in self.tasks_of.items()
            if entry_for(tasks[0])["question"] == header and part in [None, question.part]
        ]
        is_gone = header[0] != sheet.tab or not sheet.named(header[1]) or bool(part)
        if not questions and is_gone:  # under a new title, most pupils still have the same text
            best = max(self.tasks_of, key=lambda question: self._fit(question, entries))
            questions = [best] if self._fit(best, entries) > 0.5 else []
            if questions and not sheet.named(header[1]):
                self.renamed[header[1]] = best.title
        if column is None or not sheet.named(column):
            return [self.tasks_of[question][0] for question in questions]
        tasks = (task for question in questions for task in self.tasks_of[question])
        return [task for task in tasks if entry_for(task)["column"] == column]

    def _fit(self, question: Question, entries: list[Entry], by_text: float = 0) -> float:
        """Return the share of the lines' answers that their pupils gave to this question."""
        places, answers = self.places(question), [a for e in entries for a in e["answers"]]
        fits = (
            1
            if places.same_pupil(answer) is not None
            else by_text * (places.find(answer) is not None)
            for answer in answers
        )
        return sum(fits) / max(len(answers), 1)
