"""The text of HTML, as a browser would show it."""

import re
import warnings

from bs4 import BeautifulSoup

BLOCKS = re.compile(r"^(p|div|br|li|tr|td|th|h[1-6]|pre|blockquote|section|article|dt|dd)$")
BREAK = "\u2029"  # the paragraph separator, which outlasts the HTML source's own line breaks
ELEMENT = re.compile(r"</[a-z]\w*>|<(br|img)\b[^<>]*>", re.IGNORECASE)


def html_text(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # that a short text looks like a file name
        page = BeautifulSoup(html, "html.parser")
    for hidden in page(["title", "script", "style", "template"]):
        hidden.decompose()
    for block in page(BLOCKS):
        block.insert_before(BREAK)
        block.insert_after(BREAK)
    lines = (" ".join(line.split()) for line in page.get_text().split(BREAK))
    return "\n".join(filter(None, lines))


def holds_html(cells: list[str]) -> bool:
    """Say whether a column came from an HTML editor. One answer about tags does not make it so."""
    written = [cell.strip() for cell in cells if len(cell.strip()) > 2]
    tagged = sum(cell.startswith("<") and bool(ELEMENT.search(cell)) for cell in written)
    return tagged > len(written) / 2
