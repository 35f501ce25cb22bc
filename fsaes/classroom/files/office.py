"""What Word, Excel and LibreOffice files share: each is a zip of XML parts.

Tags are known by their local names, which the strict and the usual kind of file have in common.
"""

import posixpath
from typing import Any
from zipfile import ZipFile

from lxml import etree

PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)

Element = Any  # lxml has no types of its own


def part(archive: ZipFile, name: str) -> Element:
    return etree.fromstring(archive.read(name), PARSER)


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str, default: str = "") -> str:
    found = [] if element is None else element.attrib.items()
    return next(
        (str(value) for key, value in found if str(key).rpartition("}")[2] == name), default
    )


def links(archive: ZipFile, name: str = "") -> dict[str, str]:
    """Return the parts that a part links to, by each link's id and kind, such as "styles"."""
    folder, file = posixpath.split(name.replace("\\", "/"))
    # Some programs write a part's name in other capitals, or with backslashes.
    names, found = {each.replace("\\", "/").lower(): each for each in archive.namelist()}, {}
    if listing := names.get(posixpath.join(folder, "_rels", f"{file}.rels").lower()):
        for link in part(archive, listing):
            path = posixpath.normpath(posixpath.join("/", folder, attribute(link, "Target")))
            if target := names.get(path.lstrip("/").lower()):  # a dead link hides no text
                found[attribute(link, "Id")] = target
                found[attribute(link, "Type").rpartition("/")[2]] = target
    return found


def is_superscript(run: Element) -> bool:
    """Word and Excel say so in the same way."""
    return attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
