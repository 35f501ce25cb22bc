"""Why the Siamese network does worse from forty random marks: python benchmarks/imbalance.py"""

from collections.abc import Iterator
from itertools import product

from curve import DRAWS, PROMPTS, SCORERS
from recording import Row, command_line, run
from sklearn.base import clone

from fsaes import data, metrics
from fsaes.evaluation.protocols import draw_classes, fit_and_test

MARKS = 40


def measure(classes: str, loss: str, weighted: bool, draw: int) -> Iterator[Row]:
    """The learning curve's essays, draws and network, with three of its settings varied."""
    table = data.load("ellipse", prompt=PROMPTS["ellipse"])
    if classes == "three":
        table["score"] = data.percentile_classes(table["score"], 3)
    size = int(0.9 * len(table))
    (pupils,) = draw_classes(table, MARKS, class_size=size, draws=1, random_state=draw)
    scorer = clone(SCORERS["Siamese"])
    scorer.set_params(loss=loss, class_weight="balanced" if weighted else None)
    _, tested = fit_and_test(scorer, pupils, seed=draw)
    yield {
        "qwk": metrics.qwk(tested["score"], tested["predicted"]),
        "commonest": tested["predicted"].value_counts(normalize=True).max(),
    }


if __name__ == "__main__":
    settings = product(
        ["every mark", "three"], ["contrastive", "cross_entropy"], [False, True], range(DRAWS)
    )
    names = ["classes", "loss", "weighted", "draw"]
    cells = [dict(zip(names, values, strict=True)) for values in settings]
    run("imbalance", cells, measure, command_line(__doc__, asap=False).parse_args())
