"""Which files in a download are by one pupil. Files are joined only where their names say so."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

from fsaes.classroom.files.platforms import Prefix, read_prefix

MOST_FILES = 4  # of one pupil, where their names leave some doubt


def has_a_folder_each(names: list[str]) -> bool:
    """A folder for each class, or for each question, would hold many files."""
    sizes = list(Counter(name.partition("/")[0] for name in names).values())
    mostly_single = sizes.count(1) > len(sizes) / 2
    return all("/" in name for name in names) and mostly_single and max(sizes) <= MOST_FILES


def names_a_pupil(prefix: Prefix) -> bool:
    """Canvas writes a name without capitals or spaces. And in essay_2026_0301_al, no id is long."""
    if prefix.platform == "Canvas":
        has_long_id = not prefix.file_id or int(prefix.file_id) >= 10_000
        return has_long_id and not re.search(r"[A-Z\s]", prefix.name)
    return prefix.platform != "Blackboard"  # there, a receipt says which files belong together


def platforms_owner(name: str) -> tuple[str, ...] | None:
    """Return what all of a pupil's files share, starting with the platform that named them."""
    path = PurePosixPath(name)
    for place in [path, *path.parents]:
        prefix = read_prefix(place.name)
        if prefix and names_a_pupil(prefix):
            return prefix.platform, str(place.parent), prefix.start, prefix.name, prefix.id
    return None


def by_owner(names: list[str]) -> list[list[str]]:
    """
    >>> by_owner(["Ann.docx", "Ann.pdf", "late/Ann.docx", "late/Bo.docx"])
    [['Ann.docx', 'Ann.pdf'], ['late/Ann.docx'], ['late/Bo.docx']]
    """
    owners = {name: owner for name in names if (owner := platforms_owner(name))}
    from_canvas = [owner for owner in owners.values() if owner[0] == "Canvas"]
    if len(set(from_canvas)) == 1 and len(from_canvas) > MOST_FILES:
        # That is a whole class, with names such as hw1_2026_120326_ann.
        owners = {name: owner for name, owner in owners.items() if owner[0] != "Canvas"}

    groups: dict[object, list[str]] = defaultdict(list)
    by_folder = has_a_folder_each(names)
    for name in sorted(names):
        if name in owners:
            groups[owners[name]].append(name)
        elif by_folder:
            groups[name.partition("/")[0]].append(name)
        else:
            groups[str(PurePosixPath(name).with_suffix(""))].append(name)
    return list(groups.values())
