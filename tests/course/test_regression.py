"""Run the lessons with papermill, and compare their results with the expected ones."""

import json
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from fsaes.teaching.build import solved_notebook
from fsaes.teaching.catalogue import find_lessons
from fsaes.teaching.execute import execute
from fsaes.teaching.pages import make_pages

pytestmark = pytest.mark.slow

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LESSONS = [path.stem for path in find_lessons(NOTEBOOKS / "source", ".py")]
EXPECTED = Path(__file__).with_name("expected.json")
TOLERANCE = 0.01
# These take minutes, so they run in full on real writing only.
TRAINING = [lesson for lesson in LESSONS if lesson >= "03"]

REPORT = """
import json, pathlib, re
status = pathlib.Path("/proc/self/status")
peak = status.exists() and int(re.search(r"VmHWM:\\s*(\\d+)", status.read_text())[1]) * 1024
untrue = [claim for claim, holds in claims.items() if not holds]
print(json.dumps([{name: round(float(v), 4) for name, v in results.items()}, untrue, peak]))
"""


def printed(notebook):
    return "".join(o.get("text", "") for cell in notebook.cells for o in cell.get("outputs", []))


def run_solved(lesson, corpus, sabotage=""):
    notebook = solved_notebook(NOTEBOOKS / "source" / f"{lesson}.py")
    notebook.cells = [new_code_cell(sabotage), *notebook.cells, new_code_cell(REPORT)]
    quick = corpus == "practice" and lesson in TRAINING
    notebook = execute(notebook, CORPUS=corpus, QUICK=quick)
    assert "✓" in printed(notebook) and not {"✗", "○"} & set(printed(notebook))
    results, untrue_claims, peak_bytes = json.loads(notebook.cells[-1].outputs[-1].text)
    return results, [] if quick else untrue_claims, peak_bytes


def assert_as_expected(lesson, corpus, results):
    expected = json.loads(EXPECTED.read_text())[f"{lesson} on {corpus}"]
    assert results == pytest.approx(expected, abs=TOLERANCE)


@pytest.mark.parametrize("corpus", ["ellipse", "practice"])
@pytest.mark.parametrize("lesson", LESSONS)
def test_the_solved_lesson(lesson, corpus, real, request):
    if corpus == "ellipse":
        real("ellipse"), real("saf")
    results, untrue_claims, peak_bytes = run_solved(lesson, corpus)
    if request.config.getoption("--record-lessons"):
        recorded = json.loads(EXPECTED.read_text()) | {f"{lesson} on {corpus}": results}
        EXPECTED.write_text(json.dumps(recorded, indent=2, sort_keys=True) + "\n")
    assert_as_expected(lesson, corpus, results)
    assert untrue_claims == []
    if sys.platform == "linux":
        assert peak_bytes < 1.7e9


@pytest.mark.parametrize("lesson", LESSONS)
def test_the_student_notebook_runs_unsolved(lesson):
    notebook = execute(nbformat.read(NOTEBOOKS / f"{lesson}.ipynb", as_version=4), QUICK=True)
    assert "Not tried yet" in printed(notebook) and not {"✓", "✗"} & set(printed(notebook))
    assert "Warning" not in printed(notebook)


def test_a_lesson_runs_on_a_corpus_of_ones_own(essays, tmp_path):
    essays[["text", "score"]].to_excel(tmp_path / "ours.xlsx", index=False)
    notebook = nbformat.read(NOTEBOOKS / f"{LESSONS[1]}.ipynb", as_version=4)
    ran = execute(notebook, CORPUS=str(tmp_path / "ours.xlsx"), QUICK=True)
    assert "Your own corpus: 100 marked answers from ours.xlsx" in nbformat.writes(ran)


OTHER_LOSS = """
from fsaes.models import gaussian
real_loss = gaussian.loss
gaussian.loss = lambda weights, prior, parts, y: real_loss(weights, prior, parts, 1.2 * y)
"""
OTHER_PAIR_LOSS = """
from fsaes.models.siamese import losses
losses.PAIR_LOSSES["triplet"] = lambda x, y, margin: losses.triplet_loss(x, y, 2 * margin)
"""
OTHER_SPLIT = """
import fsaes.data
real_split = fsaes.data.balanced_split
fsaes.data.balanced_split = lambda table, *a, **k: real_split(table[::-1], *a, **k)
"""


@pytest.mark.parametrize(
    ("lesson", "sabotage"),
    [
        ("00_score_a_class", OTHER_LOSS),
        ("01_data_and_balancing", OTHER_SPLIT),
        ("03_siamese_losses", OTHER_PAIR_LOSS),
    ],
    ids=["loss", "split", "pair loss"],
)
def test_a_changed_method_is_noticed(lesson, sabotage):
    results, _, _ = run_solved(lesson, "practice", sabotage)
    with pytest.raises(AssertionError):
        assert_as_expected(lesson, "practice", results)


def test_pages_have_an_index_and_survive_a_failing_lesson(tmp_path, capsys):
    for name, code in [("00_bad", "1 / 0"), ("01_good", "print(6 * 7 * 101)")]:
        (tmp_path / "source.py").write_text(f"# %% [markdown]\n# # Title {name}\n\n# %%\n{code}\n")
        nbformat.write(solved_notebook(tmp_path / "source.py"), tmp_path / f"{name}.ipynb")
    assert make_pages(tmp_path, tmp_path / "out", []) == ["00_bad.ipynb"]
    assert "ZeroDivisionError" in capsys.readouterr().out
    index = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert 'href="01_good.html">Title 01_good' in index and "00_bad" not in index
    assert "4242" in (tmp_path / "out" / "01_good.html").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match="no lesson 07"):
        make_pages(tmp_path, tmp_path / "out", ["7"])
