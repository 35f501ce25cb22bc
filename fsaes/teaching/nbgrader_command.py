"""Run nbgrader in a process of its own, so that no notebook can hang or crash ours."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import psutil

SECONDS = 180  # each cell has its own, shorter limit; this ends a kernel that ignores those


def nbgrader(course: Path, *arguments: str) -> str:
    """Return "" if the command succeeds, or else the end of what it said."""
    command = [sys.executable, "-m", "nbgrader", *arguments, "--quiet"]
    with TemporaryFile("w+", errors="replace") as log:
        process = psutil.Popen(
            command, cwd=course, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        try:
            status = process.wait(SECONDS)
        except psutil.TimeoutExpired:
            return f"It was stopped after {SECONDS} seconds."
        finally:
            with suppress(psutil.NoSuchProcess):
                for running in [*process.children(recursive=True), process]:
                    running.kill()
        log.seek(0)
        return (log.read()[-2000:].strip() or f"It ended with status {status}.") if status else ""
