"""What holds for any table, scale, order of rows or series of marks. The examples are seeded."""

import random
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fsaes.classroom import Session, read_class, score_file
from fsaes.classroom.files import read_sheets, write_sheet
from fsaes.classroom.files.sheet import Sheet

PIECES = [
    *'",;\t|\n\r \'=+-@<&', "\r\n", "\x0b", "\x1b", "\u00a0", "é", "水", "😀", "0042", "1e5", "2,5",
    "N/A", "TRUE", "#N/A", "_x000D_", "=A1", "text", "score", "some words",
]  # fmt: skip


@st.composite
def tables(draw):
    others = st.sampled_from(["id", "score", "a, b", "c;d", 'e "f"\ng', "1.0"])
    header = draw(st.permutations(["text", *draw(st.lists(others, max_size=5, unique=True))]))
    cell = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
    row = st.lists(cell, min_size=len(header), max_size=len(header))
    rows = draw(st.lists(row, min_size=1, max_size=30))
    rows[-1][-1] += "x"  # a workbook does not record blank rows at its end
    return [header, *rows]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@settings(max_examples=150)
@given(tables(), st.sampled_from(",;\t|"), st.sampled_from(["utf_8", "utf_8_sig", "utf_16"]))
def test_any_table_that_is_written_reads_back_the_same(tmp_path, suffix, rows, separator, encoding):
    path = tmp_path / f"table{suffix}"
    write_sheet(Sheet(Path("made"), rows, 0, separator, encoding), path)
    (sheet,) = read_sheets(path)
    assert (sheet.rows, sheet.header_at) == (rows, 0)


TEXTS = ["It leaks.", "Vapour condenses.", "it  leaks", "", "The air cools.", "It leaks.", ""]
UNDO = None
MARKS = st.tuples(st.integers(0, len(TEXTS) - 1), st.integers(0, 3), st.booleans())


@settings(max_examples=40)
@given(st.lists(MARKS | st.just(UNDO), max_size=12), st.permutations(range(len(TEXTS))))
def test_any_series_of_marks_and_undos_replays_from_the_journal(tmp_path, steps, order):
    file = Path(mkdtemp(dir=tmp_path), "class.csv")
    table = pd.DataFrame({"id": [f"p{at}" for at in range(len(TEXTS))], "text": TEXTS})
    table.to_csv(file, index=False)
    session, copies = Session(file, scale="0:3"), [[0, 2, 5], [1], [3, 6], [4]]
    (task,), history = session.quiz.tasks, [np.full(len(TEXTS), np.nan)]
    for step in steps:
        if step is UNDO:
            session.undo(task.question)
            history = history[:-1] or history
        else:
            at, mark, together = step
            session.mark(task, at, mark, together)
            history.append(history[-1].copy())
            history[-1][next(own for own in copies if at in own) if together else at] = mark
        np.testing.assert_array_equal(task.marks, history[-1])
    table.iloc[order].to_csv(file, index=False)
    np.testing.assert_array_equal(Session(file).quiz.tasks[0].marks, history[-1][order])


@pytest.mark.parametrize("seed", range(12))
def test_scores_stay_on_the_scale(answers, tmp_path, seed):
    rng = random.Random(seed)
    start, step = rng.choice([-2, 0, 1]), rng.choice([0.25, 0.5, 1, 5])
    levels = [f"{start + step * n:g}" for n in range(rng.choice([2, 3, 7, 101]))]
    levels = ["fail", "pass", "merit"] if seed % 4 == 0 else levels
    texts = [*answers["text"].sample(rng.randint(4, 40), random_state=seed), "", "zzz " * 200]
    marks = rng.sample(levels, 2) + [rng.choice([rng.choice(levels), ""]) for _ in texts[3:]] + [""]
    pd.DataFrame({"text": texts, "score": marks}).to_csv(tmp_path / "a.csv")
    score_file(tmp_path / "a.csv", tmp_path / "b.xlsx", scale=levels, report=tmp_path / "c.html")
    sheet = read_class(tmp_path / "b.xlsx", scale=levels).sheet
    for text, mark, score, low, high in zip(
        texts, marks, *map(sheet.column, [3, 4, 5]), strict=True
    ):
        if not text and not score:  # random marks can cast doubt on which end is the worst
            continue
        assert levels.index(low) <= levels.index(score) <= levels.index(high)
        assert mark in ["", score]
