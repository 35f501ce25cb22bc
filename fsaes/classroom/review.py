"""Say which answers a person should look at, and why."""

import numpy as np
import pandas as pd

from fsaes.classroom.answers import Answers
from fsaes.classroom.screening import REASONS
from fsaes.models import FewShotScorer

SURPRISING = 2.5  # standard deviations between a mark and what the other marks suggest
UNFAMILIAR = 1.3  # times the usual uncertainty in the class that the scorer learnt from


def review_reasons(
    answers: Answers,
    scorer: FewShotScorer,
    explained: pd.DataFrame,
    screened: pd.DataFrame,
    own: bool,
) -> list[str]:
    """Return the reasons for each answer, or "" where there is none."""
    unmarked = np.isnan(answers.marks)
    scored = unmarked & ~explained["empty"]
    levels, estimate = scorer.levels_, scorer.stretch_(explained["estimate"].to_numpy())
    half_step = np.diff(levels).min() / 2
    # On a scale that the teacher gave, no mark can lie beyond the ends.
    guessed_scale = scored & (scorer.scale is None)
    if own:
        surprise = scorer.left_out_["surprise"].reindex(explained.index)
    else:
        spread = explained["std"].mask(explained["empty"])
        surprise = (answers.marks - explained["estimate"]) / spread

    flags = {
        "empty answer: given the lowest score": unmarked & explained["empty"],
        "the mark is not a number or on the scale, so the answer was scored instead": (
            explained.index.isin(answers.unreadable)
        ),
        "the mark is far from what your other marks suggest": surprise.abs() > SURPRISING,
        "unlike the marked answers": scored & (explained["std"] > UNFAMILIAR * scorer.usual_std_),
        "may be better than any marked answer": guessed_scale & (estimate > levels[-1] + half_step),
        "may be weaker than any marked answer": guessed_scale & (estimate < levels[0] - half_step),
    }
    flags |= {reason: unmarked & screened[reason] for reason in REASONS.values()}
    names = np.array(list(flags))
    reasons = ["; ".join(names[raised]) for raised in np.column_stack(list(flags.values()))]
    for at, why in answers.missing.items():
        reasons[at] = f"unreadable, so not scored: {why}" if unmarked[at] else ""
    for at, why in answers.partial.items():
        if unmarked[at]:
            reasons[at] = f"only partly read: {why}; {reasons[at]}".removesuffix("; ")
    return reasons
