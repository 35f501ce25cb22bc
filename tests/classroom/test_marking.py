import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsaes import FewShotScorer, pick
from fsaes.classroom import MarkingApp, load_scorer
from fsaes.classroom.app import keep_upload
from fsaes.classroom.marking import Marking

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def pupils(answers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers.loc[5, "text"] = ""
    answers.head(50)[["id", "text"]].to_csv("class.csv", index=False)
    return answers.head(50)


def mark_picks(marking, pupils, n):
    for _ in range(n):
        at = marking.next_pick(set())
        marking.mark(at, pupils["score"][at])


def test_marking_equals_pick_and_fit_and_survives_a_restart(pupils):
    mark_picks(Marking("class.csv", scale="0:3"), pupils, 7)
    marking = Marking("class.csv")
    mark_picks(marking, pupils, 5)
    assert marking.given == pick(pupils["text"], 12).tolist()
    marks = pupils["score"].where(pupils.index.isin(marking.given))
    expected = FewShotScorer(scale=range(4)).fit(pupils["text"], marks).predict(pupils["text"])
    assert marking.results.final().tolist() == expected.tolist()

    table, _, saved = marking.export("out.csv")
    assert pd.read_csv(table)["score"].equals(marks)
    assert pd.read_csv(table)["fsaes_score"].tolist() == expected.tolist()
    assert load_scorer(saved).predict(pupils["text"]).tolist() == expected.tolist()
    with pytest.raises(FileExistsError):
        marking.export("out.csv")
    marking.export("out.csv", fill=True, overwrite=True)
    assert pd.read_csv(table).iloc[:, -1].tolist() == expected.tolist()


def test_undo_goes_back_through_a_changed_mark_and_a_restart(pupils):
    marking = Marking("class.csv", scale="0:3")
    for at, mark in [(0, 1), (1, 2), (0, 3)]:
        marking.mark(at, mark)
    assert marking.undo() == 0 and marking.answers.marks[:2].tolist() == [1, 2]
    marking = Marking("class.csv")
    assert [marking.undo() for _ in range(3)] == [1, 0, None] and marking.results is None
    assert np.isnan(Marking("class.csv").answers.marks).all()


def test_marks_follow_their_answers_into_a_new_export(pupils):
    marking = Marking("class.csv", scale="0:3")
    for at in range(3):
        marking.mark(at, at)
    pupils[["text"]].drop(0)[::-1].to_csv("class.csv", index=False)
    marking = Marking("class.csv")
    assert marking.answers.marks[-2:].tolist() == [2, 1] and marking.strays == 1


def test_a_line_cut_off_by_a_crash_costs_no_other_mark(pupils):
    Marking("class.csv", scale="0:3").mark(0, 1)
    with Path("class.csv.marks.jsonl").open("a") as file:
        file.write('\n{"format": "fsaes ma')
    Marking("class.csv").mark(1, 2)
    assert Marking("class.csv").answers.marks[:2].tolist() == [1, 2]


def test_a_scale_that_would_drop_a_mark_is_refused(pupils):
    Marking("class.csv", scale="0:3").mark(0, 3)
    with pytest.raises(ValueError, match="the mark 3, which is not on this scale"):
        Marking("class.csv", scale="0:2")
    assert Marking("class.csv").answers.marks[0] == 3


def test_a_version_1_journal_opens_whole(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    marking = Marking(tmp_path / "marks_1.csv")
    assert marking.answers.notation.words == ("wrong", "partly", "right")
    np.testing.assert_array_equal(marking.answers.marks, [2, 0, np.nan, np.nan])


def test_a_flagged_answer_leaves_the_queue_once_marked(pupils):
    marking = Marking("class.csv", scale="0:3")
    mark_picks(marking, pupils, 10)
    assert 5 in marking.to_review()
    marking.mark(5, 0)
    assert 5 not in marking.to_review()


def test_an_upload_never_replaces_another_file(pupils):
    assert keep_upload("class.csv", Path("class.csv").read_bytes()) == Path("class.csv")
    for _ in range(2):
        assert keep_upload("../class.csv", b"text\nYes\n") == Path("class (2).csv")


def test_the_app_explains_a_problem_in_its_own_terms(pupils):
    assert "Give a scale" in MarkingApp("class.csv").message.value
    assert "the box &#x27;Answers&#x27;" in MarkingApp("class.csv", text="essay").message.value
    app = MarkingApp("class.csv", scale=[0, 1])
    app.skip()
    assert app.current == app.marking.picks[1]
