"""run.py, on the computers that it cannot be tried on."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "run.py"
RUN = runpy.run_path(str(SCRIPT))


def test_run_py_explains_itself_and_refuses_an_old_python(tmp_path):
    script = shutil.copy(SCRIPT, tmp_path)
    wrong = subprocess.run([sys.executable, "-S", script, "lesons"], capture_output=True, text=True)
    assert wrong.returncode == 2 and "python run.py lessons" in wrong.stdout
    pretend = "import run; run.MINIMUM_PYTHON = (99, 0); run.main([])"
    old = subprocess.run([sys.executable, "-c", pretend], cwd=tmp_path, capture_output=True)
    assert old.returncode == 1 and b"needs Python 3.11" in old.stderr
    assert not (tmp_path / ".venv").exists()


@pytest.mark.parametrize(
    ("python", "machine", "macos", "reason"),
    [
        ((3, 11), "x86_64", "", ""),
        ((3, 14), "AMD64", "", ""),
        ((3, 14), "arm64", "14.0", ""),
        ((3, 15), "arm64", "26.1", "Python 3.14 or earlier"),
        ((3, 15), "x86_64", "", "Python 3.14 or earlier"),
        ((3, 13), "arm64", "13.6.1", "needs macOS 14"),
        ((3, 12), "arm64", "12.7", "needs macOS 14"),
        ((3, 13), "x86_64", "15.1", "Intel Macs"),
    ],
)
def test_the_pins_are_dropped_only_where_they_do_not_exist(python, machine, macos, reason):
    said = RUN["why_unpinned"](python, machine, macos)
    assert reason in said and bool(said) == bool(reason)


@pytest.mark.parametrize(
    ("python", "machine", "macos", "needed"),
    [((3, 14), "arm64", "13.6", "3.13"), ((3, 13), "arm64", "12.7", "3.12"),
     ((3, 14), "x86_64", "15.1", "3.13")],
)  # fmt: skip
def test_an_old_mac_is_told_which_python_it_needs(python, machine, macos, needed):
    with pytest.raises(SystemExit, match=f"install Python {needed}"):
        RUN["why_unpinned"](python, machine, macos)


@pytest.mark.parametrize(
    ("system", "has_nvidia", "settings", "wanted"),
    [
        ("Linux", False, "global.timeout='60'\n:env:.cert='a.crt'", True),
        ("Linux", True, "", False),
        ("Darwin", False, "", False),
        ("Linux", False, "global.index-url='http://127.0.0.1/simple'", False),
        ("Linux", False, ":env:.extra-index-url='http://127.0.0.1/simple'", False),
    ],
)
def test_the_cpu_build_is_taken_unless_the_user_has_a_card_or_an_index(
    system, has_nvidia, settings, wanted
):
    assert RUN["wants_cpu_build"](system, has_nvidia, settings) == wanted


def test_a_deep_folder_on_windows_gets_its_environment_elsewhere(tmp_path):
    place, deep = RUN["place_for_venv"], tmp_path / ("a" * 60)
    assert place(Path("fsaes"), "Windows") == Path("fsaes/.venv")
    assert place(deep, "Linux") == deep / ".venv"
    assert place(deep, "Windows").parent == Path.home() / ".fsaes"
    assert place(deep, "Windows") != place(deep / "b", "Windows")
    (deep / ".venv").mkdir(parents=True)
    (deep / ".venv" / "installed-requirements.txt").touch()
    assert place(deep, "Windows") == deep / ".venv"
