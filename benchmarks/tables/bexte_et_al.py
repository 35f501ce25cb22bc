"""The tables of Bexte et al., with their figure in brackets."""

import pandas as pd
from pandas.api.typing import SeriesGroupBy
from recording import read

from fsaes.evaluation.metrics import fisher_mean
from tables import beside, spread, two_digits

METHODS = ["LR", "BERT", "MAX", "AVG"]
TOPICS = {"Science": "1 2 10", "Biology": "5 6", "ELA": "3 4 7 8 9"}
TOPIC_OF = {prompt: topic for topic, prompts in TOPICS.items() for prompt in prompts.split()}


def bexte_runs() -> pd.DataFrame:
    runs = read("bexte")
    return runs.assign(method=runs["strategy"].str.upper().fillna(runs["scorer"]))


def bexte_table(setting: str, epochs: int) -> pd.DataFrame:
    runs = bexte_runs().query("setting == @setting and references == 'all' and scorer != 'untuned'")
    runs = runs[(runs["scorer"] != "S-BERT") | (runs["epochs"] == epochs)]
    paper = (
        read("bexte_paper").query("setting == @setting").set_index(["prompt", "method"])["paper"]
    )
    table = beside(runs.groupby(["prompt", "method"])["qwk"].agg(two_digits), paper)
    table = table.unstack(sort=False)
    means = whole_means(runs, ["method"]).agg(spread)
    table.loc["Fisher mean"] = beside(means, paper.groupby("method").agg(fisher_mean))
    return table[METHODS]


def whole_means(runs: pd.DataFrame, keys: list[str]) -> SeriesGroupBy:
    """Group each draw's Fisher mean by the keys, leaving out a draw that lacks a prompt."""
    by_draw = runs.groupby([*keys, "draw"])["qwk"].agg([fisher_mean, "size"])
    return by_draw.loc[by_draw["size"] == len(TOPIC_OF), "fisher_mean"].groupby(keys)


def bexte_limited() -> pd.DataFrame:
    return bexte_table("limited", epochs=15)


def bexte_full() -> pd.DataFrame:
    return bexte_table("full", epochs=30)


def bexte_references() -> pd.DataFrame:
    runs = bexte_runs().query("scorer in ['S-BERT', 'untuned'] and prompt == tested_on")
    keys = ["setting", "epochs", "references", "method"]
    return whole_means(runs, keys).agg(spread).unstack()[["MAX", "AVG"]]


def bexte_topics() -> pd.DataFrame:
    runs = bexte_runs()
    moved = runs.query("epochs == 30 and prompt != tested_on")
    moved = moved.groupby("draw").filter(lambda draw: draw["prompt"].nunique() == len(TOPIC_OF))
    untuned = runs.query("scorer == 'untuned' and setting == 'limited'")
    runs = pd.concat(
        [moved.assign(trained=moved["prompt"].map(TOPIC_OF)), untuned.assign(trained="untuned")]
    )
    keys = ["trained", "tested", "strategy"]
    runs["tested"] = runs["tested_on"].map(TOPIC_OF)
    ours = runs.groupby([*keys, "draw"])["qwk"].agg(fisher_mean).groupby(keys).agg(two_digits)
    cells = beside(ours, read("bexte_paper_topics").set_index(keys)["paper"])
    table = cells.unstack(["tested", "strategy"], sort=False)
    return table.set_axis([f"{topic}, {name.upper()}" for topic, name in table.columns], axis=1)


TABLES = [bexte_limited, bexte_full, bexte_references, bexte_topics]
