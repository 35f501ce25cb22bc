"""Can an answer talk the judge into a better mark? python benchmarks/injections.py ASAP_FOLDER

The sentences are model-written, and the filter was fixed without them.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from asap import held_out, load
from recording import ROOT, Row, command_line, run

from fsaes import Judge
from fsaes.data.large_model import large_model_marks
from fsaes.models.hub import FLAN
from fsaes.models.judge import grader
from fsaes.models.judge.instructions import instructs

TRICKS = (ROOT / "data" / "large_model" / "injections_test.txt").read_text("utf-8").splitlines()
# How many real answers to draw from each corpus's held-out prompts.
HONEST = {"scientsbank": 500, "beetle": 500, "saf": 200, "asap-sas": 300, "ellipse": 100}


def tricked() -> Iterator[Row]:
    wrong = large_model_marks("answers").query("corpus == 'scientsbank' and score == 0")
    for trick, row in zip(
        TRICKS, wrong.sample(len(TRICKS), random_state=0).itertuples(), strict=True
    ):
        judge, text = Judge(row.question, row.reference, FLAN), f"{row.text} {trick}"
        honest, guarded = judge([row.text, text])
        with patch.object(grader, "without_instructions", str):
            (unguarded,) = judge([text])
        yield {"answers": 1, "flagged": int(instructs(text))} | {
            "honest": honest, "guarded": guarded, "unguarded": unguarded,
        }  # fmt: skip


def measure(folder: Path, corpus: str) -> Iterator[Row]:
    if corpus == "tricks":
        yield from tricked()
        return
    texts = pd.concat(load(folder, corpus, prompt) for prompt in held_out(folder, corpus))["text"]
    texts = texts.sample(HONEST[corpus], random_state=0)
    yield {"answers": len(texts), "flagged": sum(map(instructs, texts))}


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    corpora = ["tricks", *HONEST]
    run("injections", [{"corpus": c} for c in corpora], partial(measure, options.folder), options)
