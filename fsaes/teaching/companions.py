"""What goes with a lesson, in notebooks/source/companions: alt texts, slides and a quiz."""

import re
import tomllib
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from fsaes.teaching.catalogue import number_of

PNG = "image/png"


def companion(root: Path, lesson: Path) -> dict[str, Any]:
    name = number_of(Path(lesson.stem))
    file = root / "notebooks" / "source" / "companions" / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


def figures(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the outputs that are figures, in order."""
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if PNG in output.get("data", {})]


def describe_figures(notebook: NotebookNode, texts: list[str]) -> None:
    """Give each figure its alt text, where nbconvert looks for it, and as its plain text."""
    if len(found := figures(notebook)) != len(texts):
        raise ValueError(f"The lesson has {len(found)} figures, and {len(texts)} alt texts.")
    for output, text in zip(found, texts, strict=True):
        output.metadata.setdefault(PNG, {})["alt"] = output.data["text/plain"] = text


def paragraphs(notebook: NotebookNode) -> list[str]:
    """Return a lesson's prose, with each paragraph or item of a list on one line."""
    prose = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    parts = (part.strip() for text in prose for part in text.split("\n\n"))
    return [re.sub(r"\n(?!\d+\. |- ) *", " ", part) for part in parts]


def topic(notebook: NotebookNode) -> str:
    """Return the title, such as "04 · Saliency augmentation"."""
    return paragraphs(notebook)[0].removeprefix("# ")
