"""Tell whose a submitted file is, and from when, by the name that a learning platform gave it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePosixPath

from fsaes.classroom.files.platforms import BLACKBOARD, Prefix, read_prefix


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


def could_be_canvas(prefix: Prefix) -> bool:
    """In hw_1_2026_ann.ipynb, the first number is too short to be a student's id."""
    return prefix.platform == "Canvas" and len(prefix.id) >= 3 and bool(prefix.file_id)


def canvas_folders(paths: list[PurePosixPath]) -> set[PurePosixPath]:
    """Return the folders in which hw_123_456_final.ipynb is Canvas's name, and not a student's."""
    ids = defaultdict(set)
    for file in (each for path in paths for each in [path, *path.parents] if each.suffix):
        prefix = read_prefix(file.name)
        if prefix and could_be_canvas(prefix):
            ids[file.parent].add(prefix.id)
    return {f for f in ids if len(ids[f]) > 1 or all(path.is_relative_to(f) for path in paths)}


def by_platform(
    path: PurePosixPath, users: dict[str, Student], canvas: set[PurePosixPath]
) -> tuple[Student, str] | None:
    """Return the student, and the date as the platform wrote it."""
    for place in [*path.parents[::-1], path]:
        prefix = read_prefix(place.name)
        if prefix is None:
            continue
        label, date = f"{prefix.name}_{prefix.id}", prefix.date.strip()
        if prefix.platform == "Blackboard":
            return users[prefix.start], date
        if prefix.platform == "Brightspace" and date:
            return Student(label, prefix.id, prefix.name, prefix.name), date
        is_canvas = could_be_canvas(prefix) and place.suffix and place.parent in canvas
        if prefix.platform == "Moodle" or is_canvas:
            return Student(label, prefix.id, prefix.name), ""
    return None


def own_name(name: str) -> str:
    """Return a file's name without what Canvas or Blackboard put before it."""
    prefix = read_prefix(name)
    if prefix and (prefix.platform == "Blackboard" or could_be_canvas(prefix)):
        return prefix.rest.removeprefix("_")
    return name


def by_file_name(name: str, assignments: Iterable[str]) -> str:
    """Return what is left of a file's name without its ending and its assignment's name."""
    name = re.sub(r"(\.ipynb)?(\.\w+)?$", "", name).removeprefix("Copy of ")
    for assignment in assignments:
        name = re.sub(rf"{re.escape(assignment)}( ?\(\d+\)|-\d$)?", "", name, flags=re.IGNORECASE)
    return name.strip(" _-")
