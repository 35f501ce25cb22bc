"""Time `fsaes grade` on a class, beside the last release: python benchmarks/grading_class.py"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import joblib
import pandas as pd
from recording import ROOT, Row, record_timing

RELEASE, STUDENTS = "de43be0", 60


def timed(code: Path, scratch: Path) -> Row:
    def fsaes(*arguments: str) -> None:
        environment = os.environ | {"PYTHONPATH": str(code), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-m", "fsaes", *arguments]
        subprocess.run(command, cwd=scratch, env=environment, check=True, capture_output=True)

    (scratch / "in").mkdir(parents=True)
    fsaes("assign", "02", "--out", "course")
    for student in range(STUDENTS):
        shutil.copy(next(scratch.glob("course/source/*/*")), scratch / "in" / f"s{student}.ipynb")
    start = perf_counter()
    fsaes("grade", "course", "in")
    seconds = perf_counter() - start
    points = pd.read_csv(scratch / "course/results/in/grades.csv")["total"].mean()
    return {"students": STUDENTS, "cores": joblib.cpu_count(), "seconds": seconds, "points": points}


def measure() -> list[Row]:
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "-q", ROOT, old := Path(folder, "code")], check=True)
        subprocess.run(["git", "checkout", "-q", RELEASE], cwd=old, check=True)
        versions = {"0.1.0, unconfined": old, "confined": ROOT}
        return [
            {"version": name} | timed(code, Path(folder, str(at)))
            for at, (name, code) in enumerate(versions.items())
        ]


if __name__ == "__main__":
    record_timing("grading_class", measure)
