"""What a submission can reach. Each target is a dummy file or a server that the test made."""

import os
import re
import shutil
import site
import socket
import subprocess
import sys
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
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is about bubblewrap")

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


@only_linux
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


@only_linux
@pytest.mark.parametrize(
    ("said", "setting", "step"),
    [
        (None, "1", "apt install bubblewrap"),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", "1", "apparmor_parser -r"),
        ("setting up uid map: Permission denied", "1", "apparmor_parser -r"),
        ("No permissions to create new namespace", "0", "this system denies it"),
        ("execvp python: No such file or directory", "1", ""),
    ],
)
def test_the_advice_fits_the_cause(said, setting, step, tmp_path, monkeypatch):
    """A script stands in for a bubblewrap that the system refuses."""
    (tmp_path / "setting").write_text(f"{setting}\n")
    monkeypatch.setattr(confinement, "APPARMOR", tmp_path / "setting")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "defpath", str(tmp_path))
    if said:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\necho 'bwrap: {said}' >&2\nexit 1\n")
        (tmp_path / "bwrap").chmod(0o700)
    with pytest.raises(confinement.NotConfined) as refusal:
        confinement.probe.__wrapped__()
    steps = ["apt install bubblewrap", "apparmor_parser -r", "this system denies it"]
    assert "".join(each for each in steps if each in str(refusal.value)) == step


@pytest.mark.parametrize("python", [".local/bin/python3", "venv/bin/python"])
def test_python_may_be_reached_through_a_link_whose_folder_stays_hidden(python, tmp_path):
    (link := tmp_path / ".local/bin/python3").parent.mkdir(parents=True)
    link.symlink_to(Path(sys.executable).resolve())
    (dummy := link.with_name("dummy")).write_text("dummy")
    subprocess.run([link, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    inside = f"import sys, os; print(sys.prefix, os.access({str(dummy)!r}, os.R_OK))"
    outside = f"""
import subprocess, sys
from fsaes.teaching.grading.confinement import confined, probe, throwaway
probe()
print(sys.prefix, False, flush=True)
with throwaway() as own:
    subprocess.run(confined([sys.executable, "-c", {inside!r}], own, []), cwd=own, check=True)"""
    packages = os.pathsep.join([str(confinement.PACKAGE.parent), *site.getsitepackages()])
    environment = os.environ | {"PYTHONPATH": packages}
    said = subprocess.check_output([tmp_path / python, "-c", outside], env=environment, text=True)
    wanted, found = said.splitlines()
    assert found == wanted


def test_a_private_folder_among_the_packages_is_hidden(tmp_path, monkeypatch):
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
