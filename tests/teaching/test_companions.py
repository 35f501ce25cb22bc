"""Each lesson's alt texts, slides and quiz."""

from copy import deepcopy
from html import unescape
from pathlib import Path

import nbformat
import pytest
from browser import open_page
from lxml import etree

from fsaes.teaching.catalogue import find_lessons, find_notebooks
from fsaes.teaching.companions import PNG, companion, describe_figures, figures
from fsaes.teaching.quiz import as_html, write_moodle_xml
from fsaes.teaching.slides import build_slides, deck

ROOT = Path(__file__).parents[2].resolve()
LESSONS = find_lessons(ROOT / "notebooks", ".ipynb")


@pytest.mark.parametrize("path", find_notebooks(ROOT / "notebooks", ".ipynb"), ids=lambda p: p.stem)
def test_every_figure_has_its_alt_text(path):
    notebook, texts = nbformat.read(path, 4), companion(ROOT, path)["figures"]
    assert [figure.metadata[PNG]["alt"] for figure in figures(notebook)] == texts
    assert all(len(text.split()) > 10 for text in texts)
    with pytest.raises(ValueError, match="alt texts"):
        describe_figures(notebook, texts[1:])


def test_a_deck_whose_paragraph_has_gone_is_refused(tmp_path):
    chosen = deepcopy(companion(ROOT, LESSONS[0])["slides"]) | {"idea": "No lesson says this"}
    with pytest.raises(ValueError, match="0 paragraphs"):
        deck(nbformat.read(LESSONS[0], 4), chosen, tmp_path / "figure.png")


def test_moodle_gets_five_questions_a_lesson_each_with_one_right_option(tmp_path):
    write_moodle_xml(ROOT, file := tmp_path / "quizzes.xml")
    quiz = etree.parse(file)
    assert len(quiz.xpath("/quiz/question[@type='category']/category/text")) == len(LESSONS)
    written = [asked for lesson in LESSONS for asked in companion(ROOT, lesson)["quiz"]]
    assert len(written) == 5 * len(LESSONS)
    for question, asked in zip(quiz.xpath("*[@type='multichoice']"), written, strict=True):
        assert unescape(question.findtext("questiontext/text")) == asked["question"]
        options = {
            (unescape(each.findtext("text")), unescape(each.findtext("feedback/text"))): each.get(
                "fraction"
            )
            for each in question.findall("answer")
        }
        assert options == {tuple(asked["right"]): "100"} | dict.fromkeys(
            map(tuple, asked["wrong"]), "0"
        )
        assert len(options) == 4


def test_a_quizs_text_stays_text():
    shown = as_html([{"question": "Is a<b?", "right": ["<i>", "&"], "wrong": []}])
    assert "a&lt;b" in shown and "<i>" not in shown


@pytest.mark.slow
def test_every_slide_fits_and_draws_its_formulas_without_a_network(tmp_path):
    build_slides(ROOT, out := tmp_path.resolve() / "slides")
    too_tall = """() => Reveal.getSlides().flatMap((slide, at) => {
        Reveal.slide(at);
        const fits = slide.scrollHeight <= 720 && slide.scrollWidth <= 1280;
        return fits && !/\\\\[([]/.test(slide.innerText) ? [] : [at];
    })"""
    with open_page((out / "index.html").as_uri()) as page:
        for lesson in LESSONS:
            page.goto((out / f"{lesson.stem}.html").as_uri())
            page.evaluate("window.MathJax?.startup?.promise")
            assert page.evaluate("Reveal.getTotalSlides()") >= 4
            assert page.evaluate(too_tall) == [], lesson.stem
