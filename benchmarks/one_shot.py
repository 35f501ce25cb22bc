"""ASAP-AES from one marked essay of each score: python benchmarks/one_shot.py ASAP_FOLDER"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from asap import AES_PROMPTS, load
from recording import Row, command_line, run

from fsaes import FewShotScorer, LengthScorer, metrics
from fsaes.evaluation.protocols import fit_and_test

DRAWS = 20
SCORERS = {"FewShotScorer": FewShotScorer(), "length alone": LengthScorer()}


def measure(folder: Path, prompt: str, pool_size: int) -> Iterator[Row]:
    essays = load(folder, "asap-aes", prompt)
    pool = essays.sample(pool_size, random_state=0)
    for draw in range(DRAWS):
        marked = essays.groupby("score").sample(1, random_state=draw)
        rest = pool.drop(marked.index, errors="ignore")
        pupils = pd.concat([marked.assign(mark=marked["score"]), rest])
        for name, scorer in SCORERS.items():
            _, tested = fit_and_test(scorer, pupils)
            kappa = metrics.qwk(tested["score"], tested["predicted"])
            yield {"draw": draw, "n_marks": len(marked), "scorer": name, "qwk": kappa}


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [{"prompt": prompt, "pool_size": 400} for prompt in AES_PROMPTS]
    run("one_shot", cells, partial(measure, options.folder), options)
