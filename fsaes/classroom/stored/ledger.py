"""What a journal's lines add up to. Each line is taken in once, whatever came before it."""

from bisect import insort
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from fsaes.classroom.stored.fills import Fill
from fsaes.classroom.stored.lines import Line
from fsaes.classroom.stored.snapshot import Snapshot

FORMAT, VERSION = "fsaes marks", 4
SETTINGS = ["scale", "references", "rubric", "wording"]  # of a task, and not of a row


@dataclass(frozen=True)
class Entry:
    """A mark or a comment on one answer, or a setting."""

    id: str
    line: str  # the id of its line, which may mark several copies at once
    turn: int  # how many lines came before that
    index: int  # among that line's answers
    kind: str
    value: Any
    was: str | None = None  # what the file's own cell held at the time, if that is known
    sighted: bool = False  # whether the answer was first marked with its score in view
    again: bool = False  # whether it had a mark already
    conflict: str = ""


class Page(NamedTuple):
    """One column of marks, in one state of the file."""

    snapshot: str
    column: str | None


class Slot(NamedTuple):
    kind: str
    row: int | None


class Ledger:
    """`pages` has the entries of each slot, oldest first. The last is the one that stands."""

    def __init__(self) -> None:
        self.snapshots: dict[str, Snapshot] = {}
        self.pages: dict[Page, dict[Slot, list[Entry]]] = defaultdict(dict)
        self.left_out: set[str] = set()  # unplaced entries that the teacher has no use for
        self.fills: list[Fill] = []
        self.turn = 0
        self._where: dict[str, tuple[Page, Slot, Entry]] = {}
        self._ids_in_line: dict[str, list[str]] = defaultdict(list)

    def take_in(self, line: Line) -> None:
        self.turn += 1
        if "content" in line:
            self.snapshots[line["snapshot"]] = Snapshot.from_line(line["content"])
        elif "filled" in line:
            self.fills.append(Fill.from_line(line["filled"]))
        elif "undo" in line:
            for id in self._ids_in_line.pop(line["undo"], []):
                self._take_out(id)
        elif "left_out" in line:
            self.left_out.update(line["left_out"])
        elif "found" in line:
            for id, row in line["found"].items():
                if entry := self._take_out(id):
                    self._put(entry, line, row)
                self.left_out.discard(id)
        else:
            self._add_entries(line)

    def _add_entries(self, line: Line) -> None:
        (kind,) = line.keys() & {"mark", "comment", *SETTINGS}
        setting: Line = {"id": line["id"], "row": None}
        answers: list[Line] = [setting] if kind in SETTINGS else line["answers"]
        for index, answer in enumerate(answers):
            details = {name: value for name, value in answer.items() if name != "row"}
            entry = Entry(
                line=line["id"], turn=self.turn, index=index, kind=kind, value=line[kind], **details
            )
            self._put(entry, line, answer["row"])
            self._ids_in_line[entry.line].append(entry.id)

    def _put(self, entry: Entry, line: Line, row: int | None) -> None:
        if not 0 <= (row or 0) < len(self.snapshots[line["snapshot"]].answers):
            raise ValueError(f"The snapshot has no row {row}.")
        page, slot = Page(line["snapshot"], line["column"]), Slot(entry.kind, row)
        insort(self.pages[page].setdefault(slot, []), entry, key=lambda each: each.turn)
        self._where[entry.id] = page, slot, entry

    def _take_out(self, id: str) -> Entry | None:
        if id not in self._where:  # another window has undone it
            return None
        page, slot, entry = self._where.pop(id)
        self.pages[page][slot].remove(entry)
        if not self.pages[page][slot]:
            del self.pages[page][slot]
        if not self.pages[page]:
            del self.pages[page]
        return entry
