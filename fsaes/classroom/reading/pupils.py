"""Who wrote each row."""

import re
from collections import Counter
from dataclasses import replace

from fsaes.classroom.files import titles
from fsaes.classroom.files.documents import SUFFIXES
from fsaes.classroom.files.platforms import pupil_name
from fsaes.classroom.reading.columns import Column, Columns
from fsaes.classroom.reading.quiz import Pupil

NEARLY_ALL = 0.9
ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")


def identifying_columns(
    columns: Columns, named: Column | None, taken: set[int]
) -> tuple[list[int], list[int]]:
    """Return the columns of ids or addresses, and those of names. Any may repeat a value."""
    titled = set(columns.titled(titles.PUPILS))
    if named is not None:
        titled.add(columns.chosen(named, "id"))
    ids, names = [], []
    for at in sorted(set(columns.own) - taken):
        has_addresses = columns.distinct(at) and all(map(ADDRESS.fullmatch, columns.distinct(at)))
        if has_addresses or (at in titled and titles.ID_WORD.search(columns.titles[at])):
            ids.append(at)
        elif at in titled:
            names.append(at)
    return ids, names


def first_telling(columns: Columns, among: list[int], parts: list[str]) -> list[str] | None:
    """Return the cells of the first of these columns that tells the pupils apart."""
    for at in among:
        known = {pair for pair in zip(columns.cells[at], parts, strict=True) if pair[0]}
        # A pupil may have a row for each option of a question.
        is_complete = any(parts) and all(columns.cells[at]) and len(columns.distinct(at)) > 2
        if len(known) > NEARLY_ALL * len(parts) or is_complete:
            return columns.cells[at]
    return None


def never_repeats(ids: list[str]) -> bool:
    """With a row for each pupil and question, such an id is the answer's. An address never is."""
    return len(set(ids)) == len(ids) and not any(map(ADDRESS.fullmatch, ids))


def find_ids(
    columns: Columns, named: Column | None, parts: list[str], taken: set[int]
) -> tuple[list[str], list[str]]:
    """Return each row's id, and what the output calls the row. Either may be a whole name."""
    if named is not None or set(columns.sheet.named("id")) - taken:
        cells = columns.cells[columns.chosen("id" if named is None else named, "id")]
        return cells, cells
    # A first name or a surname is no id, however few share it in this class.
    halves = {*columns.titled(titles.FIRST_NAME), *columns.titled(titles.LAST_NAME)}
    if columns.titled(titles.FIRST_NAME):
        halves.update(at for at in columns.own if columns.titles[at] in ["name", "nom"])
    titled = [at for at in columns.titled(titles.IDS) if at not in taken | halves]
    shown = first_telling(columns, titled, parts)
    proper = []
    for at in identifying_columns(columns, None, taken)[0]:
        cells = columns.cells[at]
        is_the_questions = len(set(zip(cells, parts, strict=True))) == len(set(parts))
        is_the_answers = any(parts) and never_repeats(cells)
        if not (is_the_questions or is_the_answers):
            proper.append(at)
    ids = first_telling(columns, proper, parts) or shown or [""] * len(parts)
    return ids, shown or ids


def find_names(columns: Columns, taken: set[int]) -> tuple[list[str], list[str]]:
    """Return each row's full name, and its surname where that has a column of its own."""
    first, last, full = (
        max(
            (at for at in columns.titled(title) if at not in taken and columns.distinct(at)),
            key=lambda at: len(columns.distinct(at)),
            default=None,
        )
        for title in [titles.FIRST_NAME, titles.LAST_NAME, titles.FULL_NAME]
    )
    nothing = [""] * len(columns.rows)
    if first is None:
        whole = last if full is None else full
        return nothing if whole is None else columns.cells[whole], nothing
    # Beside "Vorname" or "Prénom", "Name" or "Nom" is the surname.
    surnames = next((columns.cells[at] for at in [last, full] if at is not None), nothing)
    pairs = zip(columns.cells[first], surnames, strict=True)
    return [f"{a} {b}".strip() if not b.startswith(f"{a} ") else b for a, b in pairs], surnames


def without_suffix(id: str) -> str:
    stem, dot, suffix = id.rpartition(".")
    return stem if stem and dot + suffix.lower() in SUFFIXES else id


def find_pupils(
    columns: Columns, named: Column | None, parts: list[str], taken: set[int]
) -> tuple[list[Pupil], list[str]]:
    """Return each row's pupil, and what the output calls the row. `parts` holds its question."""
    ids, shown = find_ids(columns, named, parts, taken)
    names, surnames = find_names(columns, taken)
    full_names = [name or pupil_name(id) for id, name in zip(ids, names, strict=True)]
    names = full_names
    if named is not None:  # a teacher who names the column may want to keep the names out
        names, surnames = ids, [""] * len(ids)
    uses = Counter(zip(ids, parts, strict=True))
    shared = {id for (id, _), count in uses.items() if count > 1}
    keys = [
        id if id and id not in shared else name or id for id, name in zip(ids, names, strict=True)
    ]
    if any(parts) and never_repeats(ids) and all(names) and len(set(names)) < len(names):
        keys = names  # the ids are the answers' own

    known: dict[tuple[str | int, int], Pupil] = {}
    attempts: Counter[tuple[str, str]] = Counter()
    pupils = []
    for at, row in enumerate(columns.rows):
        key = keys[at]
        attempts[key, parts[at]] += 1
        name = names[at] or without_suffix(key) or f"row {row}"
        pupil = Pupil(key, name, surnames[at], full_name=full_names[at])
        pupils.append(known.setdefault((key or row, attempts[key, parts[at]]), pupil))
    return pupils, row_labels(columns.rows, parts, [shown, ids, keys])


def row_labels(rows: list[int], parts: list[str], choices: list[list[str]]) -> list[str]:
    """Call each row by the first of these that no other answer to its question has."""
    labels = [f"row {row}" for row in rows]
    for cells in reversed(choices):
        uses = Counter(zip(cells, parts, strict=True))
        for at, cell in enumerate(cells):
            if cell and uses[cell, parts[at]] == 1:
                labels[at] = cell
    return labels


def told_apart(pupils: list[Pupil], labels: list[str], among: list[int]) -> list[Pupil]:
    """Add the id or the row to a name that two pupils share, in these rows."""
    first_label = {pupils[at]: labels[at] for at in reversed(among)}
    uses = Counter(pupil.name for pupil in first_label)
    renamed = {
        pupil: replace(pupil, name=f"{pupil.name} ({label})")
        for pupil, label in first_label.items()
        if uses[pupil.name] > 1
    }
    return [renamed.get(pupil, pupil) for pupil in pupils]
