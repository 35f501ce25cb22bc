"""SetFit with its defaults, beside this course's scorers, on the 60 references of Bexte et al.

python -m pip install -r benchmarks/requirements.txt
python benchmarks/peers.py ASAP_FOLDER --only prompt=4,6,10 draw=0
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import pandas as pd
from asap import SAS_PROMPTS, bexte_split
from datasets import Dataset
from numpy.typing import ArrayLike
from recording import Row, command_line, run
from setfit import SetFitModel, Trainer, TrainingArguments

from fsaes import FewShotScorer, SBertKNN, metrics
from fsaes.models.encoders import named_encoder
from fsaes.models.hub import MINILM
from fsaes.models.runtime.devices import choose_device

DRAWS = 3


def setfit(references: pd.DataFrame, texts: list[str], seed: int) -> ArrayLike:
    model = SetFitModel.from_pretrained(MINILM)
    examples = Dataset.from_dict({"text": references["text"], "label": references["score"]})
    with TemporaryDirectory() as folder:
        # Nothing here changes what it learns.
        settings = TrainingArguments(folder, seed=seed, save_strategy="no", report_to="none")
        Trainer(model, settings, train_dataset=examples).train()
    return model.predict(texts, as_numpy=True)


def sbert(references: pd.DataFrame, texts: list[str], seed: int) -> ArrayLike:
    scorer = SBertKNN("avg", random_state=seed)
    return scorer.fit(references["text"], references["score"]).predict(texts)


def few_shot(references: pd.DataFrame, texts: list[str], seed: int) -> ArrayLike:
    named_encoder.cache_clear()  # the others load their encoder too, and remember no answer
    return FewShotScorer().fit(references["text"], references["score"]).predict(texts)


SCORERS = {"SetFit": setfit, "SBertKNN": sbert, "FewShotScorer": few_shot}


def measure(folder: Path, device: str, prompt: str, draw: int, scorer: str) -> Iterator[Row]:
    references, test = (bexte_split(folder, prompt, name) for name in ["references", "test"])
    start = perf_counter()
    predicted = SCORERS[scorer](references, test["text"].tolist(), draw)
    yield {"seconds": perf_counter() - start, "qwk": metrics.qwk(test["score"], predicted)}


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [
        {"device": choose_device("auto"), "prompt": prompt, "draw": draw, "scorer": scorer}
        for draw in range(DRAWS)
        for prompt in SAS_PROMPTS
        for scorer in SCORERS
    ]
    run("peers", cells, partial(measure, options.folder), options)
