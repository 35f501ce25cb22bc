"""A marking app for JupyterLab: open a file, mark with one click, review, export."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from fsaes.classroom import app_views as views
from fsaes.classroom.files.disk import replacing
from fsaes.classroom.marking import Marking
from fsaes.classroom.marks import ZEROS
from fsaes.models.hub import MINILM

PICKS, FLAGGED = "Picked answers", "Flagged answers"
BOXES = {"text": "Answers", "score": "Marks", "id": "Names", "sheet": "Sheet"}


def row(*children: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap"})


def keep_upload(name: str, content: bytes) -> Path:
    """Store an upload beside the notebook. The same file again finds its earlier marks."""
    path = first = Path(Path(name).name)
    copies = count(2)
    while path.exists() and not (path.is_file() and path.read_bytes() == content):
        path = first.with_stem(f"{first.stem} ({next(copies)})")
    if not path.exists():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return path


class MarkingApp(widgets.VBox):
    """Make this a cell's last line. With a file, it opens at once.

    The other arguments are those of `fsaes score`, and fill in the app's boxes. Each mark is saved
    as it is given, in FILE.marks.jsonl, and is there again when the same file is next opened.
    """

    def __init__(
        self, file: str | Path = "", *, encoder: str = MINILM, language: str = "en", **options: Any
    ) -> None:
        if unknown := set(options) - {*BOXES, "scale", "zeros"}:
            raise TypeError(f"MarkingApp has no argument {unknown.pop()!r}.")
        self.settings: dict[str, Any] = {"encoder": encoder, "language": language}
        self.marking: Marking | None = None
        self.current: int | None = None
        self.skipped: set[int] = set()
        self.message = widgets.HTML()
        self.desk = widgets.VBox([self._marking_part(), self._export_part()])
        self.desk.layout.display = "none"
        super().__init__([self._opening_part(str(file), options), self.message, self.desk])
        if file:
            self._attempt(self.load)

    def load(self) -> None:
        if not self.file.value.strip():
            raise ValueError("Type the path of a file or folder, or upload a file.")
        self.message.value = views.notice("Reading the answers. A large class takes minutes.")
        self.marking, self.desk.layout.display = None, "none"
        given: dict[str, Any] = {
            name: (box.value or "").strip() or None for name, box in self.boxes.items()
        }
        path = Path(self.file.value.strip().strip('"')).expanduser()
        self.marking = marking = Marking(path, **given, **self.settings)

        labels = [marking.answers.notation.score(level) for level in marking.levels]
        self.buttons.children = [
            self._button(label, partial(self.mark, level), style="primary")
            for label, level in zip(labels, marking.levels, strict=True)
        ]
        self.boxes["scale"].value = given["scale"] or "; ".join(labels)
        suffix = path.suffix.lower() if path.suffix.lower() in [".xlsx", ".tsv"] else ".csv"
        self.out.value = str(path.resolve().with_name(f"{path.resolve().stem}_scored{suffix}"))
        if Path(self.out.value).is_relative_to(Path.cwd()):
            self.out.value = str(Path(self.out.value).relative_to(Path.cwd()))
        notes = [marking.answers.columns_used(), *marking.answers.warnings()]
        if marking.strays:
            notes.append(f"{marking.strays} saved marks are for answers that are not in this file.")
        self.message.value = views.notice(" ".join(notes))
        self.desk.layout.display = None
        self._start_queue()

    def mark(self, level: float) -> None:
        if self.marking and self.current is not None:
            self.marking.mark(self.current, level)
            if self.queue.value == FLAGGED:
                self.skipped.add(self.current)
            self._show()

    def skip(self) -> None:
        if self.current is not None:
            self.skipped.add(self.current)
            self._show()

    def undo(self) -> None:
        if self.marking and (at := self.marking.undo()) is not None:
            self.skipped.discard(at)
            self._show(at)

    def export(self) -> None:
        if self.marking:
            out = Path(self.out.value).expanduser()
            table, report, saved = self.marking.export(out, self.fill.value, self.replace.value)
            self.outcome.value = views.notice(
                f"Wrote the table {table}, the report {report} and the scorer {saved}. "
                "All three hold pupils' work."
            )

    def _start_queue(self) -> None:
        self.skipped = set()
        self._show()

    def _show(self, at: int | None = None) -> None:
        if not (marking := self.marking):
            return
        reviewing, flagged = self.queue.value == FLAGGED, marking.to_review()
        waiting = [position for position in flagged if position not in self.skipped]
        if at is None:
            at = next(iter(waiting), None) if reviewing else marking.next_pick(self.skipped)
        self.current = at
        if at is None:
            self.card.value = views.notice("No answer is waiting here.")
        else:
            self.card.value = views.card(marking, at, reviewing and at in flagged)
        self.waiting.value = f"{len(waiting if reviewing else flagged)} flagged to look at"
        self.latest.value = views.latest(marking)
        self.progress.value, self.outcome.value = views.progress(marking), ""
        for button in self.buttons.children:
            button.disabled = at is None

    def _attempt(self, action: Callable[[], None], _: object = None) -> None:
        try:
            action()
        except Exception as error:  # Jupyter would send it to a log that nobody has open
            place = self.outcome if self.marking else self.message
            place.value = views.notice(str(error) or type(error).__name__, views.ORANGE)

    def _button(self, label: str, action: Callable[[], None], style: str = "") -> widgets.Button:
        size = {"width": "auto", "min_width": "3.5em"}
        button = widgets.Button(description=label, button_style=style, layout=size)
        button.on_click(partial(self._attempt, action))
        return button

    def _uploaded(self) -> None:
        for upload in self.upload.value:
            self.file.value = str(keep_upload(upload["name"], bytes(upload["content"])))
            self.load()

    def _opening_part(self, file: str, options: dict[str, Any]) -> widgets.VBox:
        self.file = widgets.Text(file, description="File", placeholder="class.csv, or a folder")
        self.upload = widgets.FileUpload(description="Upload", accept=".csv,.tsv,.txt,.xlsx,.zip")
        self.upload.observe(partial(self._attempt, self._uploaded), names="value")
        scale = options.get("scale", "")
        scale = scale if isinstance(scale, str) else ";".join(map(str, scale))
        self.boxes = {
            name: widgets.Text(
                str(options.get(name, "")), description=label, placeholder="found by itself"
            )
            for name, label in BOXES.items()
        }
        zeros = [("ask if unsure", None), *((choice, choice) for choice in ZEROS)]
        self.boxes["zeros"] = widgets.Dropdown(
            options=zeros, value=options.get("zeros"), description="Zeros"
        )
        more = widgets.Accordion([row(*self.boxes.values())], titles=["Columns"])
        self.boxes["scale"] = widgets.Text(
            scale, description="Scale", placeholder="0,1,2,3 or D,C,B,A"
        )
        first = row(self.file, self.upload, self.boxes["scale"], self._button("Open", self.load))
        return widgets.VBox([first, more])

    def _marking_part(self) -> widgets.VBox:
        self.queue = widgets.ToggleButtons(options=[PICKS, FLAGGED])
        self.queue.observe(partial(self._attempt, self._start_queue), names="value")
        self.waiting, self.card, self.progress = widgets.Label(), widgets.HTML(), widgets.HTML()
        self.buttons = row()
        self.latest = widgets.Label()
        moves = row(self._button("Skip", self.skip), self._button("Undo", self.undo), self.latest)
        return widgets.VBox(
            [row(self.queue, self.waiting), self.card, self.buttons, moves, self.progress]
        )

    def _export_part(self) -> widgets.VBox:
        self.out, self.outcome = widgets.Text(description="Save as"), widgets.HTML()
        snug: dict[str, Any] = {"indent": False, "layout": {"width": "auto", "margin": "2px 1em"}}
        self.fill = widgets.Checkbox(description="Only fill my mark column", **snug)
        self.replace = widgets.Checkbox(description="Replace", **snug)
        controls = row(self.out, self.fill, self.replace, self._button("Export", self.export))
        return widgets.VBox([controls, self.outcome])
