"""A large model's recorded marks as the scorer's judge: python benchmarks/large_model.py

Every scorer is tested on the same answers. Nothing was chosen on these questions.
"""

import warnings
from collections.abc import Iterator
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
from asap import load
from recording import Row, command_line, run

from fsaes import FewShotScorer, LengthScorer, metrics, pick
from fsaes.classroom.agreement import Agreement
from fsaes.data.large_model import CONDITIONS, large_model_marks
from fsaes.models.scale import snap

CLASS, MARKS, DRAWS = 30, [5, 10], 10


def every_class() -> pd.DataFrame:
    table = pd.concat(map(large_model_marks, ["answers", "essays"]), ignore_index=True)
    return table.assign(group=table.groupby("prompt").cumcount() // CLASS)


def measure(corpus: str, prompt: str, group: int) -> Iterator[Row]:
    pupils = every_class().query("prompt == @prompt and group == @group").reset_index(drop=True)
    texts, truth = pupils["text"], pupils["score"]
    scale = np.unique(load(Path(), corpus, prompt)["score"])
    told = pupils.loc[0, ["question", "reference"]].dropna().to_dict()
    plain = FewShotScorer(scale=scale, **told).fit(texts, truth)
    judged = {}
    for condition in CONDITIONS:
        said = pupils.groupby("text")[condition].mean()
        judged[condition] = copy(plain).set_params(judge=lambda own, said=said: said[own])
    orders = {("picked", 0): pick(texts, max(MARKS), **told)} | {
        ("random", draw): np.random.default_rng(draw).permutation(CLASS) for draw in range(DRAWS)
    }
    for (how, draw), order in orders.items():
        for n in MARKS:
            marks = truth.where(truth.index.isin(order[:n]))
            if truth[rest := marks.isna()].nunique() < 2:
                continue
            scores = {("no judge", ""): plain.remark(marks).predict(texts)}
            is_flat = marks.nunique() == 1
            length = marks.mean() if is_flat else LengthScorer().fit(texts, marks).predict(texts)
            scores["length alone", ""] = np.broadcast_to(length, CLASS)
            for condition in CONDITIONS if n == min(MARKS) else ["rubric"]:
                scores["the model alone", condition] = snap(pupils[condition], scale)
                scores["as judge", condition] = judged[condition].remark(marks).predict(texts)
            expected = Agreement.expected(judged["rubric"])
            for (name, condition), given in scores.items():
                yield {
                    "marks": how, "n_marks": n, "draw": draw, "scorer": name,
                    "condition": condition, "qwk": metrics.qwk(truth[rest], given[rest]),
                    "expected": expected.qwk if expected and name == "as judge" else np.nan,
                }  # fmt: skip


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Every mark is the same")
    cells = every_class()[["corpus", "prompt", "group"]].drop_duplicates().to_dict("records")
    run("large_model", cells, measure, command_line(__doc__, asap=False).parse_args())
