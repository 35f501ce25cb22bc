from pathlib import Path

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

from fsaes import LengthScorer, metrics

ATTACK = '<script>alert(1)</script><img src="x"> </td> {{ 7 * 7 }}'


def page():
    return BeautifulSoup(Path("r.html").read_text(encoding="utf-8"), "html.parser")


def rows_under(heading):
    table = page().find(id=heading).find_next("table")
    return [[cell.get_text().strip() for cell in row("td")] for row in table("tr")[1:]]


def test_the_report_shows_what_the_table_holds(fsaes, table):
    table.loc[70, "text"] = ""
    said = fsaes("score class.csv --out out.csv --report r.html", table)[1]
    out = pd.read_csv("out.csv", na_filter=False)
    counts = {int(score): int(count) for score, count, _ in rows_under("spread")}
    assert counts == out["fsaes_score"].value_counts().to_dict()
    flagged = out.loc[out["fsaes_review"] != "", ["id", "fsaes_review"]].to_numpy().tolist()
    assert [[row[0], row[2]] for row in rows_under("review")] == flagged != []
    nearest = [row[4].partition(" ")[0] for row in rows_under("every")]
    assert nearest[20:] == out["fsaes_nearest"][20:].tolist()
    length = LengthScorer().fit(table["text"], table["score"]).left_out_
    figure = f"QWK {metrics.qwk(length['mark'], length['score']):.2f}"
    assert figure in rows_under("trust")[0][1] and f"Length alone would reach {figure}" in said
    assert {link["href"][1:] for link in page()("a")} <= {tag["id"] for tag in page()(id=True)}


def test_pupils_text_stays_text_and_nothing_is_loaded(fsaes, table):
    table.loc[[3, 60], "text"] = ATTACK
    table.loc[3, "id"], table.loc[61, "score"] = ATTACK, ATTACK
    fsaes("score class.csv --out out.csv --report r.html", table)
    assert not page()(["script", "img", "link", "iframe"]) and ATTACK in page().get_text()


def test_marks_that_teach_nothing_get_a_plain_warning(fsaes, table):
    table.loc[:39, "score"] = np.random.default_rng(0).integers(4, size=40).astype(str)
    fsaes("score class.csv --out out.csv --report r.html", table)
    assert "too low to rely on" in page().find(class_="warning").get_text()


def test_pupils_with_the_same_mistake_form_a_group(fsaes, table):
    table = table[table["score"] != "0"].head(17).query("score > '1'")
    ends = ["", " slowly", " I think", " all day", " at the side", " a bit", " somehow"]
    wrong = [
        {"id": f"{name}{n}", "text": f"{start}{end}.", "score": "0" if n < 2 else ""}
        for name, start in [
            ("leak", "The water leaks through tiny holes in the glass"),
            ("melt", "The ice melts and the drink spills over the top"),
        ]
        for n, end in enumerate(ends)
    ]
    fsaes("score class.csv --out out.csv --report r.html", pd.concat([table, pd.DataFrame(wrong)]))
    groups = [heading.find_next("p") for heading in page()("h3")]
    named = {link.get_text()[:4]: group for group in groups for link in group("a")}
    assert sorted(len(group("a")) for group in groups) == [7, 7]
    assert named["leak"] is not named["melt"] and "holes" in named["leak"].b.get_text()
