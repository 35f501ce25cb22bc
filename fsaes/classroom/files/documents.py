"""A folder or zip with one submission in each file."""

import logging
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from io import BytesIO
from itertools import takewhile
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import docx
from pypdf import PdfReader

from fsaes.classroom.files import limits
from fsaes.classroom.files.markup import html_text
from fsaes.classroom.files.sheet import Sheet
from fsaes.data.text import decode

UNREADABLE = "fsaes_unreadable"  # the column that says why a submission has no text
LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
SCAN = "it is a scan or a picture, with no text to read"
FEWEST_WORDS = 5  # beside a picture, fewer are only a name or a scanner's stamp

Members = dict[str, Callable[[], bytes]]


class Unreadable(Exception):
    """A submission whose text cannot be had. It must never be scored as a blank one."""

    def __init__(self, why: str, rest: str = "") -> None:
        self.why, self.rest = why, rest


def is_scan(text: str, has_picture: bool) -> bool:
    return has_picture and len(text.split()) < FEWEST_WORDS


def unless_scan(text: str, has_picture: bool) -> str:
    if is_scan(text, has_picture):
        raise Unreadable(SCAN)
    return text


def read_txt(content: bytes, language: str) -> str:
    return decode(content, language)[0].replace("\r\n", "\n")


def read_html(content: bytes, language: str) -> str:
    html = read_txt(content, language)
    return unless_scan(html_text(html), "<img" in html.lower())


def read_docx(content: bytes, _: str) -> str:
    limits.check_unzipped(BytesIO(content), "it")
    body = docx.Document(BytesIO(content)).element.body
    # Document.paragraphs would miss tables, text boxes and tracked insertions.
    # Word stores a text box twice, and moved text at its old place too.
    runs = body.xpath(".//w:r[not(ancestor::*[local-name()='Fallback'] or ancestor::w:moveFrom)]")
    paragraphs: dict[object, str] = {}
    for run in runs:
        paragraph = run.xpath("ancestor::w:p[1]")[0]
        paragraphs[paragraph] = paragraphs.get(paragraph, "") + run.text
    text = "\n".join(filter(str.strip, paragraphs.values()))
    return unless_scan(text, bool(body.xpath(".//w:drawing | .//w:pict | .//w:altChunk")))


def read_pdf(content: bytes, _: str) -> str:
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # the sheet reports each failure
    pages = PdfReader(BytesIO(content)).pages
    # NFKC undoes the one-character "fi" of typesetting.
    texts = [unicodedata.normalize("NFKC", page.extract_text()) for page in pages]
    pictures = [at for at, text in enumerate(texts) if is_scan(text, len(pages[at].images) > 0)]
    text = "\n".join(texts)
    if len(pictures) == len(pages) or not text.strip():  # a tablet's handwriting is only lines
        raise Unreadable(SCAN)
    if pictures:
        raise Unreadable(f"page {pictures[0] + 1} is a picture", text)
    return text


READERS = {
    ".txt": read_txt, ".md": read_txt, ".docx": read_docx, ".pdf": read_pdf,
    ".html": read_html, ".htm": read_html,
}  # fmt: skip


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


def submission(name: str, content: Callable[[], bytes], language: str) -> tuple[str, str]:
    """Return a submission's text, and why any of it could not be read."""
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in READERS:
        return "", f"{suffix or 'its kind of file'} is not one of .txt, .docx, .pdf and .html"
    try:
        return READERS[suffix](content(), language), ""
    except Unreadable as error:
        return error.rest, error.why
    except limits.TooLarge as error:
        raise limits.TooLarge(f"{name}: {error}") from error
    except Exception:  # each parser fails in many ways, and one bad file must not stop the class
        return "", f"it is damaged, has a password, or is not really a {suffix} file"


def read(path: Path, found: Members, language: str) -> Sheet:
    rows = [["id", "text", "score", UNREADABLE]]
    # A zip of a folder should give the same names as the folder.
    shared = "" if path.is_dir() else common_folder(list(found))
    for name, content in found.items():
        text, problem = submission(name, content, language)
        limits.check_words(text, f"{path}, {name}")
        rows.append([name.removeprefix(f"{shared}/"), text.strip(), "", problem])
    if all(row[-1] and not row[1] for row in rows[1:]):
        raise ValueError(f"No file in {path} can be read. {rows[1][0]}: {rows[1][-1]}.")
    if not any(row[-1] for row in rows[1:]):
        rows = [row[:-1] for row in rows]
    return Sheet(path, rows, header_at=0)
