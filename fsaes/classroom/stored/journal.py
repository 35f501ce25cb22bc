"""The record beside a teacher's file: a line of JSON for each mark, added as it is given.

Lines are only ever added, so a crash or a second window cannot damage earlier ones. Each is tied
to its class's answers, so that another class, saved under the same name, takes over none of them.
"""

import json
import os
from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from fsaes.classroom.files.disk import create, mode_of
from fsaes.classroom.files.sheet import NUMBER, plain
from fsaes.classroom.reading.notation import as_number
from fsaes.classroom.reading.quiz import Question, Quiz, Task
from fsaes.classroom.stored.places import Place, Places, fit

FORMAT, VERSION, SUFFIX = "fsaes marks", 3, ".marks.jsonl"
WORKED_OUT = {"key", "turn"}  # what reading adds to a line

Entry = dict[str, Any]


def journal_of(file: Path) -> Path:
    return Path(f"{file.resolve()}{SUFFIX}")


def read_lines(path: Path) -> list[Entry]:
    lines = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):  # blank, or cut off by a power cut
            lines.append(json.loads(line))
    return lines


def read_entries(path: Path) -> list[Entry]:
    lines = read_lines(path)
    try:
        return [upgraded(entry) | {"turn": turn} for turn, entry in enumerate(lines)]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged, or was written by a later fsaes.") from error


def upgraded(entry: Entry) -> Entry:
    """Return a line of any version in today's form."""
    if entry["format"] != FORMAT or entry["version"] not in [1, 2, VERSION]:
        raise ValueError(entry)
    if entry["version"] == 1:
        answers = [{"answer": entry["answer"], "name": entry["name"]}] if "mark" in entry else []
        entry = entry | {"part": None, "column": None, "answers": answers}
    if entry["version"] < VERSION:
        entry = entry | {"version": VERSION, "tie": []}
    tab, title, nth = entry["question"]
    places = entry["answers"] + entry["tie"]
    if not all(isinstance(place["answer"] + place["name"], str) for place in places):
        raise TypeError(entry)
    return entry | {"key": (tab, title, nth, entry["part"], entry["column"])}


def in_percent(entry: Entry, task: Task) -> Entry:
    """Return an older line about marks that were read as 0.9, and are now read as 90%."""

    def converted(mark: str) -> str:
        return f"{100 * as_number(mark):.12g}" if NUMBER.fullmatch(mark) else mark

    if task.score_column not in {at for _, at in task.sheet.formerly}:
        return entry
    answers = [p | {"was": converted(p["was"])} if "was" in p else p for p in entry["answers"]]
    mark = {"mark": converted(str(entry["mark"]))} if "mark" in entry else {}
    scale = {"scale": list(map(converted, entry["scale"]))} if entry.get("scale") else {}
    return entry | {"answers": answers} | mark | scale


def append(path: Path, entries: list[Entry], mode: int) -> None:
    lines = ({name: entry[name] for name in entry if name not in WORKED_OUT} for entry in entries)
    create(path, mode)
    with path.open("a", encoding="utf-8") as file:
        # Each starts a line, in case the last was cut off.
        file.write("".join(f"\n{json.dumps(line)}" for line in lines))
        file.flush()
        os.fsync(file.fileno())


def about(task: Task) -> Entry:
    sheet, at = task.sheet, task.text_column
    return {
        "question": [sheet.tab, plain(sheet.header[at]), sheet.named(sheet.header[at]).index(at)],
        "part": task.question.part,
        "column": None if task.score_column is None else plain(sheet.header[task.score_column]),
    }


