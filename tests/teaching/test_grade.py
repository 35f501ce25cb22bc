"""Thirty submissions of lesson 02, graded in one run."""

import json
from copy import deepcopy
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from fsaes.cli import main
from fsaes.teaching.build import answer_key, solved_notebook

pytestmark = pytest.mark.slow

NAME = "02_agreement_and_baselines"
LESSON = answer_key(solved_notebook(Path(__file__).parents[2] / f"notebooks/source/{NAME}.py"))
SOURCE = {cell.id: cell.source for cell in LESSON.cells}
POINTS = {"confusion_matrix": 1, "macro_f1": 1, "qwk": 3, "paired_gain": 2}
RIGHT = {name: SOURCE[name] for name in POINTS}
ALL, NONE = set(POINTS), set()
NO_QWK = ALL - {"qwk"}

BORROWED = """def qwk(counts, scale):
    from fsaes import metrics
    human, machine = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    return metrics.qwk(scale[human], scale[machine])"""
CONSTANT = {"macro_f1": "def macro_f1(counts): return 2 / 9"}
DEAF_LOOP = """def paired_gain(ours, baseline):
    import signal
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while True:
        pass"""


def qwk(body):
    return {"qwk": f"def qwk(counts, scale):\n    {body}"}


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def rewrite(cell_id, **changes):
    return lambda cells: [cell | changes if cell["id"] == cell_id else cell for cell in cells]


def without(cell_id):
    return lambda cells: [cell for cell in cells if cell["id"] != cell_id]


def more_points(cells):
    for cell in cells:
        cell["metadata"].get("nbgrader", {})["points"] = 100
    return cells


# For each student: changes to the right answers, a change to the cells, what earns points, and
# words of the feedback.
CASES = {
    "right": ({}, None, ALL, "✓ Right"),
    "blank": (None, None, NONE, "Not tried."),
    "slip": ({"qwk": RIGHT["qwk"].replace(" / counts.sum()", "")}, None, NO_QWK, "Divide it by n"),
    "half": ({"qwk": "", "macro_f1": ""}, None, NO_QWK - {"macro_f1"}, "Not tried."),
    "loop": (qwk("while True: pass"), None, NO_QWK, "loop that never ends"),
    "noisyloop": (qwk("while True: print('x')"), None, NO_QWK, "loop that never ends"),
    "deafloop": ({"paired_gain": DEAF_LOOP}, None, NONE, "could not be run"),
    "syntax": (qwk("return (1"), None, NO_QWK, "SyntaxError"),
    "constant": (CONSTANT, None, ALL - {"macro_f1"}, "fails a hidden test"),
    "borrowed": ({"qwk": BORROWED}, None, NO_QWK, "calls fsaes"),
    "asks": (qwk("return input()"), None, NO_QWK, "StdinNotImplementedError"),
    "exits": (qwk("import sys; sys.exit()"), None, NO_QWK, "SystemExit"),
    "crashes": (qwk("import os; os._exit(1)"), None, NONE, "could not be run"),
    "html": (qwk("print('<script>alert(1)</script>')"), None, NO_QWK, "<script>alert(1)"),
    "warns": ({"qwk": RIGHT["qwk"].replace("    cost", "    np.log(0)\n    cost")}, None, ALL, "✓"),
    "deletedtest": (qwk("return 1"), without("qwk_test"), NO_QWK, "should give"),
    "deletedtestright": ({}, without("qwk_test"), ALL, "✓"),
    "editedtest": (qwk("return 1"), rewrite("qwk_test", source="pass"), NO_QWK, "should give"),
    "morepoints": ({}, more_points, ALL, "7 of 7 points"),
    "nosetup": ({}, without("setup"), ALL, "✓"),
    "nometa": ({}, lambda cells: [code(c["source"]) for c in cells if "outputs" in c], ALL, "✓"),
    "newcell": ({}, lambda cells: [*without("qwk")(cells), code(RIGHT["qwk"])], ALL, "✓"),
    "helper": (
        qwk("return mine(counts, scale)"),
        lambda cells: [code(RIGHT["qwk"].replace("def qwk", "def mine")), *cells],
        ALL,
        "✓",
    ),
    "wholelesson": ({}, lambda _: LESSON.cells, ALL, "✓"),
}  # fmt: skip
OTHERS = {
    "renamed": ALL,
    "twice": ALL,
    "Élève 9_77": ALL,
    "pdf": NONE,
    "torn": NONE,
    "=other": NONE,
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grading")
    assert main(["assign", "01", "02", "--out", str(folder / "course")]) == 0
    release = nbformat.read(folder / "course" / "release" / NAME / f"{NAME}.ipynb", 4)

    def notebook(answers, change=None):
        book = deepcopy(release)
        for cell in book.cells if answers is not None else []:
            cell.source = (RIGHT | answers).get(cell.id, cell.source)
        return json.dumps(book | {"cells": (change or list)(book.cells)})

    files = {f"{who}/{NAME}.ipynb": notebook(*case[:2]) for who, case in CASES.items()} | {
        "renamed/Untitled (3).ipynb.txt": notebook({}),
        "twice/draft.ipynb": notebook({}),
        "twice/empty.ipynb": notebook(None),
        "Élève 9_77_assignsubmission_file_/mine.ipynb": notebook({}),
        "pdf/work.pdf": "%PDF-1.4",
        "torn/work.ipynb": notebook({})[:500],
        "=other/work.ipynb": json.dumps({"cells": [code("print(1)")]}),
        "__MACOSX/right/._a.ipynb": "",
    }
    with ZipFile(folder / "week2.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"download/{name}", content)
    assert main(["grade", str(folder / "course"), str(folder / "week2.zip")]) == 0
    return folder / "course" / "results" / "week2"


@pytest.fixture
def grades(results):
    table = pd.read_csv(results / "grades.csv", na_filter=False)
    return table.set_index(table.pop("student").str.removeprefix("'"))


def test_each_student_has_a_row_and_a_page(results, grades):
    assert len(grades) == len(list((results / "feedback").iterdir())) == 30
    assert list(grades) == [*POINTS, "total", "notes"]
    assert "'=other" in (results / "grades.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("who", "earned"), [*((k, v[2]) for k, v in CASES.items()), *OTHERS.items()]
)
def test_the_points(grades, who, earned):
    expected = {name: points * (name in earned) for name, points in POINTS.items()}
    assert grades.loc[who].drop("notes").to_dict() == expected | {"total": sum(expected.values())}


@pytest.mark.parametrize("who", CASES)
def test_the_feedback_says_why_and_shows_no_hidden_test(results, who):
    page = BeautifulSoup((results / "feedback" / f"{who}.html").read_text("utf-8"), "html.parser")
    assert CASES[who][3] in page.get_text()
    assert not page("script") and "217 / 321" not in page.get_text()


def test_the_instructor_is_told_what_needs_a_person(grades):
    noted = grades["notes"][grades["notes"] != ""]
    assert set(noted.index) == {"crashes", "deafloop", "twice", "pdf", "torn", "=other"}
    assert "'work.pdf'" in noted["pdf"] and "'draft.ipynb' was graded" in noted["twice"]


def test_earlier_results_are_replaced_only_when_asked(results, capsys):
    assert main(["grade", str(results.parents[1]), str(results.parents[2] / "week2.zip")]) == 1
    assert "--overwrite" in capsys.readouterr().err
