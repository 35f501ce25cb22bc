"""Sort the files that were handed in by student and assignment, and choose the attempt to grade."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from fsaes.classroom.files import limits
from fsaes.classroom.files.documents import common_folder, is_litter, members
from fsaes.teaching.grading import students
from fsaes.teaching.grading.assignment import Assignment
from fsaes.teaching.grading.cells import Cell, read_cells
from fsaes.teaching.grading.students import Attempt, Student

ABOUT_THE_DOWNLOAD = re.compile(r"index\.html|read_?me.*", re.IGNORECASE)
DEEPEST_ZIP = 3


@dataclass
class File:
    path: PurePosixPath  # a zip inside the download counts as a folder
    text: bytes = b""  # kept only of the small kinds that grading reads
    cells: list[Cell] = field(default_factory=list)
    assignment: str = ""  # the one that its cells are most like
    attempt: Attempt = field(default_factory=Attempt)

    @property
    def is_work(self) -> bool:
        return bool(self.cells) or ".ipynb" in self.path.suffixes

    def __str__(self) -> str:
        if self.attempt.text:
            return f"{students.own_name(self.path.name)!r} of {self.attempt.text}"
        return repr("/".join(self.path.parts[-3:]))


@dataclass
class Submission:
    """All that one student handed in, with the notebooks by assignment."""

    notebooks: dict[str, list[File]] = field(default_factory=dict)
    other_files: list[File] = field(default_factory=list)

    def choose(self, assignment: Assignment) -> tuple[File, list[str]]:
        """Return the latest attempt's fullest notebook, and what the instructor should know."""
        files = self.notebooks[assignment.name]
        answered = [assignment.n_answered(file.cells) for file in files]
        dated = all(file.attempt.time for file in files)
        times = [(dated and file.attempt.time) or datetime.min for file in files]
        # Browsers and Canvas give a later copy a higher number.
        numbers = [list(map(int, re.findall(r"\d+", file.path.name))) for file in files]
        *_, best = max(zip(times, answered, numbers, range(len(files)), strict=True))
        if len(files) == 1:
            return files[0], []
        others = ", ".join(str(file) for file in files if file is not files[best])
        notes = [f"For {assignment.name}, {files[best]} was graded, and not {others}."]
        if answered[best] < max(answered):
            notes.append("An earlier attempt has more answers.")
        if not dated and len({file.attempt.text for file in files}) > 1:
            notes.append("The dates could not be read, so the fullest attempt was taken.")
        return files[best], notes

    def modules(self, notebook: File) -> list[File]:
        """Return the student's .py files beside a notebook, which it may import."""
        beside = (file for file in self.other_files if file.path.parent == notebook.path.parent)
        return [file for file in beside if file.path.suffix == ".py"]

    def unread(self) -> list[File]:
        notebooks = (file for files in self.notebooks.values() for file in files)
        modules = [module for notebook in notebooks for module in self.modules(notebook)]
        return [file for file in self.other_files if file not in modules]


def unpacked(path: PurePosixPath, content: bytes) -> Iterator[File]:
    """Yield a file, or else those in it. One that cannot be read must not stop the others."""
    if path.suffix.lower() == ".zip" and path.as_posix().lower().count(".zip/") < DEEPEST_ZIP:
        with suppress(Exception), ZipFile(BytesIO(content)) as archive:
            limits.check_unzipped(BytesIO(content), path.name)
            names = [n for n in sorted(archive.namelist()) if not (n[-1] == "/" or is_litter(n))]
            if inside := [(path / name.lstrip("/"), archive.read(name)) for name in names]:
                yield from (file for each in inside for file in unpacked(*each))
                return
    file = File(path, content if path.suffix in [".py", ".txt"] else b"")
    with suppress(Exception):
        file.cells = read_cells(content)
    yield file


def read_files(download: Path) -> list[File]:
    files: list[File] = []
    with members(download) as found:
        for name, read in found.items():
            try:
                files += unpacked(PurePosixPath(name), read())
            except Exception:  # too large, damaged, or behind a password
                files.append(File(PurePosixPath(name)))
    return files


def students_level(files: list[File], download: Path) -> int:
    """Return how many folders lie above the students' own folders or files."""
    work = [file.path for file in files if file.is_work]
    # A README beside the folder that holds everything says nothing about that.
    loose = min(len(path.parts) for path in work) - 1
    deep = [file.path for file in files if file.is_work or len(file.path.parts) >= loose]
    shared = PurePosixPath(common_folder([path.as_posix() for path in deep])).parts
    if len(work) == 1 and download.is_dir():  # one late submission, in its student's folder
        return 0
    return len(shared)


def by_platform(files: list[File]) -> list[tuple[Student, Attempt] | None]:
    receipts = {
        found["start"]: file.text.decode("utf-8-sig", "replace")
        for file in files
        if students.RECEIPT.search(file.path.name)
        if (found := students.BLACKBOARD.match(file.path.name))
    }
    users = students.blackboard_users((p for file in files for p in file.path.parts), receipts)
    canvas = students.canvas_folders([file.path for file in files if file.is_work])
    return [students.by_platform(file.path, users, canvas) for file in files]


def groups(files: list[File], level: int) -> set[str]:
    """Return the folders, such as late/, that hold several students' folders and no notebook."""
    inside = defaultdict(list)
    for file in files:
        if file.assignment and len(below := file.path.parts[level:]) > 1:
            inside[below[0], file.assignment].append(below[1] if len(below) > 2 else "")
    return {folder for (folder, _), own in inside.items() if "" not in own and len(set(own)) > 1}


def by_place(files: list[File], download: Path, names: list[str]) -> list[str]:
    """Return the student of each file, from its folder or its name. "" is for nobody."""
    work, level = [file for file in files if file.is_work], students_level(files, download)
    are_loose, grouped = any(len(f.path.parts) == level + 1 for f in work), groups(files, level)

    def student(file: File) -> str:
        below = file.path.parts[level:]
        if not file.is_work and len(below) <= 1:
            is_about = not below or ABOUT_THE_DOWNLOAD.fullmatch(file.path.name)
            if is_about or not (are_loose or file.path.suffix == ".zip"):
                return ""
        if below[0] in grouped and len(below) > 2:
            return "/".join(below[:2])
        if len(below) > 1 and not below[0].lower().endswith(".zip"):
            return below[0]
        folder = file.path.parent.name if len(work) == 1 else ""
        return students.by_file_name(below[0], names) or folder or PurePosixPath(below[0]).stem

    return list(map(student, files))


def collect(
    download: Path, assignments: list[Assignment]
) -> tuple[dict[Student, Submission], list[File]]:
    """Return what each student handed in, and the files that are nobody's."""
    files, names = read_files(download), [each.name for each in assignments]
    if not any(file.is_work for file in files):
        return {}, files
    for file in files:
        likeness = [each.likeness(file.cells) for each in assignments]
        file.assignment = names[likeness.index(max(likeness))] if max(likeness) else ""

    handed_in: dict[Student, Submission] = defaultdict(Submission)
    nobodys = []
    places = by_place(files, download, names)
    for file, known, place in zip(files, by_platform(files), places, strict=True):
        student, file.attempt = known or (Student(place, place.rpartition("/")[2]), Attempt())
        if not student.label:
            nobodys.append(file)
        elif file.assignment:
            handed_in[student].notebooks.setdefault(file.assignment, []).append(file)
        else:
            is_receipt = students.RECEIPT.search(file.path.name)
            handed_in[student].other_files += [] if is_receipt else [file]
    return dict(sorted(handed_in.items(), key=lambda item: item[0].label)), nobodys
