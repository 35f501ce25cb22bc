"""Course folders as releases left them: course_2 by de43be0, and course_3 by 40bba8b --graded.

Each has its download in week1. Its gradebook is kept as SQL, and its feedback pages are left out.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from fsaes.cli import main

pytestmark = pytest.mark.slow

ROOT, STORED = Path(__file__).parents[2], Path(__file__).with_name("stored")
RECORDS = ["results/week1/grades.csv", "results/week1/written.csv", "students.json"]


def restore(name, folder):
    course = shutil.copytree(STORED / name, folder / name)
    with closing(sqlite3.connect(course / "gradebook.db")) as book:
        book.executescript((course / "gradebook.sql").read_text("utf-8"))
    shutil.rmtree(course / "results")
    return course


def assert_nothing_changed(course):
    for record in RECORDS:
        now, stored = (folder / record for folder in [course, STORED / course.name])
        assert now.read_text("utf-8") == stored.read_text("utf-8")
    page = course / "results/week1/feedback/oneann_101.html"
    assert "Say which scorer." in page.read_text("utf-8")


def test_a_graded_course_opens_whole_and_runs_no_notebook_again(tmp_path):
    course = restore("course_3", tmp_path)
    assert main(["grade", str(course), str(course / "week1")]) == 0
    assert_nothing_changed(course)
    ran = sorted(course.glob("autograded/*/*/*.ipynb"))
    stored = sorted(STORED.glob("course_3/autograded/*/*/*.ipynb"))
    assert len(ran) == 2
    assert [file.read_bytes() for file in ran] == [file.read_bytes() for file in stored]


def test_a_stray_file_in_a_later_download_sends_no_zero_to_canvas(tmp_path, capsys):
    course, late = restore("course_3", tmp_path), tmp_path / "late"
    shutil.copytree(course / "week1", late)
    (late / "twoben_102_9002_work.ipynb").write_text("not a notebook")
    (roster := tmp_path / "roster.csv").write_text("Student,ID,Section\nAnn,101,A\nBen,102,A\n")
    assert main(["grade", str(course), str(late), "--roster", str(roster)]) == 0
    rows = (course / "results/late/canvas.csv").read_text("utf-8").splitlines()
    assert rows[2:] == ["Ann,101,A,8"]
    assert "twoben_102: Not in canvas.csv" in capsys.readouterr().out


@pytest.fixture(scope="module")
def later_release(tmp_path_factory):
    """A copy of the package, in which every solution gives 0, and one has another name."""
    root = tmp_path_factory.mktemp("later")
    for folder in ["fsaes", "notebooks/source", "data/practice"]:
        shutil.copytree(ROOT / folder, root / folder)
    for lesson in root.glob("notebooks/source/**/*.py"):
        text = lesson.read_text("utf-8")
        text = re.sub(r"(?m)^( +)### BEGIN SOLUTION\n", r"\g<0>\1return 0\n", text)
        lesson.write_text(text.replace('"herd"', '"renamed"'), "utf-8")
    return root


def python_of(release, *arguments):
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(release)}
    return subprocess.check_output(command, cwd=release, env=environment, text=True)


@pytest.mark.parametrize("name", ["course_2", "course_3"])
def test_it_grades_to_the_same_marks_whatever_became_of_the_lessons(name, later_release, tmp_path):
    changed = "from fsaes.course import solution; print(solution('qwk')(None, None))"
    assert python_of(later_release, "-c", changed) == "0\n"
    course = restore(name, tmp_path)
    python_of(later_release, "-m", "fsaes", "grade", course, course / "week1", "--overwrite")
    assert_nothing_changed(course)
