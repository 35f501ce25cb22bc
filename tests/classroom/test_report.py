from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from fsaes.classroom.reading.quiz import Pupil
from fsaes.classroom.views.pages import page_names

ATTACK = '<script>alert(1)</script><img src="x"> </td> {{ 7 * 7 }}'


def page(name="r.html"):
    return BeautifulSoup(Path(name).read_text(encoding="utf-8"), "html.parser")


def texts(selector, inside=None):
    return [" ".join(tag.get_text().split()) for tag in (inside or page()).select(selector)]


def test_the_report_shows_what_the_table_holds(fsaes, table):
    table.loc[70, "text"] = ""
    said = fsaes("score class.csv --out out.csv --report r.html", table)[1]
    out = pd.read_csv("out.csv", dtype=str, na_filter=False)
    counts = dict(zip(texts(".bars b"), map(int, texts(".bars > .soft")), strict=True))
    assert counts == out["fsaes_score"].value_counts().to_dict()
    flagged = out.query("fsaes_review != ''")
    assert texts(".review p") == list(flagged["id"] + " " + flagged["fsaes_review"]) != []
    assert texts(".answer .score") == out["fsaes_score"].tolist()
    assert (
        texts(".answer > .written")
        == out["text"].str.lstrip("'").str.split().str.join(" ").tolist()
    )
    assert texts(".nearest a:first-of-type") == out["fsaes_nearest"][20:].drop(70).tolist()
    assert texts(".trust .lead")[0] in said
    assert {link["href"][1:] for link in page()("a")} <= {tag["id"] for tag in page()(id=True)}


def test_pupils_text_stays_text_and_nothing_is_loaded(fsaes, table):
    table.loc[[3, 60], "text"] = ATTACK
    table.loc[3, "id"], table.loc[61, "score"] = ATTACK, ATTACK
    fsaes("score class.csv --out out.csv --report r.html --feedback pages --scale 0:3", table)
    assert ATTACK in page().get_text()
    for name in ["r.html", *Path("pages").iterdir()]:
        assert not page(name)(["script", "img", "link", "iframe"])


def test_marks_that_teach_nothing_get_a_plain_warning(fsaes, table):
    table.loc[:39, "score"] = np.random.default_rng(0).integers(4, size=40).astype(str)
    fsaes("score class.csv --out out.csv --report r.html", table)
    assert "too low to rely on" in texts(".trust")[0]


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
    groups = page().select(".group")
    named = {link.get_text()[:4]: group for group in groups for link in group("a")}
    assert sorted(len(group("a")) for group in groups) == [7, 7]
    assert named["leak"] is not named["melt"] and "holes" in named["leak"].b.get_text()


def test_weak_essays_and_answers_with_nothing_in_common_form_no_group(fsaes, essays, table):
    random_marks = np.random.default_rng(0).integers(4, size=30)
    for pupils in [essays.head(60), table.head(30).assign(score=random_marks)]:
        fsaes("score class.csv --out out.csv --report r.html --overwrite", pupils)
        assert page().select(".answer") and not page().select(".group")


def test_a_pupils_page_has_their_own_work_and_nobody_elses(fsaes, essays):
    pupils = essays.head(20).assign(score=essays["score"].where(essays.index < 12), feedback="")
    pupils["id"] = ["../Ann", "ann", "CON", *(f"Pupil {n:02}" for n in range(17))]
    pupils.loc[0, "feedback"] = "Give an example."
    pupils.loc[19, "text"] = pupils["text"][5]
    fsaes("score class.csv --out out.csv --feedback pages --scale 0:5", pupils)
    assert "shares sentences with Pupil 02" in pd.read_csv("out.csv")["fsaes_review"][19]
    names = ["Ann", "ann (2)", "CON page", *pupils["id"][3:]]
    assert {file.stem for file in Path("pages").iterdir()} == set(names)
    for at, name in enumerate(names):
        own = page(f"pages/{name}.html")
        assert texts(".card > .written:not(.note)", own) == [" ".join(pupils["text"][at].split())]
        assert texts(".note", own) == ["Give an example."] * (at == 0)
        assert ("(provisional)" in own.get_text()) == (at >= 12)
        assert own.main.get_text().count("Pupil ") == (at > 2) and "shares" not in own.get_text()
    again = fsaes("score class.csv --out again.csv --feedback pages --scale 0:5", pupils)
    assert again[0] == 1 and "--overwrite" in again[1]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        ("p0@s.org", "p0@s.org.html"),
        ("Finn O'Brien", "Finn O'Brien.html"),
        ("../.a/b.", "a b.html"),
        ("con.b@s.org", "con page.b@s.org.html"),
    ],
)
def test_a_page_has_its_pupils_name_as_far_as_a_file_can(name, page):
    assert list(page_names([Pupil(name, name)]).values()) == [page]
