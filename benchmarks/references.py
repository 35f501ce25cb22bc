"""ASAP-SAS from 60 references, on the test split of Bexte et al.

python benchmarks/references.py ASAP_FOLDER
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from asap import SAS_PROMPTS, bexte_split
from recording import Row, command_line, run

from fsaes import ChanceScorer, FewShotScorer, LengthScorer, NgramScorer, metrics

THEIRS = 0  # the draw that stands for their own references; the others are seeds
DRAWS = 5


def measure(folder: Path, prompt: str, draw: int) -> Iterator[Row]:
    references, test = (bexte_split(folder, prompt, name) for name in ["references", "test"])
    if draw != THEIRS:  # by their rule: equally many of each score, on which both raters agree
        agreed = bexte_split(folder, prompt, "train").query("score == rater2")
        each = len(references) // references["score"].nunique()
        references = agreed.groupby("score").sample(each, random_state=draw)
    with_class = pd.concat([references, test[["text"]]])

    for name, scorer, given in [
        ("FewShotScorer, test answers unmarked in fit", FewShotScorer(), with_class),
        ("FewShotScorer, references only", FewShotScorer(), references),
        ("n-grams", NgramScorer(), references),
        ("length alone", LengthScorer(), with_class),
        ("chance", ChanceScorer(draw), references),
    ]:
        predicted = scorer.fit(given["text"], given["score"]).predict(test["text"])
        yield {"scorer": name, **metrics.agreement(test["score"], predicted)}


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [{"prompt": p, "draw": draw} for p in SAS_PROMPTS for draw in range(DRAWS + 1)]
    run("references", cells, partial(measure, options.folder), options)
