"""Several questions in one file, through the command."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsaes import FewShotScorer, pick
from fsaes.classroom import NeedsChoice, Session, load_scorer, read_class, score_file
from fsaes.models.fewshot.similarity import Similarities

TITLES = ["Q1", "Q2", "Essay"]
FIVE = ["fsaes_score", "fsaes_low", "fsaes_high", "fsaes_nearest", "fsaes_review"]


def output(name="out.csv"):
    return pd.read_csv(name, dtype=str, na_filter=False)


def numbers(cells):
    return pd.to_numeric(cells, errors="coerce").tolist()


def alone(table, text, mark=None, **settings):
    """What one question gets when it is scored by itself."""
    texts, marks = table[text], table[mark or f"{text} mark"]
    return FewShotScorer(**settings).fit(texts, marks).predict(texts).tolist()


def as_rows(table):
    parts = (
        table[["Name", title, f"{title} mark"]].set_axis(["student", "answer", "score"], axis=1)
        .assign(question=title)
        for title in TITLES
    )  # fmt: skip
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def test_every_open_question_is_scored_as_it_would_be_alone(fsaes, begun):
    begun["Gas?"], begun["Gas? [Score]"] = ["Ice", "Steam", "Rain"] * 10, ["0", "1", "0"] * 10
    begun.loc[20, "Q2 mark"] = "EX"
    status, said = fsaes("score class.csv --out out.csv", begun)
    out = output()
    assert status == 0 and "closed questions: 'Gas?'" in said and "fsaes_score" not in out
    begun.loc[20, "Q2 mark"] = ""
    total = np.array([0.0, 1, 0] * 10)
    for title in TITLES:
        assert numbers(out[f"fsaes_score [{title}]"]) == alone(begun, title)
        assert (out[f"fsaes_by [{title}]"] == "person").equals(begun[f"{title} mark"] != "")
        total += alone(begun, title)
    total[20] = np.nan
    np.testing.assert_array_equal(numbers(out["fsaes_total"]), total)


@pytest.mark.parametrize("title", ["question", "Aufgabentext"])
def test_a_row_for_each_pupil_and_question(fsaes, begun, title):
    rows = as_rows(begun).rename(columns={"question": title}).drop(89)
    assert fsaes("score class.csv --out out.csv --save s.json", rows)[0] == 0
    out = output()
    assert list(out.columns[4:]) == [*FIVE, "fsaes_by", "fsaes_total"]
    for name in TITLES[:2]:
        assert numbers(out.loc[out[title] == name, "fsaes_score"]) == alone(begun, name)
    sums = out["fsaes_score"].astype(float).groupby(out["student"]).transform("sum")
    assert numbers(out["fsaes_total"][:87]) == sums[:87].tolist()
    assert out["fsaes_total"][87:].tolist() == ["", ""]

    fsaes("score class.csv --out one.csv --text Ess", rows)
    assert output("one.csv")["fsaes_score"].equals(
        out["fsaes_score"].where(out[title] == "Essay", "")
    )
    with pytest.raises(NeedsChoice, match="3 questions could hold the answers"):
        read_class("class.csv")
    assert read_class("class.csv", text="Q2").texts == list(begun["Q2"])


def test_one_pupils_late_work_gets_each_questions_saved_scorer(fsaes, begun):
    fsaes("score class.csv --out out.csv --save s.json", as_rows(begun))
    late = as_rows(begun.loc[[25]]).drop(columns="score")
    assert fsaes("score class.csv --out late.csv --model s.json", late)[0] == 0
    assert output("late.csv")["fsaes_score"].tolist() == output()["fsaes_score"][75:78].tolist()
    assert load_scorer("s.json", task="ess").predict(begun["Essay"]).tolist() == alone(
        begun, "Essay"
    )
    with pytest.raises(ValueError, match=r"'Q1', 'Q2', 'Essay'\. Choose one with task="):
        load_scorer("s.json")


@pytest.mark.parametrize("marks", [["2"] * 5, [], ["1 / 3", "2 / 3", "3 / 4"]])
def test_a_question_that_cannot_be_learnt_is_named_and_stops_no_other(fsaes, begun, marks):
    begun["Q2 mark"] = marks + [""] * (30 - len(marks))
    status, said = fsaes("score class.csv --out out.csv --report r.html", begun)
    out = output()
    assert status == 0 and "== Q2 Left alone." in said and "fsaes_score [Q2]" not in out
    assert numbers(out["fsaes_score [Q1]"]) == alone(begun, "Q1")
    assert (out["fsaes_total"][5:] == "").all()


def test_each_question_has_its_own_scale(fsaes, begun):
    begun["Q2 mark"] = begun["Q2 mark"].replace({"0": "D", "1": "C", "2": "B", "3": "A"})
    said = fsaes(
        "score class.csv --out out.csv --scale 0:3 --scale Ess=1:6 --scale Q2=D,C,B,A", begun
    )[1]
    for scale in ["0 1 2 3.", "D < C < B < A.", "1 2 3 4 5 6."]:
        assert f"on the scale {scale}" in said
    assert "words cannot be added up" in said and "fsaes_total" not in output()
    assert (
        "does not name one question" in fsaes("score class.csv --out b.csv --scale Q=0:3", begun)[1]
    )


def test_scoring_a_second_question_keeps_the_first(fsaes, begun):
    fsaes("score class.csv --out first.csv --text Q1", begun)
    first = output("first.csv")
    fsaes("score class.csv --out out.csv --text Q2", first)
    out = output()
    assert first["fsaes_score"].equals(out["fsaes_score [Q1]"])
    assert numbers(out["fsaes_score"]) == numbers(out["fsaes_score [Q2]"]) == alone(begun, "Q2")


def test_fill_takes_each_questions_own_column_and_never_the_total(fsaes, begun):
    begun["Score"] = [str(n % 11) for n in range(30)]
    fsaes("score class.csv --out out.csv --fill --scale 0:5", begun)
    out = output()
    assert list(out.columns) == list(begun.columns) and out["Score"].equals(begun["Score"])
    for title in TITLES:
        assert numbers(out[f"{title} mark"]) == alone(begun, title, scale=range(6))


@pytest.mark.parametrize(
    ("header", "total"),
    [
        (["Response 1", "Response 2", "Grade/4.00"], ["3", "1", "Requires grading"]),
        (["Why is it wet?", "Which is a gas?", "Score"], ["3 / 4", "1 / 4", "2 / 4"]),
    ],
)
def test_a_whole_quizs_total_is_not_learnt_from(fsaes, quiz, header, total):
    columns = [quiz["Q1"], ["Ice", "Steam", "Rain"] * 10, total * 10]
    table = pd.DataFrame(dict(zip(header, columns, strict=True)))
    for more in ["", "--text 1"]:
        status, said = fsaes(f"score class.csv --out out.csv --fill {more}", table)
        assert status == 1 and "no column that clearly holds" in said


def test_pick_mark_and_score_a_file_without_columns_for_marks(fsaes, quiz):
    fsaes("pick class.csv -n 10 --out sheet.csv", quiz[["Name", *TITLES]])
    sheet = output("sheet.csv")
    for title in TITLES:
        picked = pick(quiz[title], 10)
        assert numbers(sheet[f"fsaes_pick [{title}]"][picked]) == list(range(1, 11))
        sheet.loc[picked, f"score [{title}]"] = quiz[f"{title} mark"][picked]
    fsaes("score class.csv --out out.csv", sheet)
    for title in TITLES:
        assert numbers(output()[f"fsaes_score [{title}]"]) == alone(
            sheet, title, f"score [{title}]"
        )


def test_a_score_column_that_pick_made_stays_its_questions(fsaes, quiz):
    fsaes("pick class.csv -n 10 --out one.csv --text Q1", quiz[["Name", "Q1", "Q2"]])
    one = output("one.csv")
    one["score"] = quiz["Q1 mark"].where(one["fsaes_pick"] != "", "")
    fsaes("pick class.csv -n 10 --out two.csv --text Q2", one)
    two = output("two.csv")
    assert set(two.index[two["fsaes_pick [Q2]"] != ""]) == set(pick(quiz["Q2"], 10))
    assert np.isnan(read_class("two.csv", text="Q2").marks).all()
    two["score [Q2]"] = quiz["Q2 mark"].where(two["fsaes_pick [Q2]"] != "", "")
    fsaes("score class.csv --out out.csv", two)
    assert numbers(output()["fsaes_score [Q1]"]) == alone(two, "Q1", "score")
    assert numbers(output()["fsaes_score [Q2]"]) == alone(two, "Q2", "score [Q2]")


def test_placeholder_zeros_count_only_where_their_own_question_picked(fsaes, quiz):
    zeros = quiz.drop(columns=["Essay", "Essay mark"]).assign(**{"Q1 mark": "0", "Q2 mark": "0"})
    fsaes("pick class.csv -n 10 --out one.csv --text Q1", zeros)
    fsaes("pick class.csv -n 10 --out two.csv --text Q2", output("one.csv"))
    two = output("two.csv")
    for title in ["Q1", "Q2"]:
        is_pick = two.index.isin(pick(quiz[title], 10))
        two[f"{title} mark"] = quiz[f"{title} mark"].where(is_pick, "0")
    assert "--zeros unmarked" in fsaes("score class.csv --out out.csv", two)[1]
    fsaes("score class.csv --out out.csv --zeros unmarked", two)
    for title in ["Q1", "Q2"]:
        by_person = output()[f"fsaes_by [{title}]"] == "person"
        assert set(two.index[by_person]) == set(pick(quiz[title], 10))


def test_traits_are_read_once_picked_once_and_written_to_one_table(fsaes, begun, monkeypatch):
    table = begun[["Name", "Essay", "Essay mark"]].rename(columns={"Essay mark": "Ideas"})
    table["Length"] = (table["Essay"].str.len() // 400).astype(str).where(table["Ideas"] != "", "")
    expected = {trait: alone(table, "Essay", trait) for trait in ["Ideas", "Length"]}
    readings, read = [], Similarities.fit_views
    monkeypatch.setattr(Similarities, "fit_views", lambda *both: readings.append(1) or read(*both))
    both = "--score Ideas --score Length"
    assert (
        fsaes(f"score class.csv --out out.csv {both} --save s.json --report r.html", table)[0] == 0
    )
    assert len(readings) == 1
    for trait, scores in expected.items():
        assert numbers(output()[f"fsaes_score [{trait}]"]) == scores
    assert numbers(output()["fsaes_total"]) == np.sum(list(expected.values()), axis=0).tolist()

    assert fsaes(f"pick class.csv -n 5 --out more.csv {both}", table)[1].count("Mark these") == 1
    assert list(output("more.csv").columns) == [*table.columns, "fsaes_pick"]
    fsaes("score class.csv --out first.csv --score Ideas", table)
    fsaes("score class.csv --out second.csv --score Length", output("first.csv"))
    assert numbers(output("second.csv")["fsaes_score [Ideas]"]) == expected["Ideas"]
    fsaes("score class.csv --out late.csv --model s.json", table[["Name", "Essay"]].tail(2))
    assert numbers(output("late.csv")["fsaes_score [Length]"]) == expected["Length"][-2:]


def test_an_excused_pupil_is_never_picked(fsaes, quiz):
    table = quiz[["Name", "Q1"]].assign(Mark="")
    table.loc[pick(table["Q1"], 1), "Mark"] = "EX"
    fsaes("pick class.csv --out out.csv -n 29", table)
    assert (output()["fsaes_pick"] == "").equals(output()["Mark"] == "EX")


def test_filled_scores_are_never_learnt_from(fsaes, begun):
    table = begun[["Name", "Q1", "Q1 mark"]]
    first = fsaes("score class.csv --out out.xlsx --fill --scale 0:3", table)[1]
    figure = first[first.index("Expect to") : first.index("Length alone")]
    score_file("out.xlsx", "second.csv")
    for name in ["out.xlsx", "second.csv"]:
        again = " ".join(score_file(name, "third.csv", overwrite=True, scale="0:3").split())
        assert "from your 12 marks" in again and figure in again

    corrected = output("second.csv")
    corrected.loc[20, "Q1 mark"] = "3" if corrected["Q1 mark"][20] != "3" else "2"
    corrected[::-1].to_csv("second.csv", index=False)
    assert (~np.isnan(read_class("second.csv").marks)).sum() == 13


@pytest.mark.parametrize(
    ("columns", "names"),
    [
        ({"ID": "12", "Email": ["a@x.org", "b@x.org"], "Name": ["Zoe Ash", "Al Lee"]},
         ["Al Lee", "Zoe Ash"]),
        ({"name": ["Pupil 10", "Pupil 9"], "id": "12", "sis_id": "34"}, ["Pupil 9", "Pupil 10"]),
        ({"Surname": ["Lee", "Ash"], "First name": ["Al", "Al"]}, ["Al Ash", "Al Lee"]),
        ({"Name": ["Lee", "Ash"], "Vorname": ["Al", "Zoe"]}, ["Zoe Ash", "Al Lee"]),
        ({"id": "12", "name": ["Al Lee", "Al Lee"]}, ["Al Lee (1)", "Al Lee (2)"]),
    ],
)  # fmt: skip
def test_pupils_have_their_full_names_in_order(quiz, columns, names):
    table = {title: list(cells) for title, cells in columns.items()} | {"Answer": quiz["Q1"][:2]}
    pd.DataFrame(table).assign(Mark=[1, 2]).to_csv("class.csv", index=False)
    score_file("class.csv", "out.csv", report="r.html")
    report = Path("r.html").read_text(encoding="utf-8")
    first, second = (report.index(f'<b class="grow">{name}</b>') for name in names)
    assert first < second


def test_a_choice_has_its_field_and_options(begun):
    begun.to_csv("class.csv", index=False)
    with pytest.raises(NeedsChoice) as raised:
        read_class("class.csv")
    assert (raised.value.field, list(raised.value.options)) == ("text", [2, 4, 6])
    assert "--text" in str(raised.value) and "--" not in raised.value.problem


def test_marks_beside_each_question_are_its_own(begun):
    begun.set_axis(["Name", "Why?", "Mark", "How?", "Mark", "Views?", "Mark"], axis=1).to_csv(
        "a.csv"
    )
    assert [task.score_column for task in Session("a.csv").quiz.tasks] == [3, 5, 7]


def test_a_row_for_each_option_of_a_closed_question(fsaes, begun):
    rows = as_rows(begun).query("question != 'Essay'")
    options = pd.DataFrame({"student": begun["Name"].repeat(3), "question": "Gas?", "score": "1"})
    options["answer"] = ["Ice", "Steam", "Rain"] * 30
    table = pd.concat([rows, options]).rename(columns={"question": "Q Text"})
    said = fsaes("score class.csv --out out.csv --feedback pages --scale 0:3", table)[1]
    assert "closed questions: 'Gas?'" in said and len(list(Path("pages").iterdir())) == 30
    assert numbers(output()["fsaes_total"][:60:2]) == list(
        np.add(alone(begun, "Q1", scale=range(4)), alone(begun, "Q2", scale=range(4))) + 1
    )


def test_automatic_marks_count_in_the_total_beside_manual_ones(fsaes, begun):
    rows = as_rows(begun).query("question == 'Q1'").rename(columns={"score": "Manual Score"})
    closed = rows.assign(question="Gas?", answer="Steam", **{"Manual Score": "", "Auto Score": "2"})
    rows.loc[rows.index[-1], "answer"] = "<Unanswered>"
    assert fsaes("score class.csv --out out.csv", pd.concat([rows, closed]))[0] == 0
    out = output()[:30]
    assert numbers(out["fsaes_total"][:29]) == list(out["fsaes_score"][:29].astype(float) + 2)
    assert "empty answer" in out["fsaes_review"][29]


def test_a_pupils_own_rating_is_a_question_and_not_the_marks(fsaes, begun):
    table = pd.DataFrame(
        {"Why is it wet?": begun["Q1"], "How sure are you? (1-5)": begun["Q1 mark"]}
    )
    assert "no column that clearly holds marks" in fsaes("score class.csv --out out.csv", table)[1]


def test_a_row_without_its_question_never_pools_the_others(fsaes, begun):
    rows = as_rows(begun).query("question != 'Essay'").reset_index(drop=True)
    rows.loc[40, "question"] = ""
    assert "row 42: say which question" in fsaes("score class.csv --out out.csv", rows)[1]
    rows.loc[40, "answer"] = ""
    assert "== Q2" in fsaes("score class.csv --out out.csv", rows)[1]
