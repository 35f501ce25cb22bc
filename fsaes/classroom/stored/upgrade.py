"""Read what earlier releases stored as today's lines. No other file knows their formats.

Journals of versions 1 to 3 name an answer by a digest of its text, which copy of that text it is,
and one id. That is too little to be sure of a pupil. They are placed by the rules that they were
written for, and a session then writes those places down.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache

from fsaes.classroom.files.sheet import NUMBER
from fsaes.classroom.reading.notation import as_number
from fsaes.classroom.reading.quiz import Question, Quiz, Task
from fsaes.classroom.stored import fills, ledger
from fsaes.classroom.stored.fills import FILLED, SIGHTED, Fill, MarkCell
from fsaes.classroom.stored.lines import Line
from fsaes.classroom.stored.snapshot import SENTENCE_WORDS, Snapshot, digest, marks_title

Place = dict[str, str]  # `answer`: a digest of the text, and which copy it is. `name`: the pupil

ROW = re.compile(r"row \d+")  # the name of a pupil without an id
CARET = re.compile(r"\^(?:\(([^()]*)\))?")
LEAST_UNCHANGED = 0.8


def old_digest(text: str, name: str) -> str:
    return digest(text.strip() or f"no text from {name}")


class Places:
    """A question's answers, under every name that a line of this version may have for them."""

    def __init__(self, quiz: Quiz, question: Question, version: int) -> None:
        self.texts, self.has_ids = question.texts, any(pupil.id for pupil in question.pupils)
        self.keys: list[str] = []
        self.aliases: list[set[str]] = []
        self.by_pupil: dict[tuple[str, str], list[int]] = defaultdict(list)
        self.whole_names = {name for pupil in question.pupils for name in [pupil.id, pupil.name]}
        self.whole_names |= {pupil.full_name for pupil in question.pupils}
        sheet, seen = quiz.sheet, Counter[str]()
        for at, (row, pupil) in enumerate(zip(question.rows, question.pupils, strict=True)):
            own = old_digest(self.texts[at], pupil.id or f"row {row}")
            seen[own] += 1
            self.keys.append(f"{own}-{seen[own]}")

            # Each of a pupil's files was once an answer, 10^3 was read as 103, and 90% as 0.9.
            files, texts = sheet.formerly.get((row, 0), []), {self.texts[at]}
            if files or version < 3:
                texts.update(sheet.formerly.get((row, question.column), []))
            if version < 3:
                texts.update([CARET.sub(r"\1", text) for text in texts])
            cells = (sheet.rows[row - 1][at].strip() for at in quiz.id_columns + quiz.name_columns)
            aliases = {pupil.id, pupil.name, pupil.full_name, f"row {row}", *files, *cells}
            self.aliases.append(aliases)
            for key in {(old_digest(text, alias), alias) for text in texts for alias in aliases}:
                self.by_pupil[key].append(at)
        self.by_text = {key: at for at, key in enumerate(self.keys)}
        self.names = set().union(*self.aliases)

    def same_pupil(self, place: Place) -> int | None:
        """Return the position at which this pupil has this text."""
        found = self.by_pupil.get((place["answer"].partition("-")[0], place["name"]), [])
        if len(found) > 1 and place["name"] not in self.whole_names:
            return None  # it is only a surname, say
        copy = self.by_text.get(place["answer"])
        return copy if copy in found else next(iter(found), None)

    def find(self, place: Place) -> int | None:
        """A pupil is their id. Only without one, then or now, is the text alone enough."""
        at = self.same_pupil(place)
        return self.by_text.get(place["answer"]) if at is None and self._by_text(place) else at

    def _by_text(self, place: Place) -> bool:
        return not self.has_ids or bool(ROW.fullmatch(place["name"]))

    def has_pupil(self, place: Place) -> bool:
        return self._by_text(place) or place["name"] in self.names


def fit(named: list[Place], questions: list[Places]) -> float:
    """Return the share of these answers that the questions have, or 0 if that may be by chance."""
    named = list({(place["answer"], place["name"]): place for place in named}.values())
    found = [each.texts[at] for each in questions for at in map(each.find, named) if at is not None]
    still_here = sum(any(each.has_pupil(place) for each in questions) for place in named)
    sentences = {text for text in found if len(text.split()) >= SENTENCE_WORDS}
    is_unchanged = len(found) >= max(LEAST_UNCHANGED * still_here, min(len(named), 3), 1)
    return len(found) / len(named) if is_unchanged or len(sentences) > 1 else 0


