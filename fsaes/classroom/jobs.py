"""What `fsaes pick` and `fsaes score` do. Each returns its report, and never changes its input."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import fill, shorten

import numpy as np

from fsaes.classroom.answers import Answers, read_answers, some
from fsaes.classroom.review import review_reasons
from fsaes.classroom.sheet import read_sheet
from fsaes.classroom.summary import summarise
from fsaes.models import FewShotScorer, pick
from fsaes.models.inputs import as_marks


def pick_file(
    file: str | Path,
    n: int = 20,
    out: str | Path | None = None,
    *,
    text: str = "text",
    score: str | None = None,
    id: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> str:
    """List the n answers to mark next. With `out`, also write the table with `fsaes_pick`."""
    sheet = read_sheet(Path(file), text)
    answers = read_answers(sheet, text, score, id)
    if out is not None:
        check_output(Path(out), sheet.path, overwrite)
    marked = np.flatnonzero(~np.isnan(answers.marks))
    picked = pick(answers.texts, n, marked=marked, progress=progress)

    lines = [f"Mark these {n} answers (most useful first), then run fsaes score:", ""]
    for at in picked:
        row = f"row {answers.rows[at]}"
        name = "" if answers.names[at] == row else answers.names[at]
        line = f"  {row:<9} {name}  {shorten(answers.texts[at], 60, placeholder='...')}"
        lines.append("".join(filter(str.isprintable, line)))
    if answers.unreadable:
        lines += ["", fill(answers.unreadable_report(), 88)]
    if out is not None:
        order = {at: str(turn) for turn, at in enumerate(picked, start=1)}
        if not sheet.has(score or "score"):
            sheet.set_column("score", [""] * len(answers.rows))
        sheet.set_column("fsaes_pick", [order.get(at, "") for at in range(len(answers.rows))])
        sheet.write(Path(out))
        lines += ["", f"Wrote {out}. Type your marks in its column {score or 'score'!r}."]
    return "\n".join(lines)


def score_file(
    file: str | Path,
    out: str | Path,
    *,
    text: str = "text",
    score: str = "score",
    id: str | None = None,
    scale: Sequence[float] | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> str:
    """Learn from the marked rows, and write the table back with five `fsaes_` columns."""
    sheet = read_sheet(Path(file), text)
    answers = read_answers(sheet, text, score, id)
    check_output(Path(out), sheet.path, overwrite)
    check_marks(answers, sheet.path, scale)

    scorer = FewShotScorer(scale=scale, progress=progress).fit(answers.texts, answers.marks)
    explained = scorer.explain(answers.texts)
    reasons = review_reasons(answers, scorer, explained)

    for name in ["score", "low", "high"]:
        values = np.where(np.isnan(answers.marks), explained[name], answers.marks)
        sheet.set_column(f"fsaes_{name}", [answers.number(value) for value in values])
    nearest = explained["nearest"].map(lambda at: answers.names[at]).mask(explained["empty"], "")
    sheet.set_column("fsaes_nearest", nearest.tolist())
    sheet.set_column("fsaes_review", reasons)
    sheet.write(Path(out))
    paragraphs = [fill(paragraph, 88) for paragraph in summarise(answers, scorer, reasons)]
    return "\n\n".join([*paragraphs, f"Wrote {out}."])


def check_marks(answers: Answers, file: Path, scale: Sequence[float] | None) -> None:
    """Refuse marks that cannot be learnt from, in terms of the file's rows."""
    marked = np.flatnonzero(~np.isnan(answers.marks))
    try:
        as_marks(answers.marks, answers.texts)
    except ValueError as error:
        rows = f", row {some([str(answers.rows[at]) for at in marked])}" if marked.size else ""
        raise ValueError(f"{file}{rows}: {error} {answers.unreadable_report()}".strip()) from error
    for at in marked:
        if scale is not None and not np.isclose(answers.marks[at], scale).any():
            raise ValueError(
                f"{file}, row {answers.rows[at]}: the mark {answers.number(answers.marks[at])} is "
                "not on the scale that you gave. Correct the mark, or add it to --scale."
            )


def check_output(out: Path, source: Path, overwrite: bool) -> None:
    """Refuse, before any slow work, an output that would fail or would lose something."""
    if out.is_dir() or out.suffix.lower() not in {".csv", ".tsv", ".txt"}:
        raise ValueError(
            f"The output is a CSV file, so give --out a name ending in .csv, not {out}."
        )
    if not out.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {out.parent}. Create it, or change --out.")
    if out.exists() and out.samefile(source):
        raise ValueError(f"{out} is the input file, which is never changed. Choose another --out.")
    if out.exists() and not overwrite:
        raise FileExistsError(f"{out} exists. Choose another --out, or add --overwrite.")
