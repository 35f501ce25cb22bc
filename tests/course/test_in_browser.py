import shutil
from pathlib import Path

import pytest
from browser import menu, open_notebook
from playwright.sync_api import expect

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
ANSWER = "def to_classes(marks, cuts): return (marks[:, None] {} cuts).sum(axis=1)"


@pytest.mark.slow
def test_run_a_lesson_solve_an_exercise_and_move_a_widget(tmp_path):
    shutil.copytree(NOTEBOOKS, tmp_path / "course", ignore=shutil.ignore_patterns("source"))
    with open_notebook(
        tmp_path / "course" / "01_data_and_balancing.ipynb", tmp_path / "lab"
    ) as page:
        cells = page.locator(".jp-CodeCell")
        menu(page, "Edit", "Clear Outputs of All Cells")
        menu(page, "Run", "Run All Cells")
        expect(page.locator(".jp-OutputArea", has_text="Not tried yet")).to_have_count(4)
        expect(page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
        expect(page.locator("[data-mime-type$=stderr]")).to_have_count(0)

        texts = cells.all_text_contents()
        at = next(n for n, text in enumerate(texts) if "def to_classes" in text)
        for sign, verdict in [(">", "Hint: "), (">=", "✓ Right")]:
            cells.nth(at).locator(".cm-content").fill(ANSWER.format(sign))
            page.keyboard.press("Shift+Enter")
            page.keyboard.press("Shift+Enter")
            expect(cells.nth(at + 1).locator(".jp-OutputArea")).to_contain_text(verdict)

        widget = cells.filter(has_text="live(show_split")
        figure = widget.locator("img")
        before = figure.get_attribute("src")
        widget.get_by_role("slider").first.press("ArrowRight")
        expect(widget.locator(".widget-readout").first).to_have_text("3")
        expect(figure).not_to_have_attribute("src", before)

        page.get_by_role("link", name="glossary").click()
        expect(page.get_by_role("heading", name="Glossary")).to_be_visible()
