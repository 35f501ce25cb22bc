"""Set up and run the course. Needs nothing but Python 3.11 or later.

python run.py                   install, then open lesson 00 in JupyterLab
python run.py setup             install only
python run.py lessons [NN ...]  run lessons without a browser; pages go to build/lessons
python run.py test [ARGS ...]   run every test; ARGS go to pytest
python run.py lint              run ruff and mypy
python run.py build [NN ...]    regenerate the student notebooks from notebooks/source
"""

from __future__ import annotations  # lets an older Python get as far as the version check

import hashlib
import os
import subprocess
import sys
from pathlib import Path

MINIMUM_PYTHON = (3, 11)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
FIRST_LESSON = "notebooks/00_score_a_class.ipynb"

# For each command, the modules to run. The user's further arguments go to the last.
COMMANDS = {
    "lab": [["jupyterlab", f"--ServerApp.root_dir={ROOT}", FIRST_LESSON]],
    "setup": [],
    "lessons": [["fsaes.teaching.pages"]],
    "test": [["pytest"]],
    "lint": [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]],
    "build": [["fsaes.teaching.build"]],
}
NEED_DEV_TOOLS = {"test", "lint", "build"}


def run(python: str | Path, arguments: list[str]) -> int:
    environment = dict(os.environ, PATH=f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}")
    # Commands run in ROOT and kernels elsewhere, where a relative path would point astray.
    for name in ["FSAES_DATA", "FSAES_CACHE"]:
        if environment.get(name):
            environment[name] = str(Path(environment[name]).expanduser().resolve())
    with subprocess.Popen([str(python), "-m", *arguments], cwd=ROOT, env=environment) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                pass  # the child gets Ctrl+C too; JupyterLab asks before it stops


def install(requirements: str, *more: str) -> None:
    """Install a requirements file into .venv, unless that was done since it last changed."""
    recipe = b"".join((ROOT / name).read_bytes() for name in [requirements, "pyproject.toml"])
    fingerprint = hashlib.sha256(recipe + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{requirements}"
    if stamp.exists() and stamp.read_text() == fingerprint:
        return
    print(f"Installing {requirements} into .venv. This takes a few minutes, once.", flush=True)
    if run(PYTHON, ["pip", "install", "-r", requirements, *more]):
        sys.exit("Installing failed. Mend what pip reports above, and run this command again.")
    stamp.write_text(fingerprint)


def main(arguments: list[str]) -> int:
    if sys.version_info < MINIMUM_PYTHON:
        sys.exit(f"fsaes needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    command, *extra = arguments or ["lab"]
    if command not in COMMANDS or (command == "setup" and extra):
        print(__doc__)
        return 0 if command in {"-h", "--help", "help"} else 2

    has_pip = PYTHON.exists() and any(PYTHON.parent.glob("pip*"))
    if not has_pip and run(sys.executable, ["venv", str(VENV)]):
        sys.exit("Creating .venv failed. On Debian and Ubuntu, install python3-venv first.")
    install("requirements.txt", "--editable", ".")
    if command in NEED_DEV_TOOLS:
        install("requirements-dev.txt", "--constraint", "requirements.txt")

    for step in COMMANDS[command]:
        if status := run(PYTHON, step + extra if step is COMMANDS[command][-1] else step):
            return status
    if command == "setup":
        print("Ready. Run `python run.py` to open the first lesson.")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
