"""Repeat a few-shot experiment over seeded draws, because one draw can say almost anything."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from fsaes.evaluation import metrics


def draw_classes(
    table: pd.DataFrame,
    n_marks: int,
    *,
    class_size: int | None = None,
    draws: int = 5,
    choose: Callable[[pd.Series, int], NDArray] | None = None,
    random_state: int = 0,
) -> Iterator[pd.DataFrame]:
    """Yield classes sampled from one prompt's answers, each with a new column `mark`.

    `mark` is the score of the n_marks answers that `choose(texts, n_marks)` returns, such as
    `fsaes.pick`, and NaN elsewhere. Without `choose`, they are drawn at random.
    """
    if "prompt" in table and table["prompt"].nunique() > 1:
        raise ValueError("Draw from one prompt at a time: prompts do not share a standard.")
    size = len(table) if class_size is None else class_size
    if not 2 <= n_marks < size <= len(table):
        raise ValueError(
            f"Cannot mark {n_marks} of a class of {size} drawn from {len(table)} answers. "
            "Mark at least two, and leave some to test on."
        )
    for draw in range(draws):
        rng = np.random.default_rng([random_state, draw])
        pupils = table.iloc[rng.permutation(len(table))[:size]].reset_index(drop=True)
        chosen = choose(pupils["text"], n_marks) if choose else np.arange(n_marks)
        yield pupils.assign(mark=pupils["score"].where(pupils.index.isin(chosen)))


def fit_and_test(scorer: Any, pupils: pd.DataFrame, seed: int = 0) -> tuple[Any, pd.DataFrame]:
    """Fit a copy of a scorer on a class's marks. Return it, and the unmarked rows `predicted`."""
    fitted = clone(scorer)
    if "random_state" in fitted.get_params():
        fitted.set_params(random_state=seed)
    fitted.fit(pupils["text"], pupils["mark"])
    hidden = pupils[pupils["mark"].isna()]
    return fitted, hidden.assign(predicted=fitted.predict(hidden["text"]))


def compare(
    scorers: Mapping[str, Any], table: pd.DataFrame, n_marks: int, **settings: Any
) -> pd.DataFrame:
    """Test every scorer on the same draws; return a row of metrics for each draw and scorer.

    The settings are those of `draw_classes`. A scorer must accept NaN as "not marked".

    >>> from fsaes import LengthScorer, data
    >>> essays = data.load("practice", prompt="phones")
    >>> compare({"length": LengthScorer()}, essays, n_marks=20, draws=3)["draw"].tolist()
    [0, 1, 2]
    """
    rows = []
    for draw, pupils in enumerate(draw_classes(table, n_marks, **settings)):
        for name, scorer in scorers.items():
            _, tested = fit_and_test(scorer, pupils, seed=draw)
            measured = metrics.agreement(tested["score"], tested["predicted"])
            rows.append({"draw": draw, "scorer": name, **measured})
    return pd.DataFrame(rows)


def paired_gain(ours: pd.DataFrame, baseline: pd.DataFrame, metric: str) -> pd.Series:
    """Return the mean `gain` over the baseline on the same draws, and its `standard error`."""
    gains = ours.set_index("draw")[metric] - baseline.set_index("draw")[metric]
    if len(ours) != len(baseline) or gains.isna().any() or not gains.index.is_unique:
        raise ValueError("Give one row for each draw, and the same draws on both sides.")
    return pd.Series({"gain": gains.mean(), "standard error": gains.sem()})
