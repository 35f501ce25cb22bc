import sys

import ipywidgets
import numpy as np
import pytest

from fsaes.course import answer_card, check, lesson_data, live


def blank(values):
    raise NotImplementedError


def broken(values):
    return values[99]


@pytest.mark.parametrize(
    ("function", "feedback"),
    [
        (blank, "Not tried yet"),
        (lambda values: np.array(values) * 2.0001, "Right"),
        (lambda values: values, "Hint: Double them."),
        (lambda values: [[2, 4]], "should give [2, 4]"),
        (lambda values: None, "returns nothing"),
        (lambda values: "two", "gives 'two'"),
        (lambda values: [1, [2]], "gives [1, [2]]"),
        (broken, "IndexError: list index out of range\n  It happened at: return values[99]"),
        (lambda values: sys.exit(), "SystemExit"),
        (7, "TypeError"),
    ],
)
def test_check_says_what_happened_and_never_raises(function, feedback, capsys):
    check(function, [1, 2], expect=[2, 4], mistakes={"Double them.": [1, 2]})
    said = capsys.readouterr().out
    assert feedback in said and ("✓" in said) == (feedback == "Right")


def test_check_protects_its_arguments():
    values = [1, 2]
    check(list.clear, values, expect=0)
    assert values == [1, 2]


def test_a_widget_follows_its_control_and_shows_errors():
    slider = ipywidgets.IntSlider(2)
    view = live(lambda n: str(8 // n), n=slider).children[-1]
    assert view.value == "4"
    slider.value = 4
    assert view.value == "2"
    slider.value = 0
    assert "ZeroDivisionError" in view.value
    with pytest.raises(ZeroDivisionError):
        live(lambda n: str(8 // n), n=slider)


def test_an_answer_stays_text_in_html():
    card = answer_card("<i>", "<script>alert(1)</script>")
    assert "&lt;script&gt;" in card and "<script>" not in card and "<i>" not in card


def test_the_practice_set_stands_in_and_says_so(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FSAES_DATA", str(tmp_path))
    monkeypatch.setenv("FSAES_CACHE", str(tmp_path))
    assert set(lesson_data("ellipse")["prompt"]) == {"phones"}
    assert "model-written and model-labelled" in capsys.readouterr().out
    assert set(lesson_data("asap-aes", short_answers=True)["prompt"]) == {"cold-glass"}
    assert "kaggle.com" in capsys.readouterr().out
