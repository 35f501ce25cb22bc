"""`fsaes grade` from end to end: one mixed download, stopped once, and then marked by hand."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from submitting import NAME, POINTS, QUESTION, RIGHT, as_file, cells_with, code

from fsaes.cli import main
from fsaes.teaching.grading import gradebook

pytestmark = pytest.mark.slow

STORED = Path(__file__).with_name("stored") / "course_1"
SCRIPT = "<script>alert(1)</script>"
ESSAY = f'=Far misses, "quoted",\n{SCRIPT}'
TOTALS = {"007": 7, "=other": 0, "crashes": 4, "html": 4, "module": 7, "pdf": 0, "torn": 0,
          "twice": 7, "Élève 9_77": 7}  # fmt: skip


def notebook(**answers):
    return as_file(cells_with(RIGHT | answers))


def grades(results):
    table = pd.read_csv(results / "grades.csv", na_filter=False, dtype=str)
    return table.set_index(table.pop("student").str.removeprefix("'"))


def page(results, id):
    return BeautifulSoup((results / "feedback" / f"{id}.html").read_text("utf-8"), "html.parser")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grading")
    assert main(["assign", "01", "02", "--out", str(folder / "course")]) == 0
    greedy = cells_with(RIGHT | {QUESTION: "Near misses."})
    for cell in greedy:
        cell["metadata"].get("nbgrader", {})["points"] = 100
    files = {
        "007/Untitled (3).ipynb.txt": as_file(greedy),
        "crashes/a.ipynb": notebook(qwk="import os; os._exit(1)", **{QUESTION: ESSAY}),
        "html/a.ipynb": notebook(qwk=f"def qwk(counts, scale): print({SCRIPT!r})"),
        "module/a.ipynb": notebook(qwk="from mine import qwk"),
        "module/mine.py": f"import numpy as np\n{RIGHT['qwk']}",
        "twice/w.ipynb": notebook(),
        "twice/w (1).ipynb": as_file(cells_with({})),
        "Élève 9_77_assignsubmission_file_/mine.ipynb": notebook(),
        "pdf/work.pdf": "%PDF-1.4",
        "torn/work.ipynb": notebook()[:500],
        "=other/work.ipynb": as_file([code("print(1)")]),
        "__MACOSX/right/._a.ipynb": "",
    }
    with ZipFile(folder / "week2.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"download/{name}", content)

    real, runs = gradebook.nbgrader, []

    def stopping_once(*arguments):
        runs.append(arguments[3])
        if arguments[3] == "--student=html" and runs.count(arguments[3]) == 1:
            raise KeyboardInterrupt
        return real(*arguments)

    command = ["grade", str(folder / "course"), str(folder / "week2.zip")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gradebook, "nbgrader", stopping_once)
        assert [main(command), main(command)] == [130, 0]
    assert len(runs) == len(set(runs)) + 1 == 7  # only the one that was stopped ran twice
    return folder


@pytest.fixture
def folder(graded, tmp_path, monkeypatch):
    shutil.copytree(graded, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Path("course/results/week2")


def test_each_student_has_a_row_and_a_page(folder):
    table = grades(folder)
    assert table["total"].astype(int).to_dict() == TOTALS
    assert len(list((folder / "feedback").iterdir())) == len(TOTALS)
    assert list(table) == [*POINTS, QUESTION, "total", "to_mark", "notes"]
    assert "'=other" in (folder / "grades.csv").read_text(encoding="utf-8")
    for id in ["html", "crashes"]:
        assert SCRIPT in page(folder, id).get_text() and not page(folder, id)("script")


def test_the_instructor_is_told_what_needs_a_person(folder):
    noted = grades(folder)["notes"].replace("", None).dropna()
    assert set(noted.index) == {"crashes", "twice", "pdf", "torn", "=other"}
    assert "/work.pdf'" in noted["pdf"] and "/w.ipynb' was graded" in noted["twice"]


def test_earlier_results_are_replaced_only_when_asked(folder, capsys):
    assert main(["grade", "course", "week2.zip"]) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_written_answers_wait_for_a_person_in_the_table_and_the_gradebook(folder):
    table = grades(folder)[[QUESTION, "to_mark"]]
    assert table.loc[["007", "html"]].to_numpy().tolist() == [["", "2"], ["0", "0"]]
    assert "7 of 9 points, with 2 still to mark" in page(folder, "007").get_text()
    answers = pd.read_csv(folder / "written.csv", na_filter=False, dtype=str)
    assert list(answers) == ["student", "question", "text", "score"]
    assert answers.to_numpy().tolist() == [
        ["007", QUESTION, "Near misses.", ""], ["crashes", QUESTION, f"'{ESSAY}", ""]
    ]  # fmt: skip
    copy = nbformat.read(f"course/autograded/crashes/{NAME}/{NAME}.ipynb", 4)
    assert [cell.source for cell in copy.cells if cell.id == QUESTION] == [ESSAY]
    with gradebook.open_gradebook(Path("course")) as book:
        assert book.find_grade(QUESTION, NAME, NAME, "007").needs_manual_grade


def test_marks_come_back_from_a_spreadsheet_and_from_formgraders_gradebook(folder, monkeypatch):
    monkeypatch.setattr(gradebook, "nbgrader", lambda *_: pytest.fail("nothing need run again"))
    with gradebook.open_gradebook(Path("course")) as book:
        book.find_grade(QUESTION, NAME, NAME, "crashes").manual_score = 0.5
        book.find_comment(QUESTION, NAME, NAME, "crashes").manual_comment = "Say why."
        book.db.commit()
    Path("marks.csv").write_text(f"student;question;score\n7;{QUESTION};1,5\ncrashes;{QUESTION};\n")
    Path("roster.csv").write_text("Username,Last Name\nabsent,A\n007,B\n")
    assert main(["grade", "course", "week2.zip", "--marks=marks.csv", "--roster=roster.csv"]) == 0
    table = grades(folder)
    shown = table.loc[["007", "crashes", ""], ["Username", QUESTION, "total", "to_mark"]]
    assert shown.to_numpy().tolist() == [
        ["007", "1.5", "8.5", "0"], ["", "0.5", "4.5", "0"], ["absent", "", "", ""]
    ]  # fmt: skip
    assert "Say why." in page(folder, "crashes").get_text()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"007,{QUESTION},3", "row 3: '3' is not from 0 to 2"),
        (f"007,{QUESTION},good", "'good' is not from"),
        (f"nobody,{QUESTION},1", "have no 'same_accuracy' of 'nobody'"),
        ("007,qwk,1", "have no 'qwk'"),
        (f"crashes,{QUESTION},2", "another score"),
    ],
)
def test_one_wrong_mark_refuses_the_file(rows, message, folder, capsys):
    Path("marks.csv").write_text(f"student,question,score\ncrashes,{QUESTION},1\n{rows}\n")
    assert main(["grade", "course", "week2.zip", "--marks", "marks.csv"]) == 1
    assert message in capsys.readouterr().err
    with gradebook.open_gradebook(Path("course")) as book:
        assert book.find_grade(QUESTION, NAME, NAME, "crashes").manual_score is None


def test_marks_typed_into_the_table_are_never_written_over(folder, capsys):
    typed = (folder / "written.csv").read_text("utf-8").replace("Near misses.,", "Near misses.,2")
    (folder / "written.csv").write_text(typed, encoding="utf-8")
    Path("none.csv").write_text("student,question,score\n")
    assert main(["grade", "course", "week2.zip", "--marks", "none.csv"]) == 0
    assert "written_1.csv" in capsys.readouterr().out
    assert (folder / "written_1.csv").read_text("utf-8") == typed


def test_a_resubmission_needs_a_new_mark_and_outlasts_the_first_download(folder, capsys):
    Path("marks.csv").write_text(f"student,question,text,score\n007,{QUESTION},Near misses.,2\n")
    marking = ["grade", "course", "week2.zip", "--marks", "marks.csv"]
    Path("late/007").mkdir(parents=True)
    Path("late/007/a.ipynb").write_text(notebook(qwk="", **{QUESTION: "Far."}), encoding="utf-8")
    assert [main(marking), main(["grade", "course", "late"]), main(marking)] == [0, 0, 0]
    late, first = (grades(results).loc["007"] for results in [folder.with_name("late"), folder])
    assert "Your 2 for same_accuracy was for another version" in late["notes"]
    assert "later notebook from 'late' counts" in first["notes"]
    assert [(row["total"], row["to_mark"]) for row in [late, first]] == [("4", "2")] * 2
    assert "is for another text" in capsys.readouterr().out


def test_a_failure_of_nbgrader_shows_its_cause_and_gives_no_zero(folder):
    with Path("course/nbgrader_config.py").open("a") as config:
        config.write("c.CourseDirectory.submitted_directory = 'elsewhere'\n")
    Path("late/s9").mkdir(parents=True)
    Path("late/s9/a.ipynb").write_text(notebook(), encoding="utf-8")
    assert main(["grade", "course", "late"]) == 0
    row = grades(Path("course/results/late")).loc["s9"]
    assert (row["qwk"], row["to_mark"]) == ("", "7") and "No notebooks were matched" in row["notes"]


def test_a_course_folder_of_the_first_release_grades_and_keeps_its_manual_marks(tmp_path):
    course = shutil.copytree(STORED, tmp_path / "course")
    with closing(sqlite3.connect(course / "gradebook.db")) as book:
        book.executescript((STORED / "gradebook.sql").read_text("utf-8"))
    work = (STORED / "handed_in.ipynb").read_text("utf-8")
    noisy = notebook(
        qwk=RIGHT["qwk"].replace("    cost =", "    import logging; logging.error(1); cost =")
    )
    for id, content in {"100": noisy, "101": work}.items():
        (own := tmp_path / "in" / f"{id}-202 - Student Four - Mar 2, 2026 1015 AM").mkdir(
            parents=True
        )
        (own / "work.ipynb").write_text(
            content.replace("gains", "d") if id == "100" else content, "utf-8"
        )
    assert main(["grade", str(course), str(tmp_path / "in")]) == 0
    table = grades(course / "results" / "in")[["qwk", "total", "notes"]]
    assert table.T.to_dict("list") == {
        "Student Four_100": ["3", "7", ""], "Student Four_101": ["1.5", "5.5", ""]
    }  # fmt: skip


OWN_NAMES = """
# %% nbgrader={"grade_id": "double", "solution": true}
def double(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION

# %% nbgrader={"grade_id": "first_check", "points": 1}
assert double(2) == 4

# %% [markdown] nbgrader={"grade_id": "t_test", "solution": true, "points": 2}
# Pair the draws.
"""


def test_columns_and_comments_follow_whatever_ids_an_instructor_chose(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("week.py").write_text(OWN_NAMES)
    assert main(["assign", "week.py", "--out", "course"]) == 0
    shutil.copytree("course/source/week", "in/pupil")
    assert main(["grade", "course", "in"]) == 0
    with gradebook.open_gradebook(Path("course")) as book:
        for answer in ["double", "t_test"]:
            book.find_comment(answer, "week", "week", "pupil").manual_comment = f"See {answer}."
        book.db.commit()
    Path("marks.csv").write_text("student,question,score\npupil,t_test,2\n")
    assert main(["grade", "course", "in", "--marks", "marks.csv"]) == 0
    shown = page(Path("course/results/in"), "pupil").get_text()
    assert "See double." in shown and "See t_test." in shown
    assert grades(Path("course/results/in")).loc["pupil"].head(3).to_dict() == {
        "first_check": "1", "t_test": "2", "total": "3"
    }  # fmt: skip
