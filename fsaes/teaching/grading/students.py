"""Tell whose a submitted file is, and from when, by the name that a learning platform gave it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePosixPath

MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_")
CANVAS = re.compile(r"(?P<name>[^_]+)(?:_(?i:late))?_(?P<id>\d{3,})_\d{3,}_")
BLACKBOARD = re.compile(r"(?P<start>.+_.+?)_attempt_(?P<date>\d{4}(?:-\d\d)*)")
BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ ?- ?(?P<name>[^\W\d].*?) ?- ?"
    r"(?P<date>(?:\d{4}-\d\d-\d\d|\d\d?-\d\d?-\d{4}|[^-]*?\d{4})[^-]*)"
)
RECEIPT = re.compile(r"_attempt_[\d-]+\.txt$")  # Blackboard adds one for each attempt


@dataclass(frozen=True)
class Student:
    label: str  # as grades.csv shows them. Two files are one student's only if this is equal
    id: str = field(default="", compare=False)  # the platform's
    name: str = field(default="", compare=False)
    short_label: str = field(default="", compare=False)  # in gradebooks that have no students.json


def blackboard_users(names: Iterable[str], receipts: dict[str, str]) -> dict[str, Student]:
    """Tell the user from the assignment's title in "TITLE_USER", where both may have underscores.

    An attempt's receipt names the user. Without one, the title is what all the names start with.
    """
    starts = {found["start"] for name in names if (found := BLACKBOARD.match(name))}
    pieces = zip(*(start.split("_")[:-1] for start in starts), strict=False)
    shared = "_".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, pieces))
    users = {}
    for start in starts:
        user = start.removeprefix(shared).partition("_")[2]
        if len(starts) == 1 and user.isdecimal() and "_" in shared:
            user = f"{shared.rpartition('_')[2]}_{user}"  # as in a_17
        told = re.match(r"[^:\n]+: *(.*) \((.+)\)\s*$", receipts.get(start, "").partition("\n")[0])
        name, user = told.groups() if told and start.endswith(f"_{told[2]}") else ("", user)
        users[start] = Student(user, user, name, start.rpartition("_")[2])
    return users


def canvas_folders(paths: list[PurePosixPath]) -> set[PurePosixPath]:
    """Return the folders in which hw_123_456_final.ipynb is Canvas's name, and not a student's."""
    ids = defaultdict(set)
    for file in (each for path in paths for each in [path, *path.parents] if each.suffix):
        if found := CANVAS.match(file.name):
            ids[file.parent].add(found["id"])
    return {f for f in ids if len(ids[f]) > 1 or all(path.is_relative_to(f) for path in paths)}


def by_platform(
    path: PurePosixPath, users: dict[str, Student], canvas: set[PurePosixPath]
) -> tuple[Student, str] | None:
    """Return the student, and the date as the platform wrote it."""
    for place in [*path.parents[::-1], path]:
        part = place.name
        if found := MOODLE.match(part):
            return Student(f"{found['name']}_{found['id']}", found["id"], found["name"]), ""
        if found := BLACKBOARD.match(part):
            return users[found["start"]], found["date"].strip()
        if found := BRIGHTSPACE.match(part):
            name, id = found["name"], found["id"]
            return Student(f"{name}_{id}", id, name, name), found["date"].strip()
        if place.suffix and place.parent in canvas and (found := CANVAS.match(part)):
            return Student(f"{found['name']}_{found['id']}", found["id"], found["name"]), ""
    return None


def own_name(name: str) -> str:
    """Return a file's name without what Canvas or Blackboard put before it."""
    found = BLACKBOARD.match(name) or CANVAS.match(name)
    return name[found.end() :].removeprefix("_") if found else name


def by_file_name(name: str, assignments: Iterable[str]) -> str:
    """Return what is left of a file's name without its ending and its assignment's name."""
    name = re.sub(r"(\.ipynb)?(\.\w+)?$", "", name).removeprefix("Copy of ")
    for assignment in assignments:
        name = re.sub(rf"{re.escape(assignment)}( ?\(\d+\)|-\d$)?", "", name, flags=re.IGNORECASE)
    return name.strip(" _-")
