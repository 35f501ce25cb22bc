import re
import subprocess
import sys
from pathlib import Path, PurePosixPath

import nbformat
import pandas as pd
import pytest

from fsaes.cli import main
from fsaes.course.checks import NOT_OWN_WORK, check, own_work
from fsaes.teaching.build import solved_notebook
from fsaes.teaching.catalogue import find_lessons
from fsaes.teaching.grade import unique_ids
from fsaes.teaching.students import student
from fsaes.teaching.worksheet import role, worksheet

ROOT = Path(__file__).parents[2]
SOURCES = find_lessons(ROOT / "notebooks" / "source", ".py")


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_a_worksheet_needs_nothing_but_its_own_cells(source, monkeypatch, recwarn):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    sheet, namespace = worksheet(solved_notebook(source), source.stem), {}
    code = [cell for cell in sheet.cells if cell.cell_type == "code"]
    for cell in code:
        exec(cell.source, namespace)
    assert not {"fsaes", "plt", "sns", "lesson_data"} & set(namespace)
    assert [role(cell) for cell in code[1:]] == ["answer", "test"] * (len(code) // 2)
    assert all("own_work(" in cell.source for cell in code[2::2])


def test_under_nbgrader_a_failed_check_and_borrowed_work_raise(monkeypatch):
    from fsaes.models.scale import snap

    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(AssertionError):
        check(abs, -2, expect=3)
    assert own_work(sorted)([2, 1]) == [1, 2]
    with pytest.raises(AssertionError, match=NOT_OWN_WORK):
        own_work(lambda levels: snap([1], levels))(pd.Series([0, 1]).to_numpy())


@pytest.mark.slow
def test_nbgrader_itself_grades_and_exports_the_course(tmp_path, capsys):
    course = tmp_path / "my course"
    assert main(["assign", "03", "04", "--out", str(course)]) == 0
    for release in course.glob("release/*/*"):
        assert not re.search(
            r"SOLUTION|HIDDEN|own_work|\.fit\(|\.relu\(\) \*\*", release.read_text("utf-8")
        )
    name = "03_siamese_losses"
    solved = nbformat.read(course / "source" / name / f"{name}.ipynb", 4)
    handed_in = nbformat.read(course / "release" / name / f"{name}.ipynb", 4)
    for ours, theirs in zip(solved.cells, handed_in.cells, strict=True):
        if role(ours) == "answer" and ours.id != "triplet_loss":
            theirs.source = ours.source
    handed_in.cells = [cell for cell in handed_in.cells if cell.id != "all_pairs_test"]
    (folder := course / "submitted" / "s1" / name).mkdir(parents=True)
    nbformat.write(handed_in, folder / f"{name}.ipynb")
    for command in [["autograde", name], ["export"]]:
        subprocess.run([sys.executable, "-m", "nbgrader", *command], cwd=course, check=True)
    exported = pd.read_csv(course / "grades.csv").set_index("assignment")
    assert exported.loc[name, ["score", "max_score"]].tolist() == [7, 9]
    assert main(["assign", "04", "--out", str(course)]) == 1
    assert "--overwrite" in capsys.readouterr().err


@pytest.mark.slow
def test_the_guides_private_exercise_can_be_assigned_and_graded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    guide = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    Path("week1.py").write_text(re.search(r"```python\n(# %%.*?)```", guide, re.DOTALL)[1])
    assert main(["assign", "week1.py", "--out", "course"]) == 0
    Path("in/s1").mkdir(parents=True)
    Path("in/s1/a.ipynb").write_bytes(Path("course/source/week1/week1.ipynb").read_bytes())
    assert main(["grade", "course", "in"]) == 0
    assert pd.read_csv("course/results/in/grades.csv").iloc[0, :3].tolist() == ["s1", 2, 2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("assign 42 --out course", "no lesson 42"),
        ("assign notes.txt --out course", "neither a lesson's number"),
        ("assign plain.py --out course", "no exercise"),
        ("grade course in", "has no assignment"),
    ],
)
def test_bad_arguments_are_explained(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("plain.py").write_text("x = 1\n")
    assert main(arguments.split()) == 1
    assert message in capsys.readouterr().err and not Path("course").exists()


def test_the_solved_notebooks_have_solutions_and_no_hidden_tests(tmp_path):
    assert main(["lessons", str(tmp_path), "--solved"]) == 0
    solved = [path.read_text(encoding="utf-8") for path in sorted(tmp_path.glob("*.ipynb"))]
    assert len(solved) == len(SOURCES) and "return average + similarity @ pull" in solved[0]
    assert not re.search("NotImplementedError|BEGIN |claims =", "".join(solved))


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("studentone_1234_56789_03_losses-1.ipynb", "studentone_1234"),
        ("studentone_LATE_1234_56790_work.ipynb", "studentone_1234"),
        ("Student Two_881_assignsubmission_file_/work.ipynb", "Student Two_881"),
        ("Student Two_881_assignsubmission_file_work.ipynb", "Student Two_881"),
        ("Week_3_s3_attempt_2026-03-02-10-15-00_work.ipynb", "s3"),
        ("101-202 - Student Four - Mar 2, 2026 1015 AM/work.ipynb", "Student Four"),
        ("s5/03_losses/03_losses.ipynb", "s5"),
        ("s6 - 03_losses (2).ipynb", "s6"),
        ("s.7.ipynb.txt", "s.7"),
    ],
)
def test_the_student_is_found_in_each_platforms_names(path, expected):
    assert student(PurePosixPath(path), 0, ["03_losses"]) == expected
    assert student(PurePosixPath("download", path), 1, ["03_losses"]) == expected


def test_like_names_get_different_folders():
    assert list(unique_ids(["a b", "A.B", "../*"]).values()) == ["a_b", "A_B_2", "unnamed"]