def upgraded_journal(
    lines: list[Line], quiz: Quiz, snapshot_of: Callable[[Question], Snapshot]
) -> list[Line]:
    """Return a whole journal's lines, of any version, as today's."""
    old, new = [], []
    for turn, line in enumerate(lines):
        if line["format"] != ledger.FORMAT or line["version"] not in [1, 2, 3, ledger.VERSION]:
            raise ValueError(line)
        if line["version"] == ledger.VERSION:
            new.append(line)
        else:
            old.append(as_version_3(line) | {"turn": turn})
    # An earlier release adds nothing to a journal that has newer lines.
    return OldJournal(quiz, snapshot_of).upgrade(old) + new


def is_upgraded(entry: ledger.Entry) -> bool:
    return entry.line.startswith("line ")


def as_version_3(line: Line) -> Line:
    if line["version"] == 1:
        answers = [{"answer": line["answer"], "name": line["name"]}] if "mark" in line else []
        line = line | {"part": None, "column": None, "answers": answers}
    if line["version"] < 3:
        line = line | {"tie": []}
    # A line of version 3 that undoes an older mark has no tie either, and belongs with that mark.
    return line | {"version": 3 if line["tie"] else 2}


def in_percent(line: Line, task: Task) -> Line:
    """Return a line about marks that were read as 0.9, and are now read as 90%."""

    def converted(mark: str) -> str:
        return f"{100 * as_number(mark):.12g}" if NUMBER.fullmatch(mark) else mark

    if line["version"] == 3 or task.score_column not in {at for _, at in task.sheet.formerly}:
        return line
    answers = [p | {"was": converted(p["was"])} if "was" in p else p for p in line["answers"]]
    mark = {"mark": converted(str(line["mark"]))} if "mark" in line else {}
    scale = {"scale": list(map(converted, line["scale"]))} if line.get("scale") else {}
    return line | {"answers": answers} | mark | scale


def without_undone(lines: list[Line]) -> list[Line]:
    """An undo takes back the latest mark whose answers start with its key."""
    kept: list[Line] = []
    for line in sorted(lines, key=lambda line: line["turn"]):
        if "undo" not in line:
            kept.append(line)
            continue
        for at in reversed(range(len(kept))):
            if "mark" in kept[at] and kept[at]["answers"][0]["answer"] == line["undo"]:
                del kept[at]
                break
    return kept


