"""No mark is lost or overwritten, and no score passes for a mark."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsaes.classroom import NeedsChoice, Session, score_file
from fsaes.classroom.stored.fills import record_file
from fsaes.classroom.views.window import Window

MARKED = 12


@pytest.fixture
def table(quiz):
    table = quiz[["Name", "Q1", "Q1 mark"]].set_axis(["name", "text", "score"], axis=1)
    table.loc[MARKED:, "score"] = ""
    table.to_csv("class.csv", index=False)
    return table


def task_of(file):
    return Session(file).quiz.tasks[0]


def click(window, do, **arguments):
    """Send a message as the page would that shows what this window drew last."""
    return window.receive({"do": do, "news": window.parts["news"], **arguments})[0]


@pytest.mark.parametrize("shares_session", [True, False])
def test_a_stale_click_is_not_applied(table, shares_session):
    first = Window("class.csv", scale="0:3")
    second = first.another() if shares_session else Window("class.csv")
    at = first.desk.current
    click(first, "comment", task="0", at=at, value="First.")
    assert click(second, "comment", task="0", at=at, value="Second.")["failed"]
    assert "First." in second.parts["comments"] and "Not saved" in second.parts["notices"]
    click(first, "mark", at=at, task0="0")
    assert click(second, "mark", at=at, task0="3")["failed"]
    assert task_of("class.csv").marks[at] == 0 and task_of("class.csv").comments == {at: "First."}
    assert not click(second, "mark", at=at, task0="1")["failed"]
    assert task_of("class.csv").marks[at] == 1


def test_a_window_takes_in_another_ones_scale_and_model_answer(table):
    first, second = Window("class.csv", scale="0:3"), Window("class.csv")
    click(first, "scale", task="0", scale="0:4")
    click(first, "references", references="It condenses.")
    assert second.catch_up() and not second.catch_up()
    assert second.desk.tasks[0].notation.scale.best == 4 and "condenses" in second.parts["model"]


def test_filled_cells_are_known_in_a_copy_and_after_a_kill(table):
    score_file("class.csv", "out.csv", fill=True, scale="0:3")
    shutil.copy("out.csv", "copy.csv")
    journal = Path("out.csv.marks.jsonl")
    journal.write_bytes(journal.read_bytes()[:-9])
    for file in ["copy.csv", "out.csv"]:
        assert task_of(file).waiting.tolist() == [at >= MARKED for at in range(30)]

    edited = pd.read_csv("out.csv")
    edited.loc[20, "score"] = (edited["score"][20] + 1) % 4
    edited[::-1].to_csv("edited.csv", index=False)
    assert task_of("edited.csv").waiting[::-1].tolist() == [MARKED <= at != 20 for at in range(30)]
    record = record_file().read_text()
    assert "Pupil" not in record and table["text"][20][:12] not in record
    assert record_file().stat().st_mode & 0o077 == 0


def test_a_class_that_was_marked_by_hand_is_not_taken_for_the_filled_one(table, quiz):
    score_file("class.csv", "out.csv", fill=True, scale="0:3")
    table.assign(score=quiz["Q1 mark"]).to_csv("by hand.csv", index=False)
    assert not task_of("by hand.csv").waiting.any()
    table.loc[MARKED:17, "score"] = pd.read_csv("out.csv", dtype=str)["score"]
    table.to_csv("class.csv", index=False)
    assert task_of("class.csv").waiting.sum() == 12


def test_scores_that_are_accepted_unread_claim_no_more_agreement(table):
    window = Window("class.csv", scale="0:3")
    desk, (task,) = window.desk, window.desk.tasks
    before = desk.session.assess(task).expected
    assert desk.step == "check"
    while desk.current is not None:
        desk.give({task: desk.session.assess(task).final()[desk.current]})
    click(window, "export", name="done.csv")
    shutil.copy("done.csv", "copy.csv")
    for session in [desk.session, Session("class.csv"), Session("copy.csv", scale="0:3")]:
        (task,) = session.quiz.tasks
        after = session.assess(task).expected
        assert not np.isnan(task.marks).any() and not after.is_good
        assert after.qwk == pytest.approx(before.qwk, abs=0.01)


@pytest.mark.parametrize("output", [{"fill": True}, {"feedback": "pages"}])
def test_no_pupil_is_given_a_score_from_a_guessed_scale(table, output):
    with pytest.raises(NeedsChoice, match="--scale"):
        score_file("class.csv", "out.csv", **output)
    assert not Path("out.csv").exists()
    answers, asked = iter(["0,1", "0:4"]), []
    score_file("class.csv", "out.csv", ask=lambda q: asked.append(q) or next(answers), **output)
    assert "not on the scale" in asked[1] and task_of("class.csv").notation.scale.best == 4


def test_the_flagged_answers_can_be_stepped_through(table):
    table.loc[[20, 25], "text"] = "", "asdf qwer zxcv hjkl uiop"
    table.to_csv("class.csv", index=False)
    window, visited = Window("class.csv", scale="0:3"), []
    for _ in window.desk.flagged:
        click(window, "flagged")
        visited.append(window.desk.current)
    assert {20, 25} <= set(visited) and len(set(visited)) == len(visited) < 15


def test_a_pupils_page_names_the_quiz_and_what_its_mark_is_out_of(table):
    table.assign(name=table["name"] + ".docx").rename(columns={"name": "id"}).to_csv(
        "Week_3.csv", index=False
    )
    score_file("Week_3.csv", "out.csv", scale="0:3", feedback="pages")
    page = Path("pages/Pupil 4.html").read_text(encoding="utf-8")
    assert "Week 3" in page and "out of 3" in page and "docx" not in page


def test_a_stored_record_of_fills_opens_whole(tmp_path):
    stored = Path(__file__).with_name("stored")
    shutil.copy(stored / "fills_1.jsonl", record_file())
    session = Session(shutil.copy(stored / "fills_1.csv", tmp_path), scale="wrong,partly,right")
    np.testing.assert_array_equal(session.quiz.tasks[0].marks, [2, 0, np.nan, np.nan])
