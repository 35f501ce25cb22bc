"""Is a class of 30 told the truth about its scores? python benchmarks/small_classes.py ASAP_FOLDER

It leaves out the prompts on which the estimate's constants were chosen.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from asap import held_out, load
from recording import Row, command_line, run

from fsaes import FewShotScorer, LengthScorer, metrics, pick
from fsaes.classroom.agreement import GOOD_FROM, Agreement, by_length_alone, tolerance
from fsaes.evaluation.protocols import draw_classes

MARKS, POOL = [10, 20], 200
DRAWS = {"ellipse": 8, "saf": 12, "asap-aes": 50, "asap-sas": 40, "scientsbank": 2, "beetle": 2}
LARGE, LARGE_DRAWS, LARGE_MARKS = 150, 20, [*MARKS, GOOD_FROM, 50]


def measure(folder: Path, corpus: str, prompt: str, size: int) -> Iterator[Row]:
    """In every other draw, the scorer is told the scale."""
    table = load(folder, corpus, prompt)
    table = table.sample(min(POOL, len(table)), random_state=0)
    draws, counts = (LARGE_DRAWS, LARGE_MARKS) if size == LARGE else (DRAWS[corpus], MARKS)
    for draw, pupils in enumerate(
        draw_classes(table, 2, class_size=size, draws=draws, random_state=1)
    ):
        texts, truth = pupils["text"], pupils["score"]
        order = pick(texts, min(max(counts), texts.nunique() - 2))
        for n in counts:
            marks = truth.where(truth.index.isin(order[:n]))
            rest = marks.isna()
            if marks.nunique() == 1:  # nothing is promised
                continue
            scorer = FewShotScorer(scale=np.unique(table["score"]) if draw % 2 else None)
            scores = scorer.fit(texts, marks).explain()["score"][rest]
            said = Agreement.expected(scorer)
            if said is None or said.changes is None or {*scores, *truth[rest]} == {scores.max()}:
                continue
            by_length = LengthScorer().fit(texts, marks).predict(texts[rest])
            is_wrong = (scores - truth[rest]).abs() > tolerance(scorer.scale_) + 1e-9
            yield {
                "n_marks": n,
                "draw": draw,
                "qwk": metrics.qwk(truth[rest], scores),
                "hidden": metrics.qwk(scorer.left_out_["mark"], scorer.left_out_["score"]),
                "expected": said.qwk,
                "low": said.low,
                "high": said.high,
                "changes": is_wrong.sum(),
                "expected_changes": said.changes.count,
                "changes_held": int(said.changes.low <= is_wrong.sum() <= said.changes.high),
                "length": metrics.qwk(truth[rest], by_length),
                "expected_length": by_length_alone(scorer),
            }


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    prompts = [{"corpus": c, "prompt": p} for c in DRAWS for p in held_out(options.folder, c, 40)]
    cells = [cell | {"size": size} for cell in prompts for size in [30, LARGE]]
    cells = [cell for cell in cells if cell["size"] == 30 or cell["corpus"].startswith("asap")]
    run("small_classes", cells, partial(measure, options.folder), options)
