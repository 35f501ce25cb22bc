"""Tell a teacher, in plain words, how far the scores can be trusted."""

import numpy as np
import pandas as pd

from fsaes.classroom.agreement import TOO_FEW, Agreement, by_length_alone
from fsaes.classroom.answers import some
from fsaes.classroom.results import Results
from fsaes.evaluation import metrics

BACKWARDS = -0.2  # a first guess that falls this steeply has been turned round by the marks


def summarise(results: Results) -> list[str]:
    """Return the summary's paragraphs."""
    answers = results.answers
    flagged = [str(row) for row, why in zip(answers.rows, results.reasons, strict=True) if why]
    review = [f"To look at yourself: row {some(flagged)}."] if flagged else []
    return [what_was_done(results), *agreement_in_words(results), *cautions(results), *review]


def what_was_done(results: Results) -> str:
    answers, scorer = results.answers, results.standard.scorer
    levels = [answers.notation.score(level) for level in scorer.levels_]
    shown = levels if len(levels) <= 12 else [*levels[:3], "...", levels[-1]]
    scale = (" < " if answers.notation.words else " ").join(shown)
    if scorer.scale is None and results.own:
        scale += " (taken from your marks; if yours has other scores, list them with --scale)"
    scored = (np.isnan(answers.marks) & results.machine["score"].notna()).sum()
    whose = "your" if results.own else "the saved scorer's"
    return (
        f"Scored {scored} answers from {whose} {len(scorer.left_out_)} marks, on the scale "
        f"{scale}. {answers.columns_used()}"
    )


def agreement_in_words(results: Results) -> list[str]:
    scorer = results.standard.scorer
    if (expected := Agreement.of(scorer.left_out_)) is None:
        return [TOO_FEW]
    marks, scores, levels = scorer.left_out_["mark"], scorer.left_out_["score"], scorer.levels_
    # On a fine scale, such as 0 to 100, "within one step" would mean nothing.
    step = np.diff(levels).min()
    near = step * max(1, round(np.ptp(levels) / 10 / step))
    exact = round(len(marks) * metrics.exact_agreement(marks, scores))
    close = round(len(marks) * metrics.adjacent_agreement(marks, scores, within=near))
    return [
        f"Agreement to expect with your own marking: {expected} (1 is perfect, 0 is chance). "
        f"{expected.verdict}",
        "This comes from hiding each of your marks in turn (leave-one-out). The scorer gave "
        f"exactly your mark {exact} times in {len(marks)}, and came within {near:g} of it {close} "
        f"times. Length alone would reach {by_length_alone(scorer)}.",
    ]


def cautions(results: Results) -> list[str]:
    answers, scorer, machine = results.answers, results.standard.scorer, results.machine
    found = [*answers.warnings(), results.standard.warning]
    lowest = answers.notation.score(scorer.levels_[0])
    if empty := (machine["empty"] & machine["score"].notna() & np.isnan(answers.marks)).sum():
        found.append(f"Empty answers ({empty} in all) were given the lowest score, {lowest}.")
    if sum(scorer.slopes_.values()) < BACKWARDS:
        found.append(
            f"Fuller answers get lower marks here. If {lowest} is your best mark, empty answers "
            "and the groups that need support are the wrong way round: list a scale of words "
            "from the weakest to the best."
        )
    if not results.own:
        pairs = pd.DataFrame({"mark": answers.marks, "score": machine["score"]})
        checked = Agreement.of(pairs[~machine["empty"]].dropna())
        found.append(
            "Marks in this file are kept, but the saved scorer does not learn from them. "
            + (
                f"It agrees with them at {checked}. {checked.verdict}"
                if checked
                else "If this is a new class, mark ten or more to check that it still fits."
            )
        )
    return [caution for caution in found if caution]
