"""What a submission can reach. Each target is a dummy file or a server that the test made."""

import re
import shutil
import socket
from pathlib import Path
from uuid import uuid4

import nbformat
import pandas as pd
import psutil
import pytest

from fsaes.cli import main
from fsaes.folders import shipped
from fsaes.teaching.grading import confinement, limits

pytestmark = pytest.mark.slow

EXERCISE = """
# %% nbgrader={"grade_id": "double", "solution": true}
def double(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION

# %% nbgrader={"grade_id": "double_test", "points": 1}
assert double(2) == 4
"""
RIGHT = "def double(x):\n    return 2 * x\n"


def hand_in(folder, student, code):
    notebook = nbformat.read(folder / "course/release/own/own.ipynb", 4)
    next(cell for cell in notebook.cells if cell.id == "double").source = RIGHT + code
    (folder / "in").mkdir(exist_ok=True)
    nbformat.write(notebook, folder / "in" / f"{student}.ipynb")


def outputs(folder, student):
    notebook = nbformat.read(folder / "course/autograded" / student / "own/own.ipynb", 4)
    found = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.get("text") or output.get("ename", "") for output in found)


def tries(**attempts):
    tried = "try:\n    {}\n    print('could {}')\nexcept Exception:\n    print('could not')\n"
    start = "import os, socket\nfrom pathlib import Path\n"
    return start + "".join(tried.format(code, name) for name, code in attempts.items())


@pytest.fixture(scope="module")
def assigned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("confined") / "[2027] class"
    folder.mkdir()
    (folder / "own.py").write_text(EXERCISE)
    assert main(["assign", str(folder / "own.py"), "--out", str(folder / "course")]) == 0
    return folder


@pytest.fixture
def folder(assigned, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(assigned, tmp_path / assigned.name))
    return Path.cwd()


@pytest.mark.parametrize("flags", [[], ["--unconfined"]], ids=["confined", "unconfined"])
def test_a_submission_reaches_only_its_own_folder(flags, folder, monkeypatch):
    monkeypatch.setenv("DUMMY_SECRET", "1")
    (dummy := folder / "dummy.txt").write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as server:
        outside = {
            "read": f"open({str(dummy)!r}).read()",
            "write": f"open({str(dummy)!r}, 'w')",
            "see the solution": f"open({str(folder / 'course/source/own/own.ipynb')!r})",
            "see classmates": f"os.listdir({str(folder / 'in')!r})[0]",
            "see the lessons": f"os.listdir({str(shipped('notebooks/source'))!r})[0]",
            "connect": f"socket.create_connection({server.getsockname()!r})",
        }
        inside = {"see secrets": "os.environ['DUMMY_SECRET']", "work": "Path('mine').touch()"}
        hand_in(folder, "s1", tries(**outside, **inside))
        assert main(["grade", "course", "in", *flags]) == 0
    could = set(re.findall("could (?!not)(.*)", outputs(folder, "s1")))
    assert could == {"work", *(outside if flags else [])}
    assert dummy.read_text() == ("" if flags else "kept")
    assert pd.read_csv("course/results/in/grades.csv")["total"].item() == 1


def test_limits_stop_one_submission_and_no_process_is_left(folder, capsys):
    tag = uuid4().hex
    child = f"[sys.executable, '-c', 'import time; time.sleep(60)', {tag!r}]"
    hand_in(
        folder,
        "child",
        f"import subprocess, sys\nsubprocess.Popen({child}, start_new_session=True)",
    )
    hand_in(folder, "memory", "x = bytearray(2 * 10**9)")
    hand_in(folder, "disk", f"open('big', 'wb').write(bytes({2 * limits.FILE_SIZE}))")
    threads = f"[threading.Timer(2, int).start() for _ in range({limits.PROCESSES})]"
    hand_in(folder, "threads", f"import threading\nthreading.stack_size(2**18)\n{threads}")
    assert main(["grade", "course", "in"]) == 0
    table = pd.read_csv("course/results/in/grades.csv", na_filter=False).set_index("student")
    assert table["total"].tolist() == [1] * 4 and not outputs(folder, "child")
    assert "cap on memory" in table["notes"]["memory"] and "file's size" in table["notes"]["disk"]
    is_named = "not enforce the cap on processes" in capsys.readouterr().out  # as for root
    assert ("cap on processes" in table["notes"]["threads"]) != is_named
    assert not [p for p in psutil.process_iter(["cmdline"]) if tag in (p.info["cmdline"] or [])]


@pytest.mark.parametrize(
    ("program", "cause"),
    [(["no-such-program"], "was not found"), (["env"], "could read files and change files")],
)
def test_grading_stops_where_the_probe_fails(program, cause, folder, monkeypatch, capsys):
    for mechanism in ["bubblewrap", "sandbox_exec"]:
        monkeypatch.setattr(confinement, mechanism, lambda *_: program)
    monkeypatch.setattr(confinement, "processes_of_user", lambda: 10_000)
    confinement.probe.cache_clear()
    hand_in(folder, "s1", "")
    assert main(["grade", "course", "in"]) == 1
    said = capsys.readouterr().err
    assert cause in said and "--unconfined" in said and not Path("course/submitted").exists()


def test_a_private_folder_among_the_packages_is_hidden(tmp_path, monkeypatch):
    import subprocess

    for name in ["course", "package"]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(name)
    monkeypatch.setattr(confinement, "SYSTEM", [*confinement.SYSTEM, str(tmp_path)])
    with confinement.throwaway() as own:
        command = ["/bin/cat", str(tmp_path / "course/file"), str(tmp_path / "package/file")]
        command = confinement.confined(command, own, [tmp_path / "course"])
        assert subprocess.run(command, capture_output=True, text=True).stdout == "package"


def test_a_link_in_a_download_is_not_followed(folder):
    hand_in(folder, "s1", "")
    Path("in/s2.ipynb").symlink_to(folder / "course/source/own/own.ipynb")
    assert main(["grade", "course", "in"]) == 0
    assert pd.read_csv("course/results/in/grades.csv")["total"].tolist() == [1, 0]
