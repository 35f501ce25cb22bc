"""Refuse quickly what is too large for a laptop."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO
from zipfile import ZipFile

MAX_ANSWERS, MAX_WORDS, MAX_MEGABYTES = 100_000, 20_000, 200
OTHER_ROWS = 50  # titles, the header and totals
SAMPLE = 1_000_000  # characters that are enough to show a file's separator


class TooLarge(ValueError):
    """The input is beyond a stated limit."""


def check_size(size: int, name: str | Path, state: str = "") -> None:
    if size > MAX_MEGABYTES * 10**6:
        raise TooLarge(
            f"{name} is {size / 10**6:,.0f} MB{state}, and the limit is {MAX_MEGABYTES} MB. "
            "Split it, or take out what is not an answer."
        )


def check_unzipped(file: Path | IO[bytes], name: str | Path) -> None:
    """zipfile never returns more than the size that an archive states, so that can be trusted."""
    with ZipFile(file) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), name, " once unzipped")


def check_file(path: Path) -> None:
    check_size(path.stat().st_size, path)
    if path.suffix.lower() in {".zip", ".xlsx"}:
        check_unzipped(path, path)


def check_count(count: int, path: Path) -> None:
    if count > MAX_ANSWERS:
        raise TooLarge(f"{path} has more than the limit of {MAX_ANSWERS:,} answers. Split it.")


def counted(rows: Iterable[list[str]], path: Path) -> Iterator[list[str]]:
    """Pass rows on, and stop reading as soon as there are too many."""
    count = 0
    for row in rows:
        count += any(row)
        check_count(count - OTHER_ROWS, path)
        yield row


def check_words(text: str, where: str) -> None:
    if len(text) > MAX_WORDS and (count := len(text.split())) > MAX_WORDS:
        raise TooLarge(
            f"{where}: the answer has {count:,} words, and the limit is {MAX_WORDS:,}. "
            "Take it out, and mark it yourself."
        )
