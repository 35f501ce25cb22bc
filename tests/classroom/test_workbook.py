from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font

from fsaes.classroom import read_class, score_file
from fsaes.classroom.files import write_sheet


@pytest.fixture
def book(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "These are the answers from the test in March."
    tab = book.create_sheet("8B")
    tab.append(["id", "text", "score", "double"])
    for n, (text, mark) in enumerate(table[["text", "score"]].head(40).to_numpy(), start=2):
        tab.append([n + 40, text, int(mark) if mark else None, f"=2*C{n}"])
        tab.cell(n, 1).number_format = "0000"
    tab["A1"].font = Font(bold=True)
    return book


def test_a_workbook_keeps_its_tabs_formulas_and_formats(book):
    book["8B"]["B30"] = '=HYPERLINK("x","an answer")'
    book.save("class.xlsx")
    score_file("class.xlsx", "out.xlsx")
    out = openpyxl.load_workbook("out.xlsx")
    tab = out["8B"]
    assert out.sheetnames == ["Notes", "8B"] and tab["A1"].font.bold
    assert [row[:4] for row in tab.values] == list(book["8B"].values)
    assert (tab["D2"].data_type, tab["B30"].data_type) == ("f", "s")
    assert {cell.data_type for cell in tab["E"][1:]} == {"n"}
    assert tab["H2"].value == "0042"


def test_fill_puts_numbers_in_the_blank_marks_and_spares_a_formula(book):
    book["8B"]["C35"] = "=1+1"  # saved without its result, as some programs do
    book.save("class.xlsx")
    said = score_file("class.xlsx", "out.xlsx", fill=True)
    tab = openpyxl.load_workbook("out.xlsx")["8B"]
    assert tab.max_column == 4 and tab["C35"].value == "=1+1" and "('=1+1')" in said
    assert {cell.value for cell in tab["C"][1:]} == {0, 1, 2, 3, "=1+1"}


def test_a_workbook_that_changes_after_reading_does_not_shift_the_rows(book):
    book.save("class.xlsx")
    answers = read_class("class.xlsx")
    book["8B"].delete_rows(2)
    book.save("class.xlsx")
    write_sheet(answers.sheet, Path("out.xlsx"))
    assert read_class("out.xlsx").texts == answers.texts


def test_two_tabs_of_answers_need_a_name(book):
    book.copy_worksheet(book["8B"]).title = "8C"
    book.save("class.xlsx")
    with pytest.raises(ValueError, match=r"'Notes', '8B', '8C'\. Choose one with --sheet"):
        read_class("class.xlsx")
    assert read_class("class.xlsx", sheet="8c").sheet.tab == "8C"


def test_csv_to_xlsx_keeps_ids_and_formulas_as_text(fsaes, table):
    table.loc[0, ["id", "text"]] = "0042", "=1+1"
    assert fsaes("score class.csv --out out.xlsx", table)[0] == 0
    first = openpyxl.load_workbook("out.xlsx").active[2]
    assert [(first[at].value, first[at].data_type) for at in [0, 2]] == [
        ("0042", "s"),
        ("=1+1", "s"),
    ]
    assert first[3].value == first[4].value == float(table["score"][0])


def test_an_answer_too_long_for_excel_is_never_cut(fsaes, table):
    table.loc[50, "text"] = "condensation " * 3000
    status, said = fsaes("score class.csv --out out.xlsx", table)
    assert status == 1 and "row 52" in said and "ending in .csv" in said


def test_a_file_that_is_no_workbook_is_explained(book):
    Path("class.xlsx").write_text("text,score\na,1\n")
    with pytest.raises(ValueError, match=r"not really a \.xlsx file"):
        read_class("class.xlsx")


@pytest.mark.parametrize("lock", ["~$out.xlsx", ".~lock.out.xlsx#"])
def test_a_workbook_that_is_open_is_left_alone(fsaes, table, lock):
    Path("out.xlsx").write_text("being edited")
    Path(lock).touch()
    status, said = fsaes("score class.csv --out out.xlsx --overwrite", table)
    assert status == 1 and "Close it in Excel" in said
    assert Path("out.xlsx").read_text() == "being edited"


def test_a_refused_replacement_loses_nothing(fsaes, table, monkeypatch):
    def as_on_windows(*_):
        raise PermissionError(13, "Access is denied")

    Path("out.csv").write_text("being edited")
    monkeypatch.setattr(Path, "replace", as_on_windows)
    status, said = fsaes("score class.csv --out out.csv --overwrite", table)
    assert status == 1 and "Close it in Excel" in said
    assert Path("out.csv").read_text() == "being edited" and len(list(Path().iterdir())) == 2