class Journal:
    """A journal's lines, sorted to the tasks of a quiz. By default it is the quiz's own.

    unsure : the tasks whose lines from an earlier fsaes may or may not be for these answers.
    set_aside : how many marks are for the answers of another class or quiz.
    """

    def __init__(self, quiz: Quiz, path: Path | None = None) -> None:
        self.quiz, self.path = quiz, path or journal_of(quiz.sheet.path)
        self.places = cache(partial(Places, sheet=quiz.sheet))
        self.mode = mode_of(quiz.sheet.path)
        self.tasks_of: dict[Question, list[Task]] = defaultdict(list)
        for task in quiz.every_task:
            self.tasks_of[task.question].append(task)
        self.refresh()

    def refresh(self) -> None:
        sittings = defaultdict(list)  # the lines about one task, from one state of its file
        for entry in read_entries(self.path):
            sittings[entry["key"], json.dumps(entry["tie"])].append(entry)
        self.entries: dict[Task, list[Entry]] = defaultdict(list)
        self.renamed: dict[str, str] = {}
        self.unsure: set[Task] = set()
        self.set_aside = 0
        # Those without a tie come last, since the teacher may have settled them in a later line.
        for lines in sorted(sittings.values(), key=lambda lines: not lines[0]["tie"]):
            self._sort_in(lines)
        for entries in self.entries.values():
            entries.sort(key=lambda entry: entry["turn"])

    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def line(self, task: Task, **content: Any) -> Entry:
        start = {"format": FORMAT, "version": VERSION, **about(task), "answers": []}
        return start | content | {"tie": self.places(task.question).tie}

    def add(self, task: Task, **content: Any) -> None:
        append(self.path, [self.line(task, **content)], self.mode)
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
        same = ["format", "version", "question", "part", "column", "tie"]
        undoing = {"answers": [], "undo": entry["answers"][0]["answer"]}
        append(self.path, [{name: entry[name] for name in same} | undoing], self.mode)
        self.refresh()

    def _sort_in(self, lines: list[Entry]) -> None:
        named = lines[0]["tie"] + [place for line in lines for place in line["answers"]]
        tasks = self._tasks_for(lines[0]["key"], named)
        is_tied = fit(named, *{self.places(task.question) for task in tasks}) > 0
        for line in lines:
            # Version 1 took a row for each pupil and question as one question.
            found = tasks
            if len(tasks) > 1 and line["answers"]:
                found = [max(tasks, key=lambda task: self._nearness(task, line["answers"][0]))]
            for task in found:
                if is_tied or "filled" in line or self._is_vouched_for(task, line):
                    self.entries[task].append(line if line["tie"] else in_percent(line, task))
                else:
                    self.set_aside += len(line["answers"]) * ("mark" in line)

    def _is_vouched_for(self, task: Task, line: Entry) -> bool:
        if line["tie"] or line.get("references") == []:
            return False
        if (said := self.latest(task, "earlier")) is None:
            self.unsure.add(task)
        return said is not None and said["earlier"] == "use"

    def _tasks_for(self, key: tuple, named: list[Place]) -> list[Task]:
        """Return the task that lines with this key, and these answers, are about."""
        (*header, part, column), sheet = key, self.quiz.sheet
        questions = [
            question
            for question, tasks in self.tasks_of.items()
            if about(tasks[0])["question"] == header and part in [None, question.part]
        ]
        is_gone = header[0] != sheet.tab or not sheet.named(header[1]) or bool(part)
        if not questions and is_gone:  # under a new title, most pupils still have the same text
            best = max(self.tasks_of, key=lambda question: fit(named, self.places(question)))
            questions = [best] if fit(named, self.places(best)) > 0.5 else []
            if questions and not sheet.named(header[1]):
                self.renamed[header[1]] = best.title
        if column is None or not sheet.named(column):
            return [self.tasks_of[question][0] for question in questions]
        tasks = (task for question in questions for task in self.tasks_of[question])
        return [task for task in tasks if about(task)["column"] == column]

    def _nearness(self, task: Task, place: Place) -> tuple[bool, bool]:
        places = self.places(task.question)
        return places.same_pupil(place) is not None, place["answer"] in places.by_text
