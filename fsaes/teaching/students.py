"""Tell whose a submitted file is, from the name that a learning platform gave it."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

# Each finds the student in a file's or a folder's name.
PLATFORMS = {
    "Moodle": r"(.+_\d+)_assignsubmission_",
    "Blackboard": r".*_([^_]+)_attempt_\d{4}-",
    "Brightspace": r"\d+-\d+ ?- ?(.+?) ?- ?\w+ \d+, \d{4}",
    "Canvas": r"([^_]+)(?:_(?i:late))?(_\d{3,})_\d{3,}_",
}


def student(path: PurePosixPath, shared_folders: int, assignments: Iterable[str]) -> str:
    """Return a platform's name for the student, or else their folder's, or else their file's."""
    for part in path.parts:
        for pattern in PLATFORMS.values():
            if found := re.match(pattern, part):
                return "".join(found.groups())
    if len(path.parts) > shared_folders + 1:
        return path.parts[shared_folders]
    name = re.sub(r"(\.ipynb)?(\.\w+)?$", "", path.name)
    for assignment in assignments:
        rest, hits = re.subn(rf"{re.escape(assignment)}( ?\(\d+\)|-\d$)?", "", name, flags=re.I)
        if hits:
            name = rest
    return name.strip(" _-") or path.parent.name or path.stem


def folder_name(student: str) -> str:
    """Return a name that is safe as nbgrader's student id, which is a folder and a pattern."""
    return re.sub(r"\W+", "_", student).strip("_")[:100] or "unnamed"
