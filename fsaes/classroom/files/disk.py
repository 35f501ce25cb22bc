"""Write files so that nothing is lost: whole or not at all, and never over another unasked."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from fsaes.classroom.files.choices import advised


def held_open(path: Path) -> str:
    return f"{path} cannot be replaced. Close it in Excel or your spreadsheet, and run again."


@contextmanager
def replacing(path: Path, overwrite: bool = True) -> Iterator[Path]:
    """Give a draft to write, and put it in the path's place once it is complete."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".fsaes") as folder:
            draft = Path(folder) / path.name
            yield draft
            if not overwrite:
                path.touch(exist_ok=False)  # of two runs at once, only one can do this
            if path.is_file():
                shutil.copymode(path, draft)
            try:
                draft.replace(path)
            except PermissionError as error:
                raise PermissionError(held_open(path)) from error
    except OSError as error:
        if error.errno is None:  # it has been put into words
            raise
        raise type(error)(f"{path} could not be written: {error.strerror}.") from error


def check_output(
    out: Path, flag: str, suffixes: Sequence[str], inputs: Sequence[Path], overwrite: bool
) -> None:
    """Refuse, before any slow work, an output that would fail or would lose something."""
    another = f"Choose another {flag}"
    if out.is_dir() or (suffixes and out.suffix.lower() not in suffixes):
        ending = f" ending in {' or '.join(suffixes)}" if suffixes else ""
        raise advised(ValueError(f"{str(out)!r} is not a file name{ending}."), f"{another}.")
    if not out.parent.is_dir():
        raise advised(FileNotFoundError(f"There is no folder {out.parent}."), f"{another}.")
    if not out.exists():
        return
    if any(source.exists() and out.samefile(source) for source in inputs):
        raise advised(
            ValueError(f"{out} is the input file, which is never changed."), f"{another}."
        )
    if not overwrite:
        raise advised(FileExistsError(f"{out} exists."), f"{another}, or add --overwrite.")
    # Only Windows stops a write to an open file. Elsewhere, these show that it is open.
    for lock in [out.with_name(f"~${out.name}"), out.with_name(f".~lock.{out.name}#")]:
        if lock.exists():
            raise PermissionError(f"{held_open(out)} If it is closed, delete {lock}.")
