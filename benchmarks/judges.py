"""What a judge adds to 5 and 10 marks: python benchmarks/judges.py ASAP_FOLDER

A second rater and random numbers judge ASAP-SAS. Small models judge held-out science questions.
"""

import warnings
from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from asap import held_out, load
from recording import Row, command_line, run

from fsaes import FewShotScorer, Judge, metrics, pick
from fsaes.models.entailment import entailment
from fsaes.models.hub import ENTAILMENT, FLAN, LARGE_FLAN, SMALL_FLAN

CLASS, MARKS, DRAWS, QUESTIONS = 30, [5, 10], 10, 4
MODELS = [
    SMALL_FLAN, FLAN, LARGE_FLAN, "HuggingFaceTB/SmolLM2-1.7B-Instruct", ENTAILMENT,
]  # fmt: skip


def compared(
    pupils: pd.DataFrame, scale: list, judges: dict[str, Callable], orders: dict, **given: str
) -> Iterator[Row]:
    """`orders` has, for each draw, the order in which answers are marked."""
    texts, truth = pupils["text"], pupils["score"]
    plain = FewShotScorer(scale=scale, **given).fit(texts, truth)
    for name, judge in {"none": None, **judges}.items():
        start = process_time()
        opinions = plain.cohort_.opinions(judge, list(texts)) if judge else np.nan
        own = {"judge": name, "seconds": process_time() - start}
        own["r"] = truth.corr(pd.Series(opinions, truth.index))
        scorer = copy(plain).set_params(judge=judge)
        for (draw, order), n in product(orders.items(), MARKS):
            marks = truth.where(truth.index.isin(order[:n]))
            rest, scores = marks.isna(), scorer.remark(marks).explain()["score"]
            qwk = np.nan_to_num(metrics.qwk(truth[rest], scores[rest]))
            yield own | {"draw": draw, "n_marks": n, "qwk": qwk}


def raters(folder: Path, prompt: str) -> Iterator[Row]:
    table = load(folder, "asap-sas", prompt).sample(200, random_state=0)
    for draw in range(DRAWS):
        pupils, rng = (
            table.sample(CLASS, random_state=draw, ignore_index=True),
            np.random.default_rng(draw),
        )
        second = dict(zip(pupils["text"], pupils["rater2"], strict=True))
        judges = {
            "a second rater": lambda texts, second=second: [second[text] for text in texts],
            "random numbers": lambda texts, rng=rng: rng.normal(size=len(texts)),
        }
        if pupils["score"].nunique() > 1:
            picked = {draw: pick(pupils["text"], max(MARKS))}
            yield from compared(pupils, np.unique(table["score"]), judges, picked)


def models(corpus: str, prompt: str) -> Iterator[Row]:
    pupils = load(Path(), corpus, prompt).sample(CLASS, random_state=0, ignore_index=True)
    question, reference = pupils.loc[0, ["question", "reference"]]
    judges: dict[str, Callable] = {name: Judge(question, reference, name) for name in MODELS[:-1]}
    judges[ENTAILMENT] = lambda texts: entailment(texts, [reference] * len(texts))["entailment"]
    if pupils["score"].nunique() > 1:
        orders = {draw: np.random.default_rng(draw).permutation(CLASS) for draw in range(DRAWS)}
        yield from compared(pupils, [0, 1], judges, orders, reference=reference, question=question)


def measure(folder: Path, corpus: str, prompt: str) -> list[Row]:
    with warnings.catch_warnings(action="ignore"):  # of equal marks, and of an undefined QWK
        return list(raters(folder, prompt) if corpus == "asap-sas" else models(corpus, prompt))


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [{"corpus": "asap-sas", "prompt": p} for p in held_out(options.folder, "asap-sas")]
    for corpus in ["scientsbank", "beetle"]:
        prompts = held_out(options.folder, corpus, CLASS)
        cells += [
            {"corpus": corpus, "prompt": p}
            for p in prompts[:: len(prompts) // QUESTIONS][:QUESTIONS]
        ]
    run("judges", cells, partial(measure, options.folder), options)
