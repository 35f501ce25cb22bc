from pathlib import Path

import pandas as pd
import pytest

from fsaes import data
from fsaes.cli import main


@pytest.fixture
def table(answers):
    """A class whose first twenty answers are marked."""
    marks = answers["score"].map("{:g}".format).where(answers.index < 20, "")
    return answers.assign(score=marks)


@pytest.fixture(autouse=True)
def own_record_of_fills(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FSAES_STATE", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def fsaes(tmp_path, monkeypatch, capsys):
    """Run the command on a table saved as class.csv. Return its status and all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(arguments, table, **saving):
        table.to_csv("class.csv", index=False, **saving)
        before = Path("class.csv").read_bytes()
        status = main(arguments.split())
        assert Path("class.csv").read_bytes() == before
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.fixture
def quiz(tmp_path, monkeypatch):
    """Thirty pupils' answers and true marks: Q1 and Q2 are out of 3, and the essay out of 5."""
    monkeypatch.chdir(tmp_path)
    columns = {"Name": [f"Pupil {n}" for n in range(30)]}
    for title, prompt in [("Q1", "cold-glass"), ("Q2", "fair-test"), ("Essay", "phones")]:
        own = data.load("practice", prompt=prompt).head(30)
        columns |= {title: own["text"], f"{title} mark": own["score"].map("{:g}".format)}
    return pd.DataFrame(columns)


@pytest.fixture
def begun(quiz):
    """The quiz with twelve marks for each question, on other pupils each time."""
    for start, title in enumerate(["Q1 mark", "Q2 mark", "Essay mark"]):
        quiz = quiz.assign(
            **{title: quiz[title].where(quiz.index.isin(range(start, start + 12)), "")}
        )
    return quiz
