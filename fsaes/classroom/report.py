"""One HTML page about a scored class. It has no script, and loads nothing."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from fsaes.classroom.agreement import TOO_FEW, Agreement, by_length_alone
from fsaes.classroom.files.disk import replacing
from fsaes.classroom.groups import support_groups
from fsaes.classroom.results import Results
from fsaes.classroom.summary import cautions, what_was_done

MOST_BARS, NEAREST = 21, 3
TEMPLATES = Environment(
    loader=PackageLoader("fsaes.classroom", "."), autoescape=True, undefined=StrictUndefined
)


def distribution(results: Results) -> list[dict[str, Any]]:
    """Count the marked and the scored answers at each score, or in bands of a fine scale."""
    final, write = results.final(), results.answers.notation.score
    marked = ~np.isnan(results.answers.marks)
    levels = np.union1d(results.standard.scorer.levels_, final[~np.isnan(final)])
    bands = np.array_split(levels, len(levels) if len(levels) <= MOST_BARS else 10)
    return [
        {
            "label": " to ".join(write(level) for level in np.unique(band[[0, -1]])),
            "marked": (np.isin(final, band) & marked).sum(),
            "scored": (np.isin(final, band) & ~marked).sum(),
        }
        for band in reversed(bands)
    ]


def render(results: Results) -> str:
    answers, standard = results.answers, results.standard
    scorer, write = standard.scorer, answers.notation.score
    pupils = pd.DataFrame(
        {name: map(write, results.final(name)) for name in ["score", "low", "high"]}
    ).assign(
        name=answers.names,
        text=answers.texts,
        marked=~np.isnan(answers.marks),
        empty=results.machine["empty"],
        reason=results.reasons,
        nearest=scorer.nearest_marked(None if results.own else answers.texts, NEAREST).tolist(),
    )
    best_first = scorer.left_out_["mark"].sort_values(ascending=False, kind="stable")
    references = {
        at: {"name": standard.names[at], "text": scorer.texts_[at], "mark": write(mark)}
        for at, mark in zip(best_first.index, best_first, strict=True)
    }
    bars = distribution(results)
    return TEMPLATES.get_template("report.html").render(
        title=answers.sheet.path.name,
        done=what_was_done(results),
        cautions=cautions(results),
        expected=Agreement.of(scorer.left_out_),
        length=by_length_alone(scorer),
        too_few=TOO_FEW,
        bars=bars,
        tallest=max(1, *(bar["marked"] + bar["scored"] for bar in bars)),
        pupils=pupils.reset_index(names="at").to_dict("records"),
        references=references,
        groups=support_groups(results),
    )


def write_report(results: Results, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(render(results), encoding="utf-8")
