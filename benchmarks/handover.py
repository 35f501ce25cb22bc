"""Agreement against the share passed to a person: python benchmarks/handover.py ASAP_FOLDER"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from asap import EVERY_PROMPT, load
from classes import CLASS_SIZE
from recording import Row, command_line, run

from fsaes import FewShotScorer, pick
from fsaes.evaluation.handover import handover_curve
from fsaes.evaluation.protocols import draw_classes, fit_and_test

MARKS, DRAWS = 20, 5


def measure(folder: Path, corpus: str, prompt: str, class_size: int) -> Iterator[Row]:
    table = load(folder, corpus, prompt)
    classes = draw_classes(table, MARKS, class_size=class_size, draws=DRAWS, choose=pick)
    for draw, pupils in enumerate(classes):
        if pupils["mark"].nunique() > 1:
            scorer, tested = fit_and_test(FewShotScorer(), pupils)
            doubt = scorer.explain(tested["text"])["doubt"]
            curve = handover_curve(tested["score"], tested["predicted"], doubt)
            yield from curve.assign(draw=draw).to_dict("records")


if __name__ == "__main__":
    options = command_line(__doc__).parse_args()
    cells = [cell | {"class_size": CLASS_SIZE[cell["corpus"]]} for cell in EVERY_PROMPT]
    run("handover", cells, partial(measure, options.folder), options)
