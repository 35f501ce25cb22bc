from pathlib import Path

import pytest

from fsaes.cli import main


@pytest.fixture
def table(answers):
    """A class whose first twenty answers are marked."""
    marks = answers["score"].map("{:g}".format).where(answers.index < 20, "")
    return answers.assign(score=marks)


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
