"""A window of the marking app: open a file, mark the picks, check every score, export.

templates/app.html draws each part of the page. app.js shows them, and sends each click and key
back here, where the method `on_NAME` carries it out.
"""

from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np

from fsaes.classroom.files.choices import NeedsChoice, without_flags
from fsaes.classroom.reading.quiz import Task
from fsaes.classroom.stored.recent import recent_files, remember
from fsaes.classroom.stored.replay import marks_nearby
from fsaes.classroom.views import opening
from fsaes.classroom.views.desk import CHECK, EXPORT, PICKS, Desk
from fsaes.classroom.views.pages import TEMPLATES
from fsaes.models.hub import MINILM

EXCUSING = "To excuse a pupil, type EX in the file itself."
CHOICES = ["text", "score", "id", "sheet", "zeros", "encoding"]
KEPT_IN_JOURNAL = ["scale", "reference", "key", "rubric", "earlier", "filled"]
FOR_EVERY_FILE = ["judge", "judge_url"]
BOXES = {"fill": False, "pages": True, "scorer": False}  # of the export, as they start
PARTS = [
    "top",
    "notices",
    "steps",
    "search",
    "list",
    "answer",
    "marks",
    "comments",
    "model",
    "foot",
]
SCRIPT = Path(__file__).with_name("app.js").read_text(encoding="utf-8")
STYLE = TEMPLATES.get_template("app.css").render()
OPENING = ["open", "upload", "choose"]
SAVING = ["mark", "comment", "reason", "undo", "scale", "references", "place", "leave"]
CHANGED = "Nothing was written, because your file has changed. Check these first, and export again."
TOO_SOON = "The judge had not finished, so these scores lack its opinion. Export again for that."
STALE = "Not saved, because another window had changed this class's marks. This is the latest."


