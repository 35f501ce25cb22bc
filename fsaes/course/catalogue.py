"""Find the student notebooks, and copy them out."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from fsaes.data.files import shipped


def find_lessons(folder: Path, suffix: str, numbers: Sequence[str] = ()) -> list[Path]:
    """Return a folder's lessons in order: all of them, or those with the given numbers."""
    lessons = sorted(folder.glob(f"[0-9][0-9]_*{suffix}"))
    known, wanted = {path.name[:2] for path in lessons}, {number.zfill(2) for number in numbers}
    if unknown := sorted(wanted - known):
        raise ValueError(f"There is no lesson {unknown[0]}. Choose from {' '.join(sorted(known))}.")
    return [path for path in lessons if not wanted or path.name[:2] in wanted]


def copy_lessons(folder: Path) -> str:
    """Copy the notebooks into a folder, keeping any that a student has there already."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Give a folder for the notebooks.")
    folder.mkdir(parents=True, exist_ok=True)
    lines = []
    for lesson in find_lessons(shipped("notebooks"), ".ipynb"):
        copy = folder / lesson.name
        if copy.exists():
            lines.append(f"Kept your own {copy}")
        else:
            shutil.copyfile(lesson, copy)
            lines.append(f"Copied {copy}")
    return "\n".join([*lines, f'Open them with: jupyter lab "{folder}"'])
