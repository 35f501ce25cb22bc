"""Which files in a download are by one pupil. Files are joined only where their names say so."""

import re
from collections import Counter, defaultdict
from pathlib import PurePosixPath

PLATFORMS = re.compile(
    r"(?:.*/)?(?:"
    r"[^/]+?_\d+_assignsubmission_"  # Moodle
    r"|\d+-\d+ - [^/]+? - "  # Brightspace
    r"|[a-z-]+_(?:LATE_)?\d+_(?=[1-9]\d{4,}_|text\.html))"  # Canvas: two ids
)
MOST_FILES = 4  # in a pupil's own folder


def has_a_folder_each(names: list[str]) -> bool:
    """A folder for each class, or for each question, would hold many files."""
    sizes = list(Counter(name.partition("/")[0] for name in names).values())
    mostly_single = sizes.count(1) > len(sizes) / 2
    return all("/" in name for name in names) and mostly_single and max(sizes) <= MOST_FILES


def by_owner(names: list[str]) -> list[list[str]]:
    """
    >>> by_owner(["Ann.docx", "Ann.pdf", "late/Ann.docx", "late/Bo.docx"])
    [['Ann.docx', 'Ann.pdf'], ['late/Ann.docx'], ['late/Bo.docx']]
    """
    groups, by_folder = defaultdict(list), has_a_folder_each(names)
    for name in sorted(names):
        if platform := PLATFORMS.match(name):
            owner = platform[0].replace("_LATE_", "_")
        else:
            owner = (
                name.partition("/")[0] if by_folder else str(PurePosixPath(name).with_suffix(""))
            )
        groups[owner].append(name)
    return list(groups.values())