class OldJournal:
    """Sorts older lines to a quiz's tasks, and then writes each as today's would be."""

    def __init__(self, quiz: Quiz, snapshot_of: Callable[[Question], Snapshot]) -> None:
        self.quiz, self.snapshot_of = quiz, snapshot_of
        self.places = cache(lambda question, version: Places(quiz, question, version))
        self.tasks_of: dict[Question, list[Task]] = defaultdict(list)
        for task in quiz.every_task:
            self.tasks_of[task.question].append(task)
        self.sure: dict[Task, list[Line]] = defaultdict(list)
        self.in_doubt: dict[Task, list[Line]] = defaultdict(list)
        self.snapshots: dict[str, Snapshot] = {}
        self.upgraded: list[tuple[float, Line]] = []  # each with its turn

    def upgrade(self, lines: list[Line]) -> list[Line]:
        sittings = defaultdict(list)  # the lines about one task, from one state of its file
        for line in lines:
            about = [line["question"], line["part"], line["column"], line["tie"]]
            sittings[json.dumps(about)].append(line)
        # Those without a tie come last, since the teacher may have settled them in a later line.
        for sitting in sorted(sittings.values(), key=lambda lines: not lines[0]["tie"]):
            self._sort_in(sitting)
        for task, own in self.sure.items():
            self._place(task, without_undone(own), is_in_doubt=False)
        for task, own in self.in_doubt.items():
            self._place(task, without_undone(own), is_in_doubt=True)
        first = [{"snapshot": id, "content": asdict(each)} for id, each in self.snapshots.items()]
        return first + [line for _, line in sorted(self.upgraded, key=lambda each: each[0])]

    def _sort_in(self, lines: list[Line]) -> None:
        named = lines[0]["tie"] + [place for line in lines for place in line["answers"]]
        tasks, version = self._tasks_for(lines[0], named), lines[0]["version"]
        questions = {task.question for task in tasks}
        is_tied = fit(named, [self.places(question, version) for question in questions]) > 0
        lost = [] if tasks else list(lines)
        for line in lines:
            # Version 1 took a row for each pupil and question as one question.
            own = tasks
            if len(tasks) > 1 and line["answers"]:
                own = [max(tasks, key=lambda task: self._nearness(task, line))]
            for task in own:
                converted = in_percent(line, task) | {"tasks": len(own)}
                if is_tied or "filled" in line:
                    self.sure[task].append(converted)
                    continue
                said = [each["earlier"] for each in self.sure[task] if "earlier" in each]
                is_undecided = version < 3 and line.get("references") != []
                if is_undecided and said[-1:] == ["use"]:
                    self.sure[task].append(converted)
                elif is_undecided and not said:
                    self.in_doubt[task].append(converted)
                elif task is own[0]:
                    lost.append(line)
        for line in without_undone(lost):
            for index in range(len(line["answers"])):
                self._lose(line, index, next(iter(tasks), None))
            if not line["answers"]:
                self._lose(line, None, None)

    def _tasks_for(self, line: Line, named: list[Place]) -> list[Task]:
        """Return the task that a line with these answers is about."""
        (tab, title, nth), sheet = line["question"], self.quiz.sheet
        same_title = sheet.named(title)[nth : nth + 1] if tab == sheet.tab else []
        questions = [
            question
            for question in self.tasks_of
            if question.column in same_title and line["part"] in [None, question.part]
        ]
        if not questions and not line["part"] and tab == sheet.tab:
            # The column held several questions, which are now told apart.
            rows = {row for row, former in sheet.former_titles.items() if former == title}
            questions = [question for question in self.tasks_of if rows & set(question.rows)]
        if not questions and (tab != sheet.tab or not sheet.named(title) or line["part"]):
            # Under a new title, most pupils still have the same text.
            fits = {q: fit(named, [self.places(q, line["version"])]) for q in self.tasks_of}
            best = max(fits, key=lambda question: fits[question])
            questions = [best] if fits[best] > 0.5 else []
        if line["column"] is None or not sheet.named(line["column"]):
            return [self.tasks_of[question][0] for question in questions]
        tasks = (task for question in questions for task in self.tasks_of[question])
        return [task for task in tasks if marks_title(task) == line["column"]]

    def _nearness(self, task: Task, line: Line) -> tuple[bool, bool]:
        places, place = self.places(task.question, line["version"]), line["answers"][0]
        return places.same_pupil(place) is not None, place["answer"] in places.by_text

    def _located(self, task: Task, lines: list[Line]) -> list[tuple[Line, int, int | None]]:
        """Return each line with the index of each of its answers, and that answer's position."""
        named = [
            (line, index, place, self.places(task.question, line["version"]))
            for line in lines
            for index, place in enumerate(line["answers"])
        ]
        taken = {places.same_pupil(place) for *_, place, places in named}
        found = []
        for line, index, place, places in named:
            at = places.same_pupil(place)
            if at is None and places.find(place) not in taken:  # else it is another pupil's
                at = places.find(place)
            found.append((line, index, at))
        return found

    def _place(self, task: Task, lines: list[Line], is_in_doubt: bool) -> None:
        # Under an id of its own, this stands for the file as it is until the places are written.
        snapshot = replace(self.snapshot_of(task.question), is_in_doubt=is_in_doubt)
        self.snapshots[id := f"like {snapshot.id}"] = snapshot
        page = {"snapshot": id, "column": marks_title(task)}
        for line in lines:
            for kind in line.keys() & ledger.SETTINGS:
                own = f" {task.question.part}" if line["tasks"] > 1 else ""
                setting = {"id": f"line {line['turn']}{own}", kind: line[kind]}
                self.upgraded.append((line["turn"], page | setting))
        for kind in ["mark", "comment"]:
            earlier: dict[int, Line] = {}
            for line, index, at in self._located(task, [line for line in lines if kind in line]):
                if at is None:
                    self._lose(line, index, task)
                    continue
                earlier[at] = self._details(task, line, index, at, earlier.get(at))
                self._add(line, index, page, earlier[at])
        for line in [line for line in lines if "filled" in line][-1:]:
            self._add_fill(task, line)

    def _details(self, task: Task, line: Line, index: int, at: int, earlier: Line | None) -> Line:
        place = line["answers"][index]
        if "mark" not in line:
            return {"row": at}
        sighted = earlier["sighted"] if earlier else line.get("sighted", False)
        details = {"row": at, "was": place.get("was"), "sighted": sighted, "again": bool(earlier)}
        has_several_files = len(task.sheet.formerly.get((task.rows[at], 0), [])) > 1
        is_for_the_whole = line["tie"] and place["answer"].startswith(digest(task.texts[at]))
        if has_several_files and not is_for_the_whole:
            said = (earlier or {}).get("conflict", "this pupil's files were marked apart")
            details["conflict"] = f"{said}, {place['name']} got {line['mark']}"
        return details

    def _add(self, line: Line, index: int, page: Line, details: Line) -> None:
        kind, id = "mark" if "mark" in line else "comment", f"line {line['turn']}"
        content = {"id": id, kind: str(line[kind]), "answers": [{"id": f"{id}.{index}"} | details]}
        # A line's first answer comes last, since Undo goes back to the latest.
        self.upgraded.append((line["turn"] + 1 / (index + 2), page | content))

    def _lose(self, line: Line, index: int | None, task: Task | None) -> None:
        """Put an entry on a snapshot that fits no file. A later line may say where it was found."""
        tab, title, nth = line["question"]
        title, part = f"{title} #{nth + 1}" if nth else title, line["part"] or ""
        if task is not None:
            now = self.snapshot_of(task.question)
            tab, title, part = now.tab, now.title, now.part
        place = {"answer": "", "name": ""} if index is None else line["answers"][index]
        snapshot = Snapshot(
            tab, title, part, mark_columns=[line["column"]], titles=[], pupils=[place["name"]],
            answers=[f"old {place['answer']}"], columns=[],
        )  # fmt: skip
        self.snapshots[snapshot.id] = snapshot
        page = {"snapshot": snapshot.id, "column": line["column"]}
        for kind in line.keys() & ledger.SETTINGS:
            setting = {"id": f"line {line['turn']}", kind: line[kind]}
            self.upgraded.append((line["turn"], page | setting))
        if index is not None and line.keys() & {"mark", "comment"}:
            details = {"row": 0, "was": place.get("was"), "sighted": line.get("sighted", False)}
            self._add(line, index, page, details)

    def _add_fill(self, task: Task, line: Line) -> None:
        if task.score_column is None:
            return
        cells = [""] * len(task.texts)
        for _, index, at in self._located(task, [line]):
            if at is not None:
                cells[at] = line["answers"][index].get("cell", "")
        fill = fill_of(
            task, fills.mark_cells(task, cells, dict.fromkeys(range(len(cells)), FILLED))
        )
        self.upgraded.append((line["turn"], {"filled": asdict(fill)}))


