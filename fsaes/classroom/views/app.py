"""The marking app: open a file, mark the picks, check every score, export.

templates/app.html draws each part of the page. app.js shows them, and sends each click and key
back here, where the method `on_NAME` carries it out.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets

from fsaes.classroom.files.choices import NeedsChoice, without_flags
from fsaes.classroom.stored.recent import recent_files, remember
from fsaes.classroom.stored.replay import marks_nearby
from fsaes.classroom.views import opening
from fsaes.classroom.views.desk import CHECK, PICKS, Desk
from fsaes.classroom.views.pages import TEMPLATES
from fsaes.models.hub import MINILM

EXCUSING = "To excuse a pupil, type EX in the file itself."
HERE = Path(__file__).parent
CHOICES = ["text", "score", "id", "sheet", "zeros", "encoding", "language"]
KEPT_IN_JOURNAL = ["scale", "reference", "key", "earlier"]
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


class MarkingApp(anywidget.AnyWidget):
    """Make this a cell's last line. With a file, it opens at once.

    The other arguments are those of `fsaes score`, and are for that file alone. Each mark is saved
    as it is given, in FILE.marks.jsonl, and is there again when the file is next opened.
    """

    _esm = (HERE / "app.js").read_text(encoding="utf-8")
    _css = TEMPLATES.get_template("app.css").render()
    parts = traitlets.Dict().tag(sync=True)

    def __init__(
        self, file: str | Path = "", *, encoder: str = MINILM, language: str = "en", **options: Any
    ) -> None:
        if unknown := set(options) - {*CHOICES, *KEPT_IN_JOURNAL}:
            raise TypeError(f"MarkingApp has no argument {unknown.pop()!r}.")
        super().__init__()
        self.settings: dict[str, Any] = {"encoder": encoder, "language": language}
        self.file, self.options = str(file), options
        self.desk: Desk | None = None
        self.problem: Exception | None = None
        self.earlier: tuple[Path, int] | None = None  # marks that another journal has for this file
        self.saving: dict[str, Any] = {}
        self.written: list[Path] = []
        self.on_msg(self.receive)
        self._attempt(self._load if file else lambda: None)

    def _load(self) -> None:
        self.desk, self.earlier, self.written = None, None, []
        if not (typed := self.file.strip().strip('"')):
            raise ValueError("Type the path of a file or folder, or upload a file.")
        path = Path(typed).expanduser()
        if not set(self.options) & set(CHOICES):
            self.options = recent_files().get(opening.nearby(path), {}) | self.options
        session = opening.open_session(path, self.settings | self.options)
        self.options = {name: self.options[name] for name in CHOICES if name in self.options}
        remember(opening.nearby(path), self.options)  # the journal has the rest
        self.desk, self.earlier = Desk(session), marks_nearby(session.journal)
        self.saving = {"name": opening.usual_name(session.quiz), **BOXES}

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

    def on_undo(self, desk: Desk) -> None:
        desk.undo()

    def on_comment(self, desk: Desk, task: str, at: str, value: str) -> None:
        desk.session.comment(desk.tasks[int(task)], int(at), value)

    def on_export(self, desk: Desk, name: str, replace: str = "", **ticked: str) -> None:
        """Write the whole quiz: its table and its report, and what is ticked."""
        self.saving = {"name": name} | {box: bool(ticked.get(box)) for box in BOXES}
        desk.session.refresh()
        if all(np.isnan(task.marks).all() for task in desk.session.quiz.tasks):
            raise ValueError("There is nothing to export yet. Mark some answers first.")
        self.written = opening.export_as(**self.saving, overwrite=bool(replace)).write(desk.session)

    def on_download(self, desk: Desk, number: str) -> None:
        name, content = opening.download(self.written[int(number)])
        self.send({"download": name}, [content])

    def receive(self, _: object, message: dict[str, Any], buffers: list[bytes]) -> None:
        """Carry out a message from the page, and draw the page again."""
        arguments: dict[str, Any] = message | ({"content": bytes(buffers[0])} if buffers else {})
        name = arguments.pop("do")
        action = getattr(self, f"on_{name}")
        if name in ["open", "upload", "choose"]:
            self._attempt(lambda: action(**arguments))
        elif desk := self.desk:
            self.written = self.written if name == "download" else []
            self._attempt(lambda: action(desk, **arguments))
        self.send({"done": name})

    def _attempt(self, action: Callable[[], None]) -> None:
        self.problem = None
        try:
            action()
            self._draw()
        except Exception as error:  # Jupyter would send it to a log that nobody has open
            self.problem = error
            self._draw()

    def _draw(self) -> None:
        problem = self.problem
        page = TEMPLATES.get_template("app.html").make_module({
            "app": self, "desk": self.desk, "recent": recent_files(), "opening": opening,
            "choice": problem if isinstance(problem, NeedsChoice) and not self.desk else None,
            "problem": without_flags(problem) or type(problem).__name__ if problem else "",
            "exists": isinstance(problem, FileExistsError),
        })  # fmt: skip
        self.parts = {name: str(getattr(page, name)()).strip() for name in PARTS}


def as_option(field: str, chosen: str | list[str] | None) -> Any:
    """A form sends a column as "#3", since a question or a sheet may be called "3"."""
    if isinstance(chosen, list):
        return [as_option(field, each) for each in chosen]
    is_column = (
        field in ["text", "score", "id"] and chosen and chosen[0] == "#" and chosen[1:].isdecimal()
    )
    return int(chosen[1:]) if is_column and chosen else chosen or None
