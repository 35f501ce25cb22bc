"""The text of Word and OpenDocument files, with tracked changes accepted."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from fsaes.classroom.files import limits
from fsaes.classroom.files.markup import raised, with_carets
from fsaes.classroom.files.office import Element, attribute, is_superscript, links, part, tag
from fsaes.classroom.files.submission import Submission

LARGE = 5 * 360_000  # a picture's height: 5 cm, in Word's units
# Word stores a text box twice, and moved text at its old place too.
UNSEEN = {
    "Fallback",
    "moveFrom",
    "del",
    "pPr",
    "rt",
    "tracked-changes",
    "annotation",
    "note-citation",
}
SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "s": " ", "line-break": "\n"}
AROUND = {
    "p": ("\n", "\n"), "h": ("\n", "\n"), "oMath": (" ", " "),
    "den": ("/", ""), "sup": ("^", ""), "sub": ("_", ""), "rad": ("√", ""), "d": ("(", ")"),
}  # fmt: skip
NOT_TEXT = {"object": "an embedded object", "altChunk": "another document", "sym": "a symbol"}


class Styles(NamedTuple):
    """The names of the styles that hide their text, and of those that raise it."""

    hidden: set[str]
    raised: set[str]


def is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting, "val") not in ["0", "false", "off"]


def is_unseen(element: Element, hidden_styles: set[str]) -> bool:
    if tag(element) == "r":
        if (own := element.find("{*}rPr/{*}vanish")) is not None:
            return is_on(own)
        return attribute(element.find("{*}rPr/{*}rStyle"), "val") in hidden_styles
    if tag(element) == "p":
        return attribute(element.find("{*}pPr/{*}pStyle"), "val") in hidden_styles
    if tag(element) == "sdt":  # a box to type in, which may still say "Click here"
        return is_on(element.find("{*}sdtPr/{*}showingPlcHdr"))
    return tag(element) in UNSEEN


def is_raised(element: Element, raised_styles: set[str]) -> bool:
    style = attribute(element.find("{*}rPr/{*}rStyle"), "val") or attribute(element, "style-name")
    return tag(element) in ["r", "span"] and (is_superscript(element) or style in raised_styles)


def text_of(element: Element, styles: Styles, is_odt: bool = False) -> str:
    """Word keeps text only in `t` elements. OpenDocument keeps it between any."""
    if is_unseen(element, styles.hidden) or (is_odt and tag(element) in ["title", "desc"]):
        return ""
    inside = [element.text or ""] if is_odt or tag(element) == "t" else []
    for child in element:
        inside += [text_of(child, styles, is_odt), (child.tail or "") * is_odt]
    if not (text := "".join(inside)):
        return SIGNS.get(tag(element), "")
    if is_raised(element, styles.raised):
        return raised(text)
    before, after = AROUND.get(tag(element), ("", ""))
    return before + text + after


def tidied(text: str) -> str:
    lines = with_carets(text).splitlines()
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def seen(root: Element, *names: str) -> Iterator[Element]:
    for element in root.iter(*(f"{{*}}{name}" for name in names)):
        if not any(tag(above) in UNSEEN for above in element.iterancestors()):
            yield element


def flagged(found: Submission, body: Element) -> Submission:
    for element in seen(body, *NOT_TEXT):
        found.problem = found.problem or f"it holds {NOT_TEXT[tag(element)]}"
    return found


def read_docx(content: bytes) -> Submission:
    limits.check_unzipped(BytesIO(content), "it")
    with ZipFile(BytesIO(content)) as archive:
        body = part(archive, main := links(archive)["officeDocument"])
        linked = links(archive, main)
        kinds = ["styles", "footnotes", "endnotes"]
        styles, *notes = (list(part(archive, linked[k])) if k in linked else [] for k in kinds)
    hidden = {attribute(s, "styleId") for s in styles if is_on(s.find("{*}rPr/{*}vanish"))}
    named = Styles(hidden, {attribute(s, "styleId") for s in styles if is_superscript(s)})
    text = "".join(text_of(each, named) for each in [body, *notes[0], *notes[1]])
    drawings = [each for each in seen(body, "drawing", "pict") if each.find(".//{*}t") is None]
    heights = (attribute(each.find(".//{*}extent"), "cy", str(LARGE)) for each in drawings)
    return flagged(Submission.beside(tidied(text), [int(cy) >= LARGE for cy in heights]), body)


def read_odt(content: bytes) -> Submission:
    limits.check_unzipped(BytesIO(content), "it")
    with ZipFile(BytesIO(content)) as archive:
        (body,) = (root := part(archive, "content.xml")).iter("{*}body")
    raising = {
        attribute(each.getparent(), "name")
        for each in root.iter("{*}text-properties")
        if re.match(r"super|[1-9]", attribute(each, "text-position"))
    }
    text = text_of(body, Styles(set(), raising), is_odt=True)
    pictures = [True for each in seen(body, "frame") if tag(next(iter(each), each)) == "image"]
    return flagged(Submission.beside(tidied(text), pictures), body)