class Window:
    """One tab of `fsaes mark`, or one `MarkingApp`.

    parts : the HTML of each part of the page, and the "news": how often another window has
        saved something. A click carries the news that it was made on, so a stale one is known.
        "searched" is what the list has been narrowed by. "judging" says how the judge is getting
        on, and while it says anything, the page sends "listen" every second.
    """

    def __init__(
        self,
        file: str | Path = "",
        *,
        encoder: str = MINILM,
        language: str | None = None,
        **options: Any,
    ) -> None:
        if unknown := set(options) - {*CHOICES, *KEPT_IN_JOURNAL, *FOR_EVERY_FILE, "opinion"}:
            raise TypeError(f"MarkingApp has no argument {unknown.pop()!r}.")
        self.settings: dict[str, Any] = {"encoder": encoder, "language": language}
        self.settings |= {name: options.pop(name) for name in FOR_EVERY_FILE if name in options}
        self.file, self.options = str(file), options
        self.desk: Desk | None = None
        self.problem: Exception | None = None
        self.earlier: tuple[Path, int] | None = None  # marks that another journal has for this file
        self.saving: dict[str, Any] = {}
        self.written: list[Path] = []
        self.export_notes: list[str] = []
        self.news = self.journal_size = 0
        self.parts: dict[str, Any] = {}
        self.unheard: set[Task] = set()  # the tasks that were drawn while the judge was at work
        self._attempt(self._load if file else lambda: None)

    def another(self) -> "Window":
        """Return a window on the same session, at the same answer."""
        other = copy(self)
        other.options, other.desk = dict(self.options), self.desk and self.desk.another()
        other.catch_up()
        return other

    def catch_up(self) -> bool:
        """Take in what other windows have saved, and say whether there was anything."""
        if self.desk is None or self.desk.session.journal.size() == self.journal_size:
            return False
        self.news += 1
        self._attempt(self.desk.refresh)
        return True

    def _load(self) -> None:
        if self.desk:
            self.desk.session.stop_asking()  # or the old session and the new would both pay
        self.desk, self.earlier, self.written = None, None, []
        if not (typed := self.file.strip().strip('"')):
            raise ValueError("Type the path of a file or folder, or upload a file.")
        path = Path(typed).expanduser()
        if not set(self.options) & set(CHOICES):
            self.options = recent_files().get(opening.nearby(path), {}) | self.options
        session = opening.open_session(path, self.settings | self.options)
        if session.examiner:
            session.examiner.in_background = True
        choices = {name: self.options[name] for name in CHOICES if name in self.options}
        remember(opening.nearby(path), choices)  # the journal has the rest
        self.options = choices | {"opinion": self.options.get("opinion")}
        self.desk, self.earlier = Desk(session), marks_nearby(session.journal)
        self.saving = {"name": opening.usual_name(session.quiz), **BOXES}

    def _read_again(self, desk: Desk) -> Desk:
        """Open the same file as it is now, at the same question."""
        saving = self.saving
        self._load()
        assert self.desk is not None
        self.saving, self.news = saving, self.news + 1  # positions on the page are out of date
        for question in self.desk.session.quiz.questions:
            if question.title == desk.question.title:
                self.desk.turn_to(question)
        if desk.step == EXPORT:
            self.desk.go(EXPORT)
        return self.desk

    def on_open(self, file: str) -> None:
        # What was given without a file is for the first one that is opened.
        if self.desk or (self.file and file != self.file):
            self.options = {}
        self.file = file
        self._load()

    def on_upload(self, name: str, content: bytes) -> None:
        self.on_open(str(opening.keep_upload(name, content)))

    def on_choose(self, fields: str, **chosen: str | list[str]) -> None:
        """Open the file again with these choices. One that was left empty is found by itself."""
        self.options |= {field: as_option(field, chosen.get(field)) for field in fields.split()}
        if (
            self.desk
            and self.options.get("sheet")
            and self.options["sheet"] != self.desk.session.quiz.sheet.tab
        ):
            self.options = {"sheet": self.options["sheet"]}  # another sheet has its own columns
        self._load()

    def on_take(self, desk: Desk) -> None:
        if self.earlier:
            try:
                desk.session.take_marks(self.earlier[0])
            finally:
                self._load()

    def on_place(self, desk: Desk, id: str, at: str) -> None:
        for each in desk.session.unplaced:
            if each.id == id:
                desk.session.place(each, int(at))
        desk.refresh()

    def on_leave(self, desk: Desk, id: str = "") -> None:
        """Leave out one of the unplaced marks, or else all."""
        desk.session.leave_out([each for each in desk.session.unplaced if id in ["", each.id]])

    def on_use(self, desk: Desk) -> None:
        self.options["earlier"] = "use"
        self._read_again(desk)

    def on_scale(self, desk: Desk, task: str, scale: str, everywhere: str = "") -> None:
        own, tasks = desk.tasks[int(task)], desk.session.quiz.tasks
        for each in [own, *(t for t in tasks if everywhere and t.notation.scale is None)]:
            desk.session.set_scale(each, scale)
        desk.turn_to(desk.question)

    def on_references(self, desk: Desk, references: str) -> None:
        lines = [line.strip() for line in references.splitlines() if line.strip()]
        desk.session.set_references(desk.question, lines)
        desk.picks.pop(desk.question, None)
        desk.go(desk.step)

    def on_question(self, desk: Desk, number: str) -> None:
        desk.turn_to(desk.session.quiz.questions[int(number)])

    def on_step(self, desk: Desk, step: str) -> None:
        if step == EXPORT and desk.session.is_outdated():
            desk = self._read_again(desk)
        desk.go(step)

    def on_show(self, desk: Desk, at: str) -> None:
        desk.current = int(at)

    def on_move(self, desk: Desk, by: str) -> None:
        desk.move(int(by))

    def on_search(self, desk: Desk, value: str) -> None:
        desk.find(value)

    def on_mark(self, desk: Desk, at: str, together: bool | None = None, **labels: str) -> None:
        """Each label is named after its task's number, as `task0`."""
        if int(at) != desk.current:  # it was meant for an answer that is no longer on show
            return
        marks = {}
        for name, label in labels.items():
            task = desk.tasks[int(name.removeprefix("task"))]
            marks[task] = task.notation.value(label)
            if not task.notation.is_on_scale(marks[task]):
                raise ValueError(f"{label!r} is not on the scale. {EXCUSING}")
        desk.give(marks, together)
        if desk.step == PICKS and (desk.has_enough or desk.current is None):
            desk.go(CHECK)

    def on_skip(self, desk: Desk) -> None:
        desk.skip()

    def on_flagged(self, desk: Desk) -> None:
        desk.next_flagged()

    def on_undo(self, desk: Desk) -> None:
        desk.undo()

    def on_comment(self, desk: Desk, task: str, at: str, value: str) -> None:
        desk.session.comment(desk.tasks[int(task)], int(at), value)

    def on_reason(self, desk: Desk, task: str, at: str) -> None:
        """Add the judge's reason to whatever the teacher has written."""
        own, position = desk.tasks[int(task)], int(at)
        if opinions := desk.session.assess(own).opinions:
            comment = f"{own.comments.get(position, '')} {opinions.reasons[position]}"
            desk.session.comment(own, position, comment)

    def on_export(self, desk: Desk, name: str, replace: str = "", **ticked: str) -> None:
        """Write the whole quiz: its table and its report, and what is ticked."""
        self.saving = {"name": name} | {box: bool(ticked.get(box)) for box in BOXES}
        if desk.session.is_outdated():
            seen = {each.id for each in desk.session.unplaced}
            desk = self._read_again(desk)
            if any(each.id not in seen for each in desk.session.unplaced):
                raise ValueError(CHANGED)
        desk.session.refresh()
        desk.session.hear_judge()
        if all(np.isnan(task.marks).all() for task in desk.session.quiz.tasks):
            raise ValueError("There is nothing to export yet. Mark some answers first.")
        export = opening.export_as(**self.saving, overwrite=bool(replace))
        self.written, self.export_notes = export.write(desk.session), export.notes(desk.session)
        if desk.session.examiner and desk.session.examiner.unheard:
            self.export_notes.append(TOO_SOON)

    def on_download(self, desk: Desk, number: str) -> None:
        self.download = opening.download(self.written[int(number)])

    def receive(
        self, message: dict[str, Any], content: bytes = b""
    ) -> tuple[dict[str, Any], bytes]:
        """Carry out a message from the page, and draw it again. Return a reply, and its file."""
        if message["do"] == "listen":
            self._listen()
            return {}, b""
        arguments = message | ({"content": content} if message["do"] == "upload" else {})
        name, news = str(arguments.pop("do")), arguments.pop("news", self.news)
        action, self.download = getattr(self, f"on_{name}"), ("", b"")
        self.catch_up()
        if name in OPENING:
            self._attempt(lambda: action(**arguments))
        elif name in SAVING and news != self.news:
            self.problem = ValueError(STALE)
            self._draw()
        elif desk := self.desk:
            self.written = self.written if name == "download" else []
            self._attempt(lambda: action(desk, **arguments))
        reply = {"done": name, "failed": bool(self.problem), "download": self.download[0]}
        return reply, self.download[1]

    def _listen(self) -> None:
        """Draw the page again only once the judge has finished something, and keep any notice."""
        if self.desk and (examiner := self.desk.session.examiner):
            self.desk.session.hear_judge()
            if examiner.unheard != self.unheard:
                self.catch_up()  # drawing would else hide that another window has saved something
                self._draw()
            self.parts = self.parts | {"judging": examiner.status()}

    def _attempt(self, action: Callable[[], None]) -> None:
        self.problem = None
        try:
            action()
            if self.desk:  # after the action, which was meant for the scores that were on show
                self.desk.session.hear_judge()
            self._draw()
        except Exception as error:  # Jupyter would send it to a log that nobody has open
            self.problem = error
            self._draw()

    def _draw(self) -> None:
        problem = self.problem
        self.journal_size = self.desk.session.journal.size() if self.desk else 0
        page = TEMPLATES.get_template("app.html").make_module({
            "app": self, "desk": self.desk, "recent": recent_files(), "opening": opening,
            "needs_enter": needs_enter,
            "choice": problem if isinstance(problem, NeedsChoice) and not self.desk else None,
            "problem": without_flags(problem) or type(problem).__name__ if problem else "",
            "exists": isinstance(problem, FileExistsError),
        })  # fmt: skip
        parts = {name: str(getattr(page, name)()).strip() for name in PARTS}
        examiner = self.desk.session.examiner if self.desk else None
        self.unheard = set(examiner.unheard) if examiner else set()
        self.parts = parts | {
            "news": self.news,
            "judging": examiner.status() if examiner else "",
            "searched": self.desk.search if self.desk else "",
        }


def needs_enter(labels: list[str]) -> bool:
    """Say whether marks are typed into a box, since one key cannot tell some of them apart."""
    return len(labels) > 21 or len({label[0].lower() for label in labels}) < len(labels)


def as_option(field: str, chosen: str | list[str] | None) -> Any:
    """A form sends a column as "#3", since a question or a sheet may be called "3"."""
    if isinstance(chosen, list):
        return [as_option(field, each) for each in chosen]
    is_column = (
        field in ["text", "score", "id", "opinion"]
        and chosen
        and chosen[0] == "#"
        and chosen[1:].isdecimal()
    )
    return int(chosen[1:]) if is_column and chosen else chosen or None
