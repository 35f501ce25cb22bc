"""Find the student notebooks, and copy them out."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from fsaes.data.files import shipped

REFERENCE_PAGES = ["glossary.md", "formulas.md"]


def find_lessons(folder: Path, suffix: str, numbers: Sequence[str] = ()) -> list[Path]:
    """Return a folder's lessons in order: all of them, or those with the given numbers."""
    lessons = sorted(folder.glob(f"[0-9][0-9]_*{suffix}"))
    known, wanted = {path.name[:2] for path in lessons}, {number.zfill(2) for number in numbers}
    if unknown := sorted(wanted - known):
        raise ValueError(f"There is no lesson {unknown[0]}. Choose from {' '.join(sorted(known))}.")
    return [path for path in lessons if not wanted or path.name[:2] in wanted]


def copy_lessons(folder: Path, solved: bool = False) -> str:
    """Copy the notebooks into a folder, keeping any that a student has there already."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Give a folder for the notebooks.")
    folder.mkdir(parents=True, exist_ok=True)
    notebooks, lines = shipped("notebooks"), []
    for file in [*find_lessons(notebooks, ".ipynb"), *map(notebooks.joinpath, REFERENCE_PAGES)]:
        copy = folder / file.name
        if copy.exists():
            lines.append(f"Kept your own {copy}")
        elif solved and file.suffix == ".ipynb":
            write_solved(notebooks / "source" / f"{file.stem}.py", copy)
            lines.append(f"Wrote {copy}, with its solutions")
        else:
            shutil.copyfile(file, copy)
            lines.append(f"Copied {copy}")
    return "\n".join([*lines, f'Open them with: jupyter lab "{folder}"'])


def write_solved(source: Path, target: Path) -> None:
    import nbformat

    from fsaes.course.build import answer_key, solved_notebook  # needs the instructor's packages

    nbformat.write(answer_key(solved_notebook(source)), target)
