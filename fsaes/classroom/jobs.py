"""What `fsaes pick` and `fsaes score` do. Each returns its report, and never changes its input."""

from dataclasses import replace
from pathlib import Path
from textwrap import fill as wrap
from textwrap import shorten
from typing import Any

import numpy as np

from fsaes.classroom import columns
from fsaes.classroom.answers import Answers, read_class, some
from fsaes.classroom.files import TABLES, check_sheet_output, write_sheet
from fsaes.classroom.files.disk import check_output
from fsaes.classroom.files.sheet import Sheet
from fsaes.classroom.notation import Scale
from fsaes.classroom.report import write_report
from fsaes.classroom.results import Results
from fsaes.classroom.storage import Standard
from fsaes.classroom.summary import summarise
from fsaes.models import FewShotScorer, pick
from fsaes.models.hub import MINILM
from fsaes.models.inputs import as_marks

File = str | Path


def pick_file(
    file: File,
    n: int = 20,
    out: File | None = None,
    *,
    encoder: str = MINILM,
    language: str = "en",
    overwrite: bool = False,
    progress: bool = False,
    **reading: Any,
) -> str:
    """List the n answers to mark next. With `out`, also write the table with `fsaes_pick`.

    A folder or zip has nowhere to type marks, so its table is always written. The other arguments
    are those of `read_class`.
    """
    answers = read_class(file, language=language, **reading)
    source = answers.sheet.path
    if out is None and (source.is_dir() or source.suffix.lower() == ".zip"):
        out = source.resolve().with_name(f"{source.resolve().stem}_to_mark.csv")
    if out is not None:
        check_sheet_output(answers.sheet, Path(out), overwrite)
    marked = np.flatnonzero(~np.isnan(answers.marks))
    settings: dict[str, Any] = {"encoder": encoder, "language": language, "progress": progress}
    picked = pick(answers.texts, n, marked=marked, **settings).tolist()

    lines = [f"Mark these {n} answers (most useful first), then run fsaes score:", ""]
    for at in picked:
        row = f"row {answers.rows[at]}"
        name = "" if answers.names[at] == row else answers.names[at]
        lines.append(f"  {row:<9} {name}  {shorten(answers.texts[at], 60, placeholder='...')}")
    paragraphs = [answers.columns_used(), *answers.warnings()]
    if out is not None:
        sheet, marks_at = with_picks(answers, picked)
        write_sheet(sheet, Path(out))
        paragraphs.append(f"Wrote {out}. Type your marks in column {sheet.describe(marks_at)}.")
    return printable("\n".join(lines), *paragraphs)


def with_picks(answers: Answers, picked: list[int]) -> tuple[Sheet, int]:
    """Return a copy of the sheet with the picks numbered, and the position of its mark column."""
    sheet = answers.sheet.copy()
    marks_at = answers.put_marks(sheet, {})
    # An earlier pick that got a 0 must stay known as marked, where other zeros mean "not marked".
    order = np.where(answers.sure_zeros, "done", "").astype(object)
    order[picked] = [str(turn) for turn in range(1, len(picked) + 1)]
    cells = answers.by_row(order.tolist())
    sheet.set_column("fsaes_pick", cells, numeric=True)
    return sheet, marks_at


def score_file(
    file: File,
    out: File,
    *,
    fill: bool = False,
    report: File | None = None,
    save: File | None = None,
    model: File | None = None,
    scale: Scale | None = None,
    encoder: str | None = None,
    language: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
    **reading: Any,
) -> str:
    """Learn from the marked rows, or load a `model`, and write the table back with scores.

    It gains five `fsaes_` columns, or with `fill` only its blank marks change. `report` names an
    HTML page to write, and `save` a file for the scorer. The other arguments are `read_class`'s.
    """
    written = [Path(path) for path in [out, report, save] if path is not None]
    if len({path.resolve() for path in written}) < len(written):
        raise ValueError("Give --out, --report and --save different files.")
    inputs = [Path(path) for path in [file, model] if path is not None]
    check_output(Path(out), "--out", TABLES, inputs, overwrite)
    for path, flag, suffixes in [(report, "--report", [".html", ".htm"]), (save, "--save", [])]:
        if path is not None:
            check_output(Path(path), flag, suffixes, inputs, overwrite)

    if model is None:
        answers = read_class(file, scale=scale, language=language or "en", **reading)
        check_sheet_output(answers.sheet, Path(out), overwrite)
        standard = learn(answers, encoder or MINILM, language or "en", progress)
    else:
        if any(setting is not None for setting in [scale, encoder, language]):
            raise ValueError("A saved scorer has its own --scale, --encoder and --language.")
        standard = Standard.load(Path(model), progress=progress)
        answers = read_for(standard, file, reading)
        check_sheet_output(answers.sheet, Path(out), overwrite)

    results = Results.of(answers, standard, own=model is None)
    write_sheet(results.filled() if fill else results.with_columns(), Path(out))
    if report is not None:
        write_report(results, Path(report))
    paragraphs = [*summarise(results), f"Wrote {', '.join(map(str, written))}."]
    if save is not None:
        standard.save(Path(save))
        paragraphs.append(f"{save} holds the pupils' text. Keep it as you would keep their papers.")
    return printable(*paragraphs)


def learn(answers: Answers, encoder: str, language: str, progress: bool) -> Standard:
    """Fit a scorer, refusing marks that cannot be learnt from in terms of the file's rows."""
    sheet = answers.sheet
    if answers.score_column is None:
        problem = " has no column that clearly holds marks. If you have none yet, run fsaes pick"
        raise columns.unclear(sheet, problem, "--score")
    try:
        as_marks(answers.marks, answers.texts)
    except ValueError as error:
        marked = [str(answers.rows[at]) for at in np.flatnonzero(~np.isnan(answers.marks))]
        where = f"{sheet.path}, row {some(marked)}" if marked else sheet.path
        said = [f"{where}: {error}", *answers.warnings(), answers.columns_used()]
        raise ValueError(" ".join(said)) from error
    scale = answers.notation.levels
    scorer = FewShotScorer(scale=scale, encoder=encoder, language=language, progress=progress)
    return Standard(scorer.fit(answers.texts, answers.marks), answers.names, answers.notation.words)


def read_for(standard: Standard, file: File, reading: dict[str, Any]) -> Answers:
    """Read a class on a saved scorer's scale."""
    scorer = standard.scorer
    scale = standard.words or (None if scorer.scale is None else scorer.levels_.tolist())
    answers = read_class(file, scale=scale, language=scorer.language, **reading)
    # Late work has no marks to show the decimal sign, but its separator does.
    if answers.sheet.separator == ";" and np.isnan(answers.marks).all():
        answers.notation = replace(answers.notation, decimal=",")
    return answers


def printable(*paragraphs: str) -> str:
    """Wrap paragraphs for a terminal, without the control characters that a file may hold."""
    text = "\n\n".join(
        part if "\n\n" in part else wrap(part, 88, break_long_words=False, break_on_hyphens=False)
        for part in paragraphs
    )
    return "".join(character for character in text if character.isprintable() or character == "\n")
