import re

import nbformat
import pandas as pd
import pytest
from browser import menu, open_notebook
from playwright.sync_api import expect

from fsaes import FewShotScorer, pick

TRICKY = " <b>It cost $5 or $6</b> \\(x\\)"


@pytest.mark.slow
def test_mark_undo_restart_review_and_export(answers, tmp_path):
    pupils = answers.head(60).assign(text=answers["text"] + TRICKY)
    pupils.loc[5, "text"] = ""
    export = tmp_path / "quiz.csv"
    pupils[["id", "text"]].set_axis(["Name", "Why is it wet?"], axis=1).to_csv(export, index=False)
    (course := tmp_path / "course").mkdir()
    cell = nbformat.v4.new_code_cell("from fsaes.classroom import MarkingApp\nMarkingApp()")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), course / "app.ipynb")
    picks = pick(pupils["text"], 14).tolist()

    with open_notebook(course / "app.ipynb", tmp_path / "jupyter") as page:
        app = page.locator(".jp-OutputArea-output")

        def click(label):
            app.get_by_role("button", name=label, exact=True).click()

        def mark(turn):
            expect(app.locator(".fsaes-answer")).to_have_text(pupils["text"][picks[turn]])
            click(f"{pupils['score'][picks[turn]]:g}")
            expect(app).to_contain_text(f"{turn + 1} of 60 marked")

        def agreement():
            return re.search(r"QWK \S+, likely between \S+ and \S+", app.inner_text())[0]

        menu(page, "Run", "Run All Cells")
        app.get_by_label("Scale").fill("0,1,2,3")
        with page.expect_file_chooser() as chooser:
            app.get_by_text("Upload").click()
        chooser.value.set_files(export)
        for turn in range(11):
            mark(turn)
        before = agreement()
        mark(11)
        after = agreement()
        assert after != before
        click("Undo")
        expect(app).to_contain_text(before)
        mark(11)

        menu(page, "Kernel", "Restart Kernel and Run All Cells…")
        page.get_by_role("dialog").get_by_role("button", name="Confirm Kernel Restart").click()
        expect(app.get_by_label("File", exact=True)).to_have_value("")
        app.get_by_label("File", exact=True).fill("quiz.csv")
        click("Open")
        expect(app).to_contain_text(after)
        mark(12)
        page.screenshot(path=tmp_path / "marking.png")

        click("Flagged answers")
        expect(app).to_contain_text("Why look")
        while "empty answer" not in (shown := app.locator("b", has_text="Why look").inner_text()):
            click("Skip")
            expect(app).not_to_contain_text(shown)
        click("0")
        expect(app).to_contain_text("14 of 60 marked")
        click("Export")
        expect(app).to_contain_text("Wrote the table quiz_scored.csv")
        page.screenshot(path=tmp_path / "exported.png")

    marks = pupils["score"].where(pupils.index.isin(picks[:13]))
    marks[5] = 0
    scored = pd.read_csv(course / "quiz_scored.csv")
    expected = FewShotScorer(scale=range(4)).fit(pupils["text"], marks).predict(pupils["text"])
    assert scored["score"].equals(marks) and scored["fsaes_score"].tolist() == expected.tolist()
    assert (course / "quiz_scored.html").exists()
