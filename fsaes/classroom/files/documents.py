"""A folder or zip with one submission in each file."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from fsaes.classroom.files import limits, pdf, word
from fsaes.classroom.files.markup import html_text
from fsaes.classroom.files.owners import by_owner
from fsaes.classroom.files.receipts import INDEX, find_receipts
from fsaes.classroom.files.sheet import Sheet
from fsaes.classroom.files.submission import Submission
from fsaes.data.text import decode

UNREADABLE = "fsaes_unreadable"  # the column that says why a submission has no text
LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
SUFFIXES = [".txt", ".md", ".html", ".htm", ".docx", ".odt", ".pdf"]

Members = dict[str, Callable[[], bytes]]


def is_litter(name: str) -> bool:
    return any(part in LITTER or part.startswith((".", "~$")) for part in PurePosixPath(name).parts)


def common_folder(names: list[str]) -> str:
    folders = (PurePosixPath(name).parent.parts for name in names)
    levels = takewhile(lambda level: len(set(level)) == 1, zip(*folders, strict=False))
    return "/".join(level[0] for level in levels)


def read_file(path: Path) -> bytes:
    limits.check_size(path.stat().st_size, "it")
    return path.read_bytes()


@contextmanager
def members(path: Path) -> Iterator[Members]:
    """Give a reader for each submission, by its name. A zip is read in memory, never unpacked."""
    with ExitStack() as stack:
        found: Members
        if path.is_dir():
            files = filter(Path.is_file, path.rglob("*"))
            found = {file.relative_to(path).as_posix(): partial(read_file, file) for file in files}
        else:
            limits.check_file(path)
            archive = stack.enter_context(ZipFile(path))
            parts = [part for part in archive.infolist() if not part.is_dir()]
            found = {part.filename: partial(archive.read, part) for part in parts}
        names = sorted(name for name in found if not is_litter(name))
        if not names:
            raise ValueError(f"{path} holds no files. Put one submission in each file.")
        limits.check_count(len(names), path)
        yield {name: found[name] for name in names}


def read_document(suffix: str, content: bytes, language: str, encoding: str | None) -> Submission:
    if suffix == ".pdf":
        return pdf.read_pdf(content, language)
    if suffix in [".docx", ".odt"]:
        return word.read_docx(content) if suffix == ".docx" else word.read_odt(content)
    text = decode(content, language, encoding)[0].replace("\r\n", "\n")
    if suffix in [".html", ".htm"]:
        return Submission.beside(html_text(text), [True] * text.lower().count("<img"))
    return Submission.beside(text, [])


def submission(name: str, content: Callable[[], bytes], **script: Any) -> Submission:
    if (suffix := PurePosixPath(name).suffix.lower()) not in SUFFIXES:
        return Submission("", f"{suffix or 'its kind of file'} is not one of {' '.join(SUFFIXES)}")
    try:
        return read_document(suffix, content(), **script)
    except limits.TooLarge as error:
        raise limits.TooLarge(f"{name}: {error}") from error
    except Exception:  # each parser fails in many ways, and one bad file must not stop the class
        return Submission("", f"it is damaged, has a password, or is not really a {suffix} file")


def within_limits(work: Submission) -> Submission:
    if problem := limits.excess(work.text):
        return Submission("", f"it {problem}")
    return work


def read(path: Path, found: Members, **script: Any) -> Sheet:
    """`script` holds the `language` and the `encoding`."""
    # A zip of a folder should give the same names as the folder.
    shared = "" if path.is_dir() else common_folder(list(found))
    work = {n.removeprefix(f"{shared}/"): submission(n, found[n], **script) for n in found}
    notes = []
    for name in INDEX & set(work) if len(work) > 1 else []:
        del work[name]
        notes.append(f"{name} was taken as the platform's list, and not as a pupil's work.")
    receipts, pupils = find_receipts({name: each.text for name, each in work.items()}), {}
    for name, receipt in receipts.items():  # all that a receipt covers is one pupil's answer
        parts = [Submission(receipt.typed), *(work.pop(file) for file in receipt.files)]
        del work[name]
        pupils[id := next(iter(receipt.files), name)] = receipt.pupil
        work[id] = Submission.joined(parts)
    apart = dict(work)
    joined = {own[0]: own for own in by_owner([n for n in work if n not in pupils]) if len(own) > 1}
    for id, own in joined.items():
        work[id] = Submission.joined([work.pop(name) for name in own])
        notes.append(f"{' and '.join(own)} were read as one pupil's answer.")

    rows = [["id", "name", "text", "score", UNREADABLE]]
    for name in sorted(work):
        work[name] = within_limits(work[name])
        rows.append([name, pupils.get(name, ""), work[name].text, "", work[name].problem])
    if all(each.problem and not each.text for each in work.values()):
        raise ValueError(f"No file in {path} can be read. {rows[1][0]}: {rows[1][-1]}.")
    kept = [at for at in range(5) if at in [2, 3] or any(row[at] for row in rows[1:])]
    sheet = Sheet(path, [[row[at] for at in kept] for row in rows], header_at=0, notes=notes)
    for number, (id, *_) in enumerate(rows, start=1):
        if id in joined:
            sheet.formerly[number, 0] = joined[id]
            sheet.formerly[number, kept.index(2)] = [apart[name].text for name in joined[id]]
    return sheet
