"""Tell whose a file is by its folder or its name, where no platform says it."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from fsaes.classroom.files.documents import common_folder
from fsaes.teaching.grading import students
from fsaes.teaching.grading.download import File
from fsaes.teaching.grading.students import Student

ABOUT_THE_DOWNLOAD = re.compile(r"index\.html|read_?me.*", re.IGNORECASE)
COPY_NUMBER = re.compile(r" ?\(\d+\)|-Copy\d+")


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


def groups(files: list[File], level: int) -> set[str]:
    """Return the folders, such as late/, that hold several students' folders and no notebook."""
    inside = defaultdict(list)
    for file in files:
        if file.assignment and len(below := file.path.parts[level:]) > 1:
            inside[below[0], file.assignment].append(below[1] if len(below) > 2 else "")
    return {folder for (folder, _), own in inside.items() if "" not in own and len(set(own)) > 1}


def shared_folders(files: list[File], level: int, are_loose: bool) -> set[PurePosixPath]:
    """Return the folders with several notebooks for one assignment, which may be several students'.

    Where each student has a folder, `w.ipynb` and `w (1).ipynb` are one notebook saved twice.
    """
    names = defaultdict(set)
    for file in files:
        is_zipped = any(part.lower().endswith(".zip") for part in file.path.parts[level:])
        if file.assignment and len(file.path.parts) > level + 1 and not is_zipped:
            name = file.path.name if are_loose else COPY_NUMBER.sub("", file.path.name)
            names[file.path.parent, file.assignment].add(name)
    return {folder for (folder, _), own in names.items() if len(own) > 1}


def by_place(files: list[File], download: Path, names: list[str]) -> list[list[Student]]:
    """Return the students whose each file is. Only a module in a shared folder has several."""
    work, level = [file for file in files if file.is_work], students_level(files, download)
    are_loose, grouped = any(len(f.path.parts) == level + 1 for f in work), groups(files, level)
    shared = shared_folders(files, level, are_loose)

    def label(file: File) -> str:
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

    def owners(file: File) -> list[Student]:
        place = label(file)
        if file.path.parent not in shared:
            return [Student(place, place.rpartition("/")[2])] if place else []
        beside = [each for each in work if each.path.parent == file.path.parent]
        own = beside if file.path.suffix == ".py" else [file] * file.is_work
        ids = (students.by_file_name(each.path.name, names) or each.path.stem for each in own)
        return [Student(f"{place}/{id}", id, short_label=place) for id in dict.fromkeys(ids)]

    return list(map(owners, files))
