"""Nothing in a table is taken for what it is not."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fsaes import FewShotScorer
from fsaes.classroom import load_scorer, read_class
from fsaes.classroom.views.window import Window
from fsaes.models.fewshot.numbers import numbers_in


def output(name="out.csv"):
    return pd.read_csv(name, dtype=str, na_filter=False)


@pytest.fixture
def pupils(table):
    return table[["id", "text", "score"]].head(30)


@pytest.mark.parametrize(
    "headings",
    [
        [
            ["Who", "Your answer", "Points", "Start date"],
            ['{"a":1}', '{"a":2}', '{"a":3}', '{"a":4}'],
        ],
        [["", "", "points", "date"]],
        [["(text)", "(words)", "(0-3)", ""]],
        [["Points Possible", "", "3", ""]],
    ],
)
def test_further_headings_are_not_pupils(fsaes, pupils, headings):
    table = pupils.assign(when="2026-03-02 09:00")
    table = pd.concat([pd.DataFrame(headings, columns=table.columns), table])
    assert "Taken as a heading" in fsaes("score class.csv --out out.csv", table)[1]
    assert (output()["fsaes_score"] != "").tolist() == [False] * len(headings) + [True] * 30


def test_an_absent_first_pupil_is_a_pupil(fsaes, pupils):
    table = pupils.assign(late="0")
    table.loc[0, ["text", "score", "late"]] = "", "absent", "n/a"
    fsaes("pick class.csv -n 1", table)
    assert len(read_class("class.csv").texts) == 30


def test_the_maximum_is_the_scales_top_and_never_the_marks(fsaes, pupils):
    table = pd.DataFrame({"Username": pupils["id"], "Question 1": "Why is the glass wet?"})
    table["Answer 1"], table["Possible Points 1"] = pupils["text"], "5"
    table["Auto Score 1"], table["Manual Score 1"] = "", pupils["score"]
    said = fsaes("score class.csv --out out.csv --fill", table)[1]
    assert "on the scale 0 1 2 3 4 5." in said and (output()["Manual Score 1"] != "").all()
    assert output().iloc[:, :5].equals(table.iloc[:, :5].astype(str))


def test_one_blank_does_not_turn_placeholders_into_marks(fsaes, pupils):
    table = pupils.assign(score=[*pupils["score"][:10], *"0" * 19, ""])
    assert "--zeros unmarked" in fsaes("score class.csv --out out.csv", table)[1]


@pytest.mark.parametrize("scale", ["", "--scale 0:100"])
def test_work_that_was_not_typed_stays_blank(fsaes, pupils, scale):
    marks = pupils["score"].replace({"0": "55", "1": "65", "2": "75", "3": "90"})
    table = pd.DataFrame({"Full name": pupils["id"], "Grade": marks, "Maximum Grade": "100.00"})
    table["Online text"] = "<p>" + pupils["text"] + "</p>"
    table.loc[28:, "Online text"] = ""
    said = fsaes(f"score class.csv --out out.csv --fill {scale}", table)[1]
    assert (output()["Grade"] == "").tolist() == [False] * 28 + [True] * 2
    assert pupils["id"][28] in said and pupils["id"][29] in said


def test_an_empty_answer_gets_the_bottom_of_a_known_scale_only(fsaes, pupils):
    table = pupils.assign(score=pupils["score"].replace({"0": "4", "1": "5", "2": "6", "3": "7"}))
    table.loc[29, "text"] = ""
    assert f"not scored: {table['id'][29]}" in fsaes("score class.csv --out out.csv", table)[1]
    fsaes("score class.csv --out known.csv --scale -3:7", table)
    assert (output()["fsaes_score"][29], output("known.csv")["fsaes_score"][29]) == ("", "-3")
    assert FewShotScorer().fit(table["text"], table["score"]).predict([""]) == [4]


@pytest.fixture
def one_is_best(essays):
    table = (
        essays[["id", "text"]].head(30).assign(score=(6 - essays["score"]).where(essays.index < 12))
    )
    table.loc[29, "text"] = ""
    return table


@pytest.mark.parametrize("scale", ["5,4,3,2,1", "5:1"])
def test_a_scale_runs_from_worst_to_best_as_given_and_as_saved(fsaes, one_is_best, scale):
    said = fsaes(f"score class.csv --out out.csv --scale {scale} --save s.json", one_is_best)[1]
    mirror = FewShotScorer(scale=range(1, 6)).fit(one_is_best["text"], 6 - one_is_best["score"])
    assert output()["fsaes_score"].astype(float).tolist() == list(
        6 - mirror.predict(one_is_best["text"])
    )
    assert "Fuller" not in said and output()["fsaes_score"][29] == "5"
    fsaes("score class.csv --out late.csv --model s.json", one_is_best.tail(2))
    assert output("late.csv")["fsaes_score"][1] == "5"
    assert load_scorer("s.json").predict([""]) == [5]


@pytest.mark.parametrize("scale", ["1,2,3,4,5", "A,B,C,D,E"])
def test_marks_that_contradict_the_scale_are_pointed_out_in_every_view(fsaes, one_is_best, scale):
    one_is_best["score"] = one_is_best["score"].map(dict(enumerate(scale.split(","), start=1)))
    said = fsaes(f"score class.csv --out out.csv --scale {scale} --report r.html", one_is_best)[1]
    app = Window("class.csv", scale=scale)
    for view in [said, Path("r.html").read_text(encoding="utf-8"), app.parts["foot"]]:
        assert "Fuller answers get worse marks" in view
    assert output()["fsaes_score"][29] == ""


def test_numbers_are_compared_as_numbers(fsaes):
    marked = {"3.5": "1", "35": "0", "7": "0", "2.5": "0", "4": "0"}
    same, other = ["3.50", "3,5", "7/2", "3 1/2", "7.0"], ["5.3", "-3.5", "0.35", "3,500"]
    table = pd.DataFrame({"text": [*marked, *same, *other]}).assign(id=list("abcdefghijklmn"))
    fsaes("score class.csv --out out.csv", table.assign(score=table["text"].map(marked)))
    out = output()[len(marked) :]
    assert (
        "".join(out["fsaes_score"]) == "111100000" and "".join(out["fsaes_nearest"][:5]) == "aaaac"
    )
    assert out["fsaes_review"][:5].tolist() == [""] * 5
    assert out["fsaes_review"][5:].str.contains("no marked answer has this number").all()
    assert out[["fsaes_low", "fsaes_high"]][5:].to_numpy().tolist() == [["0", "1"]] * 4
    assert numbers_in("3.5 cm", "en") != numbers_in("3.5 m", "en")


def test_a_number_that_is_the_model_answer_gets_full_marks_though_none_is_marked(fsaes):
    marked = {"35": "0", "7": "0", "2.5": "0", "4": "0"}
    table = pd.DataFrame({"text": [*marked, "3.5", "7/2", "5.3"], "id": list("abcdefg")})
    command = "score class.csv --out out.csv --scale 0,1 --reference 3.5"
    fsaes(command, table.assign(score=table["text"].map(marked)))
    assert "".join(output()["fsaes_score"][4:]) == "110"
    assert output()["fsaes_review"][4:].str.contains("number").tolist() == [False, False, True]


def test_fill_keeps_every_other_cell_and_the_files_spelling(fsaes, pupils):
    table = pupils.assign(
        score=pupils["score"].replace({"0": "Fail", "1": "Fail", "2": "Pass", "3": "Pass"})
    )
    table.loc[25:27, "text"] = ["- it cools\n- it condenses", "'=it leaks", "@home it drips"]
    fsaes("score class.csv --out out.csv --fill --scale fail,pass", table)
    assert output()["text"].equals(table["text"]) and set(output()["score"]) == {"Fail", "Pass"}


def test_an_old_mac_file_needs_its_encoding(fsaes, pupils):
    pupils.loc[25, "text"] = "I don\u2019t know, café"
    saving = {"encoding": "mac-roman", "errors": "replace", "lineterminator": "\r"}
    assert fsaes("score class.csv --out out.csv --encoding mac-roman", pupils, **saving)[0] == 0
    assert read_class("out.csv").texts[25] == pupils["text"][25]
    for name, said in [("klingon", "is not an encoding"), ("utf-8", "is not in the encoding")]:
        assert said in fsaes(f"score class.csv --out b.csv --encoding {name}", pupils, **saving)[1]


def test_traits_get_their_columns_from_pick(fsaes, pupils):
    fsaes("pick class.csv -n 3 --out out.csv --score Ideas --score Style", pupils[["id", "text"]])
    assert list(output().columns) == ["id", "text", "Ideas", "Style", "fsaes_pick"]
    assert np.isnan(read_class("out.csv", score="Style").marks).all()
