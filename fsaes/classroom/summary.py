"""Tell a teacher, in plain words, how far the scores can be trusted."""

import numpy as np

from fsaes.classroom.answers import Answers, some
from fsaes.evaluation import metrics
from fsaes.models import FewShotScorer

ENOUGH_MARKS = 10


def expected_qwk(scorer: FewShotScorer) -> float:
    """Return the agreement between the marks and the scores that they get when left out."""
    return metrics.qwk(scorer.left_out_["mark"], scorer.left_out_["score"])


def summarise(answers: Answers, scorer: FewShotScorer, reasons: list[str]) -> list[str]:
    """Return the summary's paragraphs."""
    levels = [answers.number(level) for level in scorer.levels_]
    scale = " ".join(levels if len(levels) <= 12 else [*levels[:3], "...", levels[-1]])
    flagged = [str(row) for row, reason in zip(answers.rows, reasons, strict=True) if reason]
    if scorer.scale is None:
        scale += " (taken from your marks; if yours has other scores, list them with --scale)"
    paragraphs = [
        f"Scored {np.isnan(answers.marks).sum()} answers from your {len(scorer.left_out_)} marks, "
        f"on the scale {scale}.",
        *agreement_in_words(answers, scorer),
        answers.unreadable_report(),
    ]
    if flagged:
        paragraphs.append(f"To look at yourself (fsaes_review says why): row {some(flagged)}.")
    return [paragraph for paragraph in paragraphs if paragraph]


def agreement_in_words(answers: Answers, scorer: FewShotScorer) -> list[str]:
    marks, scores = scorer.left_out_["mark"], scorer.left_out_["score"]
    if len(marks) < ENOUGH_MARKS:
        return [
            f"With fewer than {ENOUGH_MARKS} marks there is no telling what agreement to expect. "
            "Mark about 20 (fsaes pick chooses them) before you rely on these scores."
        ]

    expected = expected_qwk(scorer)
    low, high = metrics.bootstrap_interval(marks, scores, confidence=0.8)
    levels = scorer.levels_
    # On a fine scale, such as 0 to 100, "within one step" would mean nothing.
    step = np.diff(levels).min()
    near = step * max(1, round(np.ptp(levels) / 10 / step))
    exact = round(len(marks) * metrics.exact_agreement(marks, scores))
    close = round(len(marks) * metrics.adjacent_agreement(marks, scores, within=near))
    if expected >= 0.7:
        verdict = "That is good: 0.70 is the usual bar. Still read any answer whose score matters."
    elif expected >= 0.4:
        verdict = "That is under the usual bar of 0.70: use the scores as a first sort, not grades."
    else:
        verdict = "That is too low to rely on. Mark more answers, or mark this class by hand."
    return [
        f"Agreement to expect with your own marking: QWK {expected:.2f}, likely between {low:.2f} "
        f"and {high:.2f} (1 is perfect, 0 is chance). {verdict}",
        "This comes from hiding each of your marks in turn (leave-one-out). The scorer gave "
        f"exactly your mark {exact} times in {len(marks)}, and came within {answers.number(near)} "
        f"of it {close} times.",
    ]
