"""`fsaes assign`: an nbgrader course folder, with an assignment for each chosen lesson."""

import re
from collections.abc import Sequence
from pathlib import Path

import nbformat

from fsaes.folders import shipped
from fsaes.teaching.build import solved_notebook
from fsaes.teaching.catalogue import NUMBER, find_lessons
from fsaes.teaching.nbgrader_command import nbgrader
from fsaes.teaching.worksheet import SETUP_ID, role, worksheet

CONFIG = f'''c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "fsaes"
c.OverwriteCells.add_missing_cells = True  # deleting a test does not get round it
c.LimitOutput.max_lines = 100


def seconds_allowed(cell):
    """Importing PyTorch can be slow. An answer that takes seconds is an endless loop."""
    marks = cell.metadata.get("nbgrader", {{}})
    return 120 if marks.get("grade_id") == "{SETUP_ID}" else 6 if marks.get("grade") else 15


c.Execute.timeout_func = seconds_allowed
'''


def find_source(lesson: str) -> Path:
    if NUMBER.fullmatch(lesson):
        return find_lessons(shipped("notebooks") / "source", ".py", [lesson])[0]
    path = Path(lesson)
    if path.suffix != ".py" or not path.is_file():
        raise FileNotFoundError(
            f"{lesson} is neither a lesson's number, such as 03, nor a .py file."
        )
    if not re.fullmatch(r"\w[\w-]*", path.stem):
        raise ValueError(
            f"Name {lesson} with only letters, digits, - and _: it names the assignment."
        )
    return path


def assign(lessons: Sequence[str], out: str | Path, overwrite: bool = False) -> str:
    """Add assignments to a course folder, from lessons' numbers or source files of your own."""
    course, sheets = Path(out), {}
    for source in map(find_source, lessons):
        try:
            sheets[source.stem] = worksheet(solved_notebook(source), source.stem)
        except (SyntaxError, KeyError, nbformat.ValidationError) as error:
            raise ValueError(f"{source} is not in the form of docs/teaching.md: {error}") from error
        if (course / "source" / source.stem).exists() and not overwrite:
            raise FileExistsError(
                f"{course} has {source.stem} already. Add --overwrite to remake it."
            )
    if course.is_file():
        raise NotADirectoryError(f"{course} is a file. Give --out a folder.")

    course.mkdir(parents=True, exist_ok=True)
    if not (config := course / "nbgrader_config.py").exists():
        config.write_text(CONFIG, encoding="utf-8")
    lines = []
    for name, sheet in sheets.items():
        (folder := course / "source" / name).mkdir(parents=True, exist_ok=True)
        nbformat.write(sheet, folder / f"{name}.ipynb")
        if problem := nbgrader(course, "generate_assignment", name, "--force"):
            raise ValueError(f"nbgrader could not make {name}:\n{problem}")
        points = [cell.metadata.nbgrader.points for cell in sheet.cells if role(cell) == "test"]
        release = course / "release" / name / f"{name}.ipynb"
        lines.append(f"Hand out {release}: {len(points)} exercises, {sum(points):g} points.")
    return "\n".join([*lines, f"Keep the rest of {course} to yourself: source/ has the solutions."])
