"""Match the students who handed something in to the instructor's list."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

from fsaes.classroom.files import read_sheets
from fsaes.classroom.files.tabs import find_table
from fsaes.classroom.files.titles import PUPILS, TOTAL
from fsaes.teaching.grading.students import Student

# The columns that say who a student is, as the platforms' gradebooks title them.
WHO = re.compile(
    r"student|identifier|section|e-?mail( address)?|(.*[ _])?(user ?name|login|id|id number)"
    r"|(student|matriculation|candidate)[ _]?(id|no\.?|number)|\w{,10}id"
    r"|((first|last|full|given|family|student|sur)[ _]?)?name",
    re.IGNORECASE,
)
TITLES = re.compile(f"{WHO.pattern}|{PUPILS.pattern}")  # also in some other languages
LINE_END = "End-of-Line Indicator"  # Brightspace imports nothing without this last column
NO_STUDENT = "points possible"  # Canvas's second row
CANVAS_IDS = ["ID", "SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section"]
UNMATCHED = "Unmatched: no row of the roster fits this student alone."


def words(text: str) -> tuple[str, ...]:
    """Return a name's words without case and accents."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return tuple(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def ids(cells: list[str]) -> set[str]:
    """Return the cells as ids: without Brightspace's #, Moodle's word, an e-mail's host, or a .0.

    >>> "11" in ids(["11.0"])
    True
    """
    whole = {cell.strip().casefold() for cell in cells}
    return (whole | {re.sub(r"^#|^\D+ (?=\d+$)|@.*|\.0$", "", cell) for cell in whole}) - {""}


def names(cells: list[str]) -> set[str]:
    """Return each way to write a name from one cell or two, in either order, without spaces."""
    parts = ["".join(words(part)) for cell in cells for part in cell.split(",")]
    parts = [part for part in parts if part and not part.isdecimal()]
    turned = ["".join(w[at:] + w[:at]) for w in map(words, cells) for at in range(1, len(w))]
    pairs = [a + b for i, a in enumerate(parts) for j, b in enumerate(parts) if i != j]
    return {*parts, *pairs, *(name for name in turned if not name.isdecimal())}


def tells_who(column: list[str]) -> bool:
    """Return whether a column holds words or long numbers, and not earlier marks."""
    return any(re.search(r"[^\W\d]|\d{4}", cell) for cell in column)


def is_student(row: list[str]) -> bool:
    """A row of totals has its title, and neither an id nor a further name."""
    cells = [cell.strip().casefold() for cell in row if cell.strip()]
    return bool(cells) and cells[0] != NO_STUDENT and not all(map(TOTAL.fullmatch, cells))


class Roster:
    """A list of students, cut down to the columns that say who they are."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FileNotFoundError(f"There is no file {path}. Give --roster a CSV or xlsx file.")
        sheets = read_sheets(path, ["student", "username", "identifier", "name", "id"])
        sheet = find_table(sheets, TITLES)
        titles = [title.strip() for title in sheet.header]
        rows = [sheet.rows[number - 1] for number in sheet.row_numbers]
        kept = [at for at, title in enumerate(titles) if WHO.fullmatch(title)]
        if len(kept) < 2:  # the titles may be in another language
            telling = (at for at in range(len(titles)) if tells_who(sheet.column(at)))
            kept = sorted({0, *kept, *telling})
        self.header, self.has_line_end = [titles[at] for at in kept], LINE_END in titles
        who = ([row[at] for at in kept] for row in rows)
        self.rows = [row for row in who if is_student(row)]
        if not self.rows:
            raise ValueError(f"{path} lists no student. It needs a header, and a row for each.")

    def match(self, students: list[Student]) -> dict[int, Student]:
        """Return the student of each row that one fits. Where two could be meant, neither is."""
        row_ids, row_names = list(map(ids, self.rows)), list(map(names, self.rows))
        fits = {}  # for each student: the rows that have their id, and those that have their name
        for student in students:
            name = "".join(words(student.name or student.id))
            is_name = not any(map(str.isdecimal, name))  # "s1 (1)" is not s11
            fits[student] = (
                {at for at, own in enumerate(row_ids) if student.id.casefold() in own},
                {at for at, own in enumerate(row_names) if is_name and name in own},
            )
        # A number in the list may equal a platform's by chance. Not with the name too, or for most.
        named = [rows for student, rows in fits.items() if student.name]
        n_found = sum(bool(by_id) for by_id, _ in named)
        has_numbers = any(a & b for a, b in named) or n_found > max(len(named) / 2, 1)
        claims = []
        for student, (by_id, by_name) in fits.items():
            if student.name and student.id.isdecimal():
                rows = by_id & (by_name or by_id) if has_numbers else by_name
            else:
                rows = by_id or by_name
            claims += [(min(rows), student)] if len(rows) == 1 else []
        rivals = Counter(at for at, _ in claims)
        return {at: student for at, student in claims if rivals[at] == 1}

    @property
    def is_canvas(self) -> bool:
        titles = set(self.header)
        has_names = "Student" in titles or {"LastName", "FirstName"} <= titles
        return has_names and {"ID", "Section"} <= titles

    def for_canvas(self, title: str, out_of: float, totals: dict[Student, str]) -> list[list[str]]:
        """Return a header, the points possible, and a row for each student whose total is not "".

        Canvas takes any column but its own for a new assignment, and a blank for an erased grade.
        Every Canvas reads a name as one column, so LastName and FirstName are joined.
        """
        id_titles = [name for name in CANVAS_IDS if name in self.header]
        name_titles = ["Student"] if "Student" in self.header else ["LastName", "FirstName"]
        table = [["Student", *id_titles, title]]
        table.append(["Points Possible", *[""] * len(id_titles), f"{out_of:g}"])
        for at, student in sorted(self.match(list(totals)).items()):
            if totals[student]:
                cells = dict(zip(self.header, self.rows[at], strict=True))
                name = ", ".join(cells[part] for part in name_titles if cells[part])
                table.append([name, *(cells[each] for each in id_titles), totals[student]])
        return table

    def join(
        self, header: list[str], grades: dict[Student, list[str]]
    ) -> tuple[list[list[str]], list[str]]:
        """Return the list with each student's grades and notes after it, and remarks on the rest.

        A student who handed in nothing gets no points, not 0: that is for the instructor to say.
        """
        matched = self.match(list(grades))
        unmatched = [student for student in grades if student not in matched.values()]
        absent = "Handed in nothing" + (", or is among the unmatched." if unmatched else ".")
        table, remarks = [self.header + header], []
        for at, who in enumerate(self.rows):
            nothing = [*[""] * len(header[1:]), absent]
            table.append(who + (grades[matched[at]] if at in matched else nothing))
            remarks += [] if at in matched else [f"{' '.join(filter(None, who[:3]))}: {absent}"]
        by_name = [
            s.label for at, s in matched.items() if s.id.casefold() not in ids(self.rows[at])
        ]
        if by_name:
            remarks.append(f"Matched by name, as the roster lacks their ids: {', '.join(by_name)}.")
        for student in unmatched:
            *row, notes = grades[student]
            table.append([*[""] * len(self.header), *row, f"{UNMATCHED} {notes}".strip()])
            remarks.append(f"{student.label}: {UNMATCHED}")
        if self.has_line_end:
            table = [[*row, "#" if number else LINE_END] for number, row in enumerate(table)]
        return table, remarks
