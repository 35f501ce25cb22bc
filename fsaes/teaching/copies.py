"""`fsaes lessons`: copy the notebooks out."""

from pathlib import Path

import nbformat

from fsaes.folders import shipped
from fsaes.teaching.catalogue import REFERENCE_PAGES, find_lessons, without_checkout_links


def copy_lessons(folder: Path, solved: bool = False) -> str:
    """Copy the notebooks into a folder, keeping any that a student has there already."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Give a folder for the notebooks.")
    folder.mkdir(parents=True, exist_ok=True)
    notebooks, lines = shipped("notebooks"), []
    for file in [*find_lessons(notebooks, ".ipynb"), *map(notebooks.joinpath, REFERENCE_PAGES)]:
        copy = folder / file.name
        if copy.exists():
            lines.append(f"Kept your own {copy}")
            continue
        if solved and file.suffix == ".ipynb":
            text = with_solutions(notebooks / "source" / f"{file.stem}.py")
            lines.append(f"Wrote {copy}, with its solutions")
        else:
            text = file.read_text(encoding="utf-8")
            lines.append(f"Copied {copy}")
        copy.write_text(without_checkout_links(text), encoding="utf-8")
    return "\n".join([*lines, f'Open them with: jupyter lab "{folder}"'])


def with_solutions(source: Path) -> str:
    from fsaes.teaching.build import answer_key, solved_notebook  # needs the instructor's packages

    return nbformat.writes(answer_key(solved_notebook(source)))
