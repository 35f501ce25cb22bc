"""The final project's marks to beat: python benchmarks/project.py"""

import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from recording import Row, command_line, run

import fsaes
from fsaes.evaluation.recorded import ESSAYS, PROTOCOLS, kappas

SOURCE = 300


@cache
def source() -> pd.DataFrame:
    table = fsaes.data.load("ellipse")
    used = [prompt for prompts in ESSAYS.values() for prompt in prompts]
    return table[~table["prompt"].isin(used)].sample(SOURCE, random_state=0)


def comparing(scale: NDArray) -> Any:
    return fsaes.ComparingScorer(source(), scale=scale)


BOTH = {
    "chance": fsaes.ChanceScorer(),
    "length alone": fsaes.LengthScorer(),
    "n-grams": fsaes.NgramScorer(),
    "FewShotScorer": lambda scale: fsaes.FewShotScorer(scale=scale),
}
SCORERS = {
    "ellipse": BOTH | {f"ComparingScorer, with {SOURCE} other marks": comparing},
    "scientsbank": BOTH
    | {
        "S-BERT, untuned": fsaes.SBertKNN("max", finetune=False),
        "FewShotScorer, with the model answer": fsaes.FewShotScorer,
    },
}
CELLS = [
    {"protocol": name, "corpus": plan.corpus, "n_marks": plan.marks[0], "scorer": scorer}
    for name, plan in PROTOCOLS.items()
    if plan.benchmark == "project"
    for scorer in SCORERS[plan.corpus]
    # Its settings were chosen on prompts that include the test's, which the project forbids.
    if not (scorer.startswith("ComparingScorer") and name.endswith("test"))
]


def measure(protocol: str, corpus: str, n_marks: int, scorer: str) -> Iterator[Row]:
    with warnings.catch_warnings(action="ignore"):  # of equal marks
        answers = PROTOCOLS[protocol].run(SCORERS[corpus][scorer], n_marks)
    yield from kappas(answers).to_dict("records")


if __name__ == "__main__":
    run("project", CELLS, measure, command_line(__doc__, asap=False).parse_args())