def fill_of(task: Task, cells: list[MarkCell]) -> Fill:
    title = marks_title(task) or ""
    return Fill(fills.question_digest(task), fills.column_digest(title), cells)


def upgraded_fills(lines: list[Line], quiz: Quiz, task: Task) -> list[Fill]:
    """Return this computer's record of fills. Version 1 can be read only beside a task."""
    if any(line["format"] != fills.FORMAT for line in lines):
        raise ValueError("It is another kind of file.")
    if any(line["version"] not in [1, fills.VERSION] for line in lines):
        raise ValueError("It is of a later version.")
    digests = old_fill_digests(quiz, task) if any(line["version"] == 1 for line in lines) else {}
    found = []
    for line in lines:
        if line["version"] == fills.VERSION:
            found.append(Fill.from_line(line["filled"]))
        elif line["cells"].keys() & digests.keys():
            found.append(from_version_1(line, task, digests))
    return found


def old_fill_digests(quiz: Quiz, task: Task) -> dict[str, tuple[MarkCell, str]]:
    """Map each digest that version 1 may have for an answer to its cell, and its mark's digest."""
    places, cells = Places(quiz, task.question, 3), task.cells(task.score_column)
    found = {}
    for at, cell in enumerate(fills.mark_cells(task, cells, {})):
        copy = places.keys[at].partition("-")[2]
        for alias in {*places.aliases[at], copy}:
            name = f"row {task.rows[at]}" if alias == copy else alias
            answer = [old_digest(task.texts[at], name), alias, task.trait]
            found[fills.digest(*answer)] = cell, fills.digest(*answer, fills.as_saved(cells[at]))
    return found


def from_version_1(line: Line, task: Task, digests: dict[str, tuple[MarkCell, str]]) -> Fill:
    kinds = dict.fromkeys(line["sighted"], SIGHTED) | dict.fromkeys(line["filled"], FILLED)
    cells, unchanged = [], 0
    for answer, marked in line["cells"].items():
        cell, marked_now = digests.get(answer, (MarkCell(answer, "", "", ""), ""))
        if marked == marked_now:
            unchanged += 1
            cells.append(cell._replace(kind=kinds.get(answer, cell.kind)))
        else:
            cells.append(MarkCell(cell.answer, "", "", kinds.get(answer, fills.TYPED)))
    # It has no digest of the file, so a column in which nothing differs stands for that.
    file = fills.file_digest(task.sheet.path) if unchanged == len(cells) else ""
    return replace(fill_of(task, cells), source=line["source"], file=file)
