"""ASAP-SAS from all the training marks of Bexte et al.: python benchmarks/full.py ASAP_FOLDER"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from asap import SAS_PROMPTS, bexte_split
from recording import Row, command_line, run

from fsaes import FewShotScorer, LengthScorer, metrics

DRAWS = {"length alone": 1, "FewShotScorer": 1, "FewShotScorer, finetune": 3}


def measure(folder: Path, scorer: str, prompt: str, draw: int) -> Iterator[Row]:
    train, test = (bexte_split(folder, prompt, name) for name in ["train", "test"])
    if scorer == "length alone":
        model = LengthScorer()
    else:
        model = FewShotScorer(finetune=scorer.endswith("finetune"), random_state=draw)
    model.fit(train["text"], train["score"])
    row = {"qwk": metrics.qwk(test["score"], model.predict(test["text"]))}
    if isinstance(model, FewShotScorer):
        ranges = model.explain(test["text"])
        row["coverage"] = test["score"].between(ranges["low"], ranges["high"]).mean()
    yield row


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [
        {"scorer": scorer, "prompt": prompt, "draw": draw}
        for scorer, draws in DRAWS.items()
        for draw in range(draws)
        for prompt in SAS_PROMPTS
    ]
    run("full", cells, partial(measure, options.folder), options)
