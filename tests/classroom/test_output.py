import os
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest

from fsaes.classroom import read_class, score_file
from fsaes.classroom.files import delimited, disk
from fsaes.classroom.files.markup import html_text
from fsaes.classroom.reading.notation import is_blank


@pytest.mark.parametrize(
    ("given", "name", "written"), [("\t", "x.csv", ","), (";", "x.tsv", "\t"), (";", "x.csv", ";")]
)
def test_the_suffix_decides_the_separator_and_excel_can_read_the_accents(
    fsaes, table, given, name, written
):
    table.loc[50, "text"] = "Le verre est très froid."
    fsaes(f"score class.csv --out {name}", table, sep=given)
    assert Path(name).read_text(encoding="utf-8").startswith(f"\ufeffid{written}prompt")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_private_file_stays_private(fsaes, table):
    Path("out.csv").touch(0o600)
    assert fsaes("score class.csv --out out.csv --overwrite", table)[0] == 0
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600


def test_of_two_runs_to_one_name_the_slower_is_refused(fsaes, table, monkeypatch):
    def overtaken(sheet, draft, write=delimited.write):
        monkeypatch.setattr(delimited, "write", write)
        score_file("class.csv", "out.csv", fill=True, scale="0:3")
        write(sheet, draft)

    monkeypatch.setattr(delimited, "write", overtaken)
    status, said = fsaes("score class.csv --out out.csv", table)
    assert status == 1 and "out.csv could not be written" in said
    assert "fsaes_score" not in pd.read_csv("out.csv")


def test_a_failed_write_names_its_file(tmp_path):
    with (
        pytest.raises(OSError, match=r"report\.html could not be written: No space"),
        disk.replacing(tmp_path / "report.html"),
    ):
        raise OSError(28, "No space left on device")
    assert list(tmp_path.iterdir()) == []


def test_padding_costs_no_memory(tmp_path):
    (file := tmp_path / "a.csv").write_text(
        "id,text,score\n" + "a,Yes,1\n" * 30 + ",,\n" * 1_048_545
    )
    tracemalloc.start()
    task = read_class(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(task.sheet.rows) == 31 and peak < 20 * file.stat().st_size


def test_a_very_long_number_and_very_many_tags():
    assert (
        not is_blank("9" * 300_000 + "x") and delimited.guard("-" + "9" * 300_000 + "x")[0] == "'"
    )
    assert html_text("<div>" * 200_000 + "It <b>con</b>denses" + "<br>" * 200_000) == "It condenses"
