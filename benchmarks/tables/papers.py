"""The two papers' tables: ours, with the paper's figure in brackets."""

from functools import partial
from itertools import product

import pandas as pd
from kadaba import CELLS
from pandas.api.typing import SeriesGroupBy
from recording import read

from fsaes.evaluation.metrics import fisher_mean
from fsaes.evaluation.protocols import paired_gain
from tables import beside, spread

LOSSES = ["cross_entropy", "contrastive", "triplet"]
CELL = ["scorer", "classes", "variant", "augment"]
METHODS = ["LR", "BERT", "MAX", "AVG"]
TOPICS = {"Science": "1 2 10", "Biology": "5 6", "ELA": "3 4 7 8 9"}
TOPIC_OF = {prompt: topic for topic, prompts in TOPICS.items() for prompt in prompts.split()}

two_digits = partial(spread, digits=2)


def kadaba_table(number: str) -> pd.DataFrame:
    metric = "macro_f1" if number == "2" else "accuracy"
    runs = read("kadaba")
    runs = runs[runs["table"] == number.replace("2", "1")]  # Table 2 measures Table 1's runs
    paper = read("kadaba_paper").query("table == @number").set_index(CELL)["paper"]
    cells = beside(runs.groupby(CELL)[metric].agg(two_digits), paper).reset_index(name="cell")
    added = cells["augment"].map({0: "", 1: ", +1"})
    added = added.mask(cells["variant"].str.contains("transfer"), ", transfer")
    cells["task"] = cells["classes"].astype(str) + " classes" + added
    return cells.pivot(index="scorer", columns="task", values="cell").reindex(LOSSES)


def kadaba_1() -> pd.DataFrame:
    return kadaba_table("1")


def kadaba_2() -> pd.DataFrame:
    return kadaba_table("2")


def kadaba_3() -> pd.DataFrame:
    return kadaba_table("3")


def kadaba_4() -> pd.DataFrame:
    return kadaba_table("4")


def kadaba_baselines() -> pd.DataFrame:
    runs = read("kadaba").query("scorer not in @LOSSES")
    keys = ["prompt", "shots", "scorer", "classes"]
    planned = pd.DataFrame(CELLS).query("scorer not in @LOSSES").set_index(keys).index
    cells = runs.groupby(keys)["accuracy"].agg(two_digits).reindex(planned)
    return cells.unstack().add_suffix(" classes")


def kadaba_gains() -> pd.DataFrame:
    runs = read("kadaba").query("table == '1' and scorer in @LOSSES")
    means = runs.groupby(["scorer", "augment", "draw"], as_index=False)["accuracy"].mean()
    of = dict(list(means.groupby(["scorer", "augment"])))
    pairs = {f"{loss}: one copy against none": ((loss, 1), (loss, 0)) for loss in LOSSES}
    for loss, copies in product(LOSSES[1:], [0, 1]):
        pairs[f"{loss} against cross_entropy, +{copies}"] = (loss, copies), (LOSSES[0], copies)
    gains = {name: paired_gain(of[a], of[b], "accuracy") for name, (a, b) in pairs.items()}
    return pd.DataFrame(gains).T.map("{:.3f}".format).rename_axis("comparison")


def kadaba_three_classes() -> pd.DataFrame:
    return read("kadaba").query("prompt == '1' and classes == 3 and scorer in @LOSSES")


def kadaba_sweep() -> pd.DataFrame:
    runs = kadaba_three_classes().query("table in ['1', 'sweep']")
    cells = runs.groupby(["scorer", "augment"])["macro_f1"].agg(two_digits).unstack()
    return cells.reindex(index=LOSSES, columns=[0, 1, 2, 4]).add_prefix("+")


def kadaba_more() -> pd.DataFrame:
    keys = ["variant", "scorer", "shots", "augment"]
    planned = pd.DataFrame(CELLS).query("table == 'more'").set_index(keys).index
    groups = kadaba_three_classes().query("table == 'more'").groupby(keys)
    return groups[["accuracy", "macro_f1"]].agg(two_digits).reindex(planned)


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
    return bexte_table("full", epochs=3)


def bexte_references() -> pd.DataFrame:
    runs = bexte_runs().query("scorer in ['S-BERT', 'untuned'] and prompt == tested_on")
    keys = ["setting", "epochs", "references", "method"]
    return whole_means(runs, keys).agg(spread).unstack()[["MAX", "AVG"]]


def bexte_topics() -> pd.DataFrame:
    runs = bexte_runs()
    moved = runs.query("epochs == 3 and prompt != tested_on")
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


TABLES = [
    kadaba_1, kadaba_2, kadaba_3, kadaba_4, kadaba_baselines, kadaba_sweep, kadaba_more,
    kadaba_gains,
    bexte_limited, bexte_full, bexte_references, bexte_topics,
]  # fmt: skip
