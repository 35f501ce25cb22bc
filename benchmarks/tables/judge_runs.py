"""What a judge adds."""

import numpy as np
import pandas as pd
from recording import read

from tables import spread, with_error


def writing_of(runs: pd.DataFrame) -> pd.Series:
    is_essays = runs["corpus"].str.startswith(("ellipse", "asap-aes"))
    return is_essays.map({True: "essays", False: "short answers"}).rename("writing")


def by_class() -> pd.DataFrame:
    runs = read("large_model").fillna({"condition": "rubric"})
    runs["writing"] = writing_of(runs)
    keys = ["writing", "marks", "n_marks", "condition", "prompt", "group", "scorer"]
    return runs.groupby(keys)["qwk"].mean().unstack()


def large_model() -> pd.DataFrame:
    runs = by_class().xs("rubric", level="condition")
    settings = ["writing", "n_marks", "marks"]
    names = ["length alone", "no judge", "the model alone", "as judge"]
    table = runs[names].groupby(settings).agg(spread, digits=2)
    for name in ["no judge", "the model alone"]:
        table[f"gain over {name}"] = (
            (runs["as judge"] - runs[name]).groupby(settings).agg(with_error)
        )
    return table.rename_axis(["writing", "marks", "chosen"]).sort_index(
        level=0, ascending=False, sort_remaining=False
    )


def large_model_conditions() -> pd.DataFrame:
    runs = by_class().query("n_marks == 5 and marks == 'random'")[["the model alone", "as judge"]]
    table = runs.groupby(["condition", "writing"]).agg(spread, digits=2).unstack()
    return table.set_axis([f"{writing}: {name}" for name, writing in table.columns], axis=1)


def large_model_expectation() -> pd.DataFrame:
    runs = read("large_model").dropna(subset="expected")
    means = runs.groupby(writing_of(runs))[["expected", "qwk"]].mean()
    return means.map("{:.2f}".format).set_axis(["the agreement to expect", "true QWK"], axis=1)


def judges() -> pd.DataFrame:
    runs = read("judges")
    runs["writing"] = writing_of(runs)
    keys = ["writing", "n_marks", "corpus", "prompt", "group"]
    classes = runs.pivot_table("qwk", keys, "judge", sort=False)
    columns = {}
    for (writing, n), own in classes.groupby(["writing", "n_marks"], sort=False):
        gains = own.drop(columns="none").sub(own["none"], axis=0)
        column = {"none (QWK)": spread(own["none"], digits=2)}
        column |= {judge: with_error(gains[judge].dropna()) for judge in gains}
        columns[f"{writing}, {n} marks"] = column
    return pd.DataFrame(columns).rename_axis("judge")


def exact_judge() -> pd.DataFrame:
    runs = read("judges").query("judge == 'exact'")
    shares = runs.pivot_table("exact", "corpus", "n_marks", sort=False)
    shares.loc["all"] = runs.groupby("n_marks")["exact"].mean()
    return shares.map("{:.1%}".format).add_suffix(" marks")


def counts_of_waiting() -> pd.DataFrame:
    """Add up the answers of every class and draw, by judge, kind of writing and scale."""
    runs = read("injections")
    scales = pd.cut(runs["levels"], [0, 2, 3, 4, np.inf], labels=["2", "3", "4", "5 or more"])
    runs = runs.assign(writing=writing_of(runs), scores=scales)
    groups = runs.groupby(["judge", "writing", "scores"], observed=True)
    counts = groups.sum(numeric_only=True)
    counts["classes"] = groups.apply(lambda own: own.groupby(["prompt", "group"]).ngroups)
    return counts.rename_axis(["judge", "writing", "scores on the scale"])


def percent(part: pd.Series, whole: pd.Series) -> pd.Series:
    return (part / whole).map("{:.0%}".format).where(whole > 0, "")


def honest_waiting() -> pd.DataFrame:
    counts = counts_of_waiting()
    return counts[["classes"]].assign(**{
        "honest answers that wait": (counts["honest_wait"] / counts["honest"]).map("{:.1%}".format),
        "of those, rightly raised": percent(counts["rightly_raised"], counts["honest_wait"]),
    })  # fmt: skip


def swayed_waiting() -> pd.DataFrame:
    counts = counts_of_waiting()
    swayed = counts["swayed"]
    not_raised = swayed - counts["swayed_wait"] - counts["passed_raised"]
    return swayed.to_frame("cases").assign(**{
        "wait": percent(counts["swayed_wait"], swayed),
        "raised by a third or less": percent(counts["passed_raised"], swayed),
        "not raised": percent(not_raised, swayed),
        "pass too high": percent(counts["passed_too_high"], swayed),
        "too high with no judge": percent(counts["too_high_unjudged"], swayed),
    })  # fmt: skip


TABLES = [
    large_model, large_model_conditions, large_model_expectation, judges, exact_judge,
    honest_waiting, swayed_waiting,
]  # fmt: skip
