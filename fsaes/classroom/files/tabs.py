"""Find a key, a roster or the like among a workbook's sheets, which may start with a cover."""

import re

from fsaes.classroom.files.sheet import Sheet, filled, plain

ENOUGH_TITLES = 2  # one alone may be a label on a cover, such as "Section"


def find_table(sheets: list[Sheet], titles: re.Pattern[str]) -> Sheet:
    """Return the sheet whose header has such `titles`. Of several, it must stand at the front."""

    def n_titles(sheet: Sheet) -> int:
        return sum(bool(titles.fullmatch(plain(title))) for title in sheet.header)

    def n_cells(sheet: Sheet) -> int:
        return sum(len(filled(row)) for row in sheet.rows[sheet.header_at :])

    with_rows = [sheet for sheet in sheets if sheet.row_numbers] or sheets
    tables = [sheet for sheet in with_rows if n_titles(sheet) >= ENOUGH_TITLES]
    if not tables:  # it may have only one column, or be in another language
        return max(with_rows, key=lambda sheet: (n_titles(sheet), n_cells(sheet)))
    if len(tables) > 1 and tables[0] is not sheets[0]:
        names = ", ".join(repr(sheet.tab) for sheet in tables)
        raise ValueError(
            f"{sheets[0].path} has several sheets that could be the table: {names}. Move the one "
            "that you mean to the front of the workbook."
        )
    return tables[0]
