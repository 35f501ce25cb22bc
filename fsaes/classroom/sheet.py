"""Read a CSV file as text cells, and write it back whole with new columns."""

import csv
import io
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from fsaes.data.text import decode

SEPARATORS = ",;\t|"
TITLE_ROWS = 20  # how far down the header may be

# A spreadsheet runs a cell that starts with one of = + - @, unless an apostrophe comes first.
# Numbers and lone signs are harmless.
FORMULA = re.compile(r"'*\s*(?![+-][\d.,]+\s*$)[=+\-@]\s*\S")

csv.field_size_limit(2**31 - 1)  # the default refuses an essay of about 20,000 words


def guard(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def plain(name: str) -> str:
    """Return a column's name without its letter case, line breaks and extra spaces."""
    return " ".join(name.casefold().split())


@dataclass
class Sheet:
    path: Path
    rows: list[list[str]]  # all of them, with any title and blank rows
    header_at: int
    separator: str
    encoding: str

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_at]

    @property
    def row_numbers(self) -> list[int]:
        """The pupils' rows, numbered as a spreadsheet shows them."""
        below = enumerate(self.rows[self.header_at + 1 :], start=self.header_at + 2)
        return [number for number, row in below if "".join(row).strip()]

    def has(self, name: str) -> bool:
        return plain(name) in map(plain, self.header)

    def position(self, name: str, flag: str = "") -> int:
        found = [i for i, title in enumerate(self.header) if plain(title) == plain(name)]
        if not found:
            raise no_column(self.path, name, flag, self.header)
        if len(found) > 1:
            raise ValueError(
                f"{self.path}, row {self.header_at + 1}: {len(found)} columns are named {name!r}. "
                "Rename all but one."
            )
        return found[0]

    def column(self, name: str, flag: str = "") -> list[str]:
        at = self.position(name, flag)
        return [self.rows[number - 1][at] for number in self.row_numbers]

    def set_column(self, name: str, cells: list[str]) -> None:
        """Add a column, or refill it if an earlier run added it."""
        if not self.has(name):
            for row in self.rows[self.header_at :]:
                row.append("")
            self.header[-1] = name
        at = self.position(name)
        for number, cell in zip(self.row_numbers, cells, strict=True):
            self.rows[number - 1][at] = cell

    def write(self, path: Path) -> None:
        """Write all of the file or none of it, with the separator and encoding that it came in."""
        separator = "\t" if path.suffix.lower() == ".tsv" else self.separator
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            with draft.open("w", encoding=self.encoding, newline="") as file:
                csv.writer(file, delimiter=separator).writerows(map(guard, r) for r in self.rows)
            try:
                draft.replace(path)
            except PermissionError as error:
                raise PermissionError(
                    f"{path} cannot be replaced. Close it in your spreadsheet, and run again."
                ) from error


def read_sheet(path: Path, text_column: str) -> Sheet:
    """Read a file whose header is the first row that names the column of answers."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}. Give the path of a CSV file.")
    if path.suffix.lower() in {".xlsx", ".xls", ".ods", ".numbers", ".docx", ".pdf", ".zip"}:
        raise ValueError(f"{path} is not a CSV file. Save the answers as 'CSV UTF-8'.")
    content, encoding = decode(path)
    header_at, separator = find_header(path, content, text_column)

    rows: list[list[str]] = []
    try:
        for row in csv.reader(io.StringIO(content, newline=""), delimiter=separator, strict=True):
            rows.append([unguard(cell) for cell in row])
    except csv.Error as error:
        raise ValueError(
            f"{path}, row {len(rows) + 1}: a quotation mark is left open or stands alone. Put the "
            'whole answer in "quotes", and double each quotation mark inside it.'
        ) from error

    sheet = Sheet(path, rows, header_at, separator, encoding)
    if not sheet.row_numbers:
        raise ValueError(f"{path} has a header but no answers. Put one in each row below it.")
    square_off(sheet)
    return sheet


def find_header(path: Path, content: str, text_column: str) -> tuple[int, str]:
    """Return the header's position and the separator: the one that gives it the most columns."""
    top = [
        (at, separator, row)
        for separator in SEPARATORS
        for at, row in enumerate(
            islice(csv.reader(io.StringIO(content, newline=""), delimiter=separator), TITLE_ROWS)
        )
        if "".join(row).strip()
    ]
    if not top:
        raise ValueError(f"{path} is empty. It needs a header row, and then a row for each answer.")
    headers = [found for found in top if plain(text_column) in map(plain, found[2])]
    if not headers:
        first_row = max((row for at, _, row in top if at == top[0][0]), key=len)
        raise no_column(path, text_column, "--text", first_row)
    at, separator, _ = min(headers, key=lambda found: (len(found[2]) == 1, found[0]))
    return at, separator


def square_off(sheet: Sheet) -> None:
    """Give every row the header's width, refusing one whose cells have slipped to the right."""
    width = len(sheet.header)
    # Some programs end every row but the header with a separator.
    all_alike = len({len(sheet.rows[number - 1]) for number in sheet.row_numbers}) == 1
    for number in sheet.row_numbers:
        row = sheet.rows[number - 1]
        if len(row) > width and ("".join(row[width:]).strip() or not all_alike):
            raise ValueError(
                f"{sheet.path}, row {number}: it has {len(row)} cells, but the header has {width}. "
                f'Put "quotes" around any answer or mark that holds {sheet.separator!r}.'
            )
    for row in sheet.rows[sheet.header_at :]:
        row[:] = (row + [""] * width)[:width]


def no_column(path: Path, name: str, flag: str, header: list[str]) -> ValueError:
    titles = ", ".join(repr(title[:60]) for title in header if title.strip())
    return ValueError(
        f"{path} has no column named {name!r}. Its columns are {titles}. "
        f"Name the right one with {flag}, or add it."
    )
