"""Course folders as releases left them: course_2 by de43be0, and course_3 by 40bba8b --graded.

Each has its download in week1. Its gradebook is kept as SQL, and its feedback pages are left out.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from fsaes.cli import main

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("stored")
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


@pytest.mark.parametrize("name", ["course_2", "course_3"])
def test_a_stored_course_grades_again_to_the_same_marks(name, tmp_path):
    course = restore(name, tmp_path)
    assert main(["grade", str(course), str(course / "week1"), "--overwrite"]) == 0
    assert_nothing_changed(course)
