"""A teacher's job: mark 20 answers of a class, and score the rest.

python benchmarks/classes.py [ASAP_FOLDER]     without the folder, only ELLIPSE and SAF
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from asap import SAS_PROMPTS, bexte_split
from recording import Row, record

from fsaes import ChanceScorer, FewShotScorer, LengthScorer, NgramScorer, data, metrics, pick
from fsaes.classroom.summary import expected_qwk
from fsaes.evaluation.protocols import draw_classes, fit_and_test

MARKS = 20
# For each corpus: the size of a class, the number of draws, and the prompts.
CORPORA = {
    "ellipse": (150, 20, ["Distance learning", "Success and failure"]),
    "saf": (100, 20, ["1.2", "4.3"]),
    "asap-aes": (150, 5, [str(number) for number in range(1, 9)]),
    "asap-sas": (150, 5, SAS_PROMPTS),
}
SCORERS = {
    "FewShotScorer": FewShotScorer(),
    "length alone": LengthScorer(),
    "n-grams": NgramScorer(),
    "chance": ChanceScorer(),
}


def measure(folder: Path, corpus: str, prompt: str) -> Iterator[Row]:
    if corpus == "asap-sas":
        table = bexte_split(folder, prompt, "train")
    else:
        table = data.load(corpus, folder if corpus == "asap-aes" else None, prompt=prompt)
    size, draws, _ = CORPORA[corpus]

    for marks, choose in [("picked", pick), ("random", None)]:
        classes = draw_classes(table, MARKS, class_size=size, draws=draws, choose=choose)
        for draw, pupils in enumerate(classes):
            for name, scorer in SCORERS.items():
                row = {"draw": draw, "marks": marks, "scorer": name}
                if pupils["mark"].nunique() == 1:  # the scorer refuses; count that as chance
                    yield row | {"qwk": 0.0, "refused": True}
                    continue
                fitted, tested = fit_and_test(scorer, pupils, seed=draw)
                row |= {"qwk": metrics.qwk(tested["score"], tested["predicted"]), "refused": False}
                if isinstance(fitted, FewShotScorer):
                    ranges = fitted.explain(tested["text"]).set_index(tested.index)
                    row["coverage"] = tested["score"].between(ranges["low"], ranges["high"]).mean()
                    row["expected_qwk"] = expected_qwk(fitted)
                yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    cells = [
        {"corpus": corpus, "prompt": prompt}
        for corpus, (_, _, prompts) in CORPORA.items()
        for prompt in prompts
        if folder or not corpus.startswith("asap")
    ]
    record("classes", cells, partial(measure, folder))
