"""What a judge adds to 5 and 10 picked marks: python benchmarks/judges.py ASAP_FOLDER

A second rater and random numbers judge ASAP-SAS. Small models judge held-out science questions.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from asap import held_out, load
from recording import Row, command_line, run

from fsaes import FewShotScorer, Judge, metrics, pick
from fsaes.models.entailment import entailment
from fsaes.models.hub import ENTAILMENT, FLAN, SMALL_FLAN

CLASS, MARKS, DRAWS, QUESTIONS = 30, [5, 10], 10, 8
MODELS = [SMALL_FLAN, FLAN, "HuggingFaceTB/SmolLM2-135M-Instruct", ENTAILMENT]


def compared(
    pupils: pd.DataFrame, scale: list, judges: dict[str, Callable], **given: str
) -> Iterator[Row]:
    texts, truth = pupils["text"], pupils["score"]
    order = pick(texts, max(MARKS), **given)
    for name, judge in {"none": None, **judges}.items():
        scorer = FewShotScorer(scale=scale, judge=judge, **given).fit(texts, truth)
        opinions = pd.Series(
            scorer.cohort_.opinions(judge, list(texts)) if judge else truth * np.nan
        )
        for n in MARKS:
            marks = truth.where(truth.index.isin(order[:n]))
            rest, scores = marks.isna(), scorer.remark(marks).explain()["score"]
            qwk = np.nan_to_num(metrics.qwk(truth[rest], scores[rest]))
            yield {"judge": name, "n_marks": n, "qwk": qwk, "r": opinions.corr(truth)}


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
            yield from (
                row | {"draw": draw} for row in compared(pupils, np.unique(table["score"]), judges)
            )


def models(corpus: str, prompt: str) -> Iterator[Row]:
    pupils = load(Path(), corpus, prompt).sample(CLASS, random_state=0, ignore_index=True)
    question, reference = pupils.loc[0, ["question", "reference"]]
    judges: dict[str, Callable] = {name: Judge(question, reference, name) for name in MODELS[:-1]}
    judges[ENTAILMENT] = lambda texts: entailment(texts, [reference] * len(texts))["entailment"]
    if pupils["score"].nunique() > 1:
        yield from compared(pupils, [0, 1], judges, reference=reference, question=question)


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
