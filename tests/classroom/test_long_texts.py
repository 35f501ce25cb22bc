"""One endless word is refused before a model reads it, and a long link is not."""

from pathlib import Path

import pandas as pd
import pytest

from fsaes import FewShotScorer
from fsaes.classroom import Session, read_class

ENDLESS = "aB3/" * 500_000
TOO_LONG = "has 2,000,000 characters, and the limit is 300,000"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(*texts):
    pd.DataFrame({"text": ["It leaks.", *texts]}).to_csv("class.csv", index=False)
    return "class.csv"


def test_in_a_table_it_stops_the_run_and_names_its_row():
    with pytest.raises(ValueError, match=f"row 3: the answer {TOO_LONG}"):
        read_class(save(ENDLESS))


def test_in_a_document_it_is_left_to_the_teacher(tmp_path):
    Path("al.txt").write_text("It leaks.")
    Path("bo.txt").write_text(ENDLESS)
    task = read_class(tmp_path)
    assert task.texts == ["It leaks.", ""] and task.missing == {1: f"it {TOO_LONG}"}


@pytest.mark.parametrize("column", ["model answer", "wording", "rubric"])
def test_in_a_key_it_stops_the_run_and_names_its_cell(column):
    Path("key.csv").write_text(f"question,scale,{column}\ntext,0:1,{ENDLESS}\n")
    with pytest.raises(ValueError, match=f"row 2, column 3 '{column}': it {TOO_LONG}"):
        Session(save(), key="key.csv")


def test_a_model_answer_and_an_answer_from_python_are_refused_too():
    with pytest.raises(ValueError, match=f"A model answer {TOO_LONG}"):
        Session(save(), reference=ENDLESS)
    with pytest.raises(ValueError, match=f"position 1 {TOO_LONG}"):
        FewShotScorer().fit(["It leaks.", ENDLESS], [0, 1])


def test_a_long_link_a_long_essay_and_a_pasted_picture_are_read():
    texts = [f"See https://example.org/?q={ENDLESS[:30_000]}", "evaporation " * 19_999 + "ends"]
    assert read_class(save(*texts)).texts[1:] == texts
    pictured = f'<p>It is wet.<img src="data:image/png;base64,{ENDLESS}"></p>'
    assert read_class(save(pictured, "<p>Vapour.</p>")).texts[1] == "It is wet."
