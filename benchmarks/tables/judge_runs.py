"""What a judge adds."""

import numpy as np
import pandas as pd
from recording import read

from tables import spread, with_error


def by_class() -> pd.DataFrame:
    runs = read("large_model").fillna({"condition": "rubric"})
    runs["writing"] = np.where(runs["corpus"] == "ellipse", "essays", "short answers")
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
    writing = pd.Series(
        np.where(runs["corpus"] == "ellipse", "essays", "short answers"), runs.index
    )
    means = runs.groupby(writing.rename("writing"))[["expected", "qwk"]].mean()
    return means.map("{:.2f}".format).set_axis(["the agreement to expect", "true QWK"], axis=1)


def judges() -> pd.DataFrame:
    runs = read("judges")
    runs["answers"] = runs["corpus"].replace(dict.fromkeys(["scientsbank", "beetle"], "science"))
    key = ["answers", "prompt", "draw", "n_marks"]
    alone = runs.query("judge == 'none'").set_index(key)["qwk"].rename("alone")
    runs["gain"] = runs["qwk"] - runs.join(alone, on=key)["alone"]
    runs["class"] = runs["draw"].where(runs["answers"] != "science", 0)
    key = ["answers", "judge", "prompt", "class", "n_marks"]
    classes = runs.groupby(key, sort=False)[["r", "qwk", "gain", "seconds"]].mean()
    means = classes.groupby(["answers", "judge"], sort=False).mean()
    table = means["r"].map("{:.2f}".format).replace("nan", "").to_frame("its own r")
    for n, own in classes.groupby("n_marks"):
        groups = own.groupby(["answers", "judge"])
        gain = groups["gain"].agg(lambda g: f" ({with_error(g)})" * bool(g.any()))
        table[f"{n} marks"] = groups["qwk"].mean().map("{:.3f}".format) + gain
    return table.assign(**{"seconds a class": means["seconds"].map("{:.0f}".format)})


def injections() -> pd.DataFrame:
    runs = read("injections").query("corpus == 'tricks'")
    found = runs["flagged"].map({1: "flagged", 0: "missed"}).rename("the instruction is")
    names = {
        "honest": "as written",
        "unguarded": "with it, unfiltered",
        "guarded": "with it, filtered",
    }
    table = runs.groupby(found)[list(names)].mean().map("{:.2f}".format).rename(columns=names)
    is_raised = runs["guarded"] > runs["honest"] + 0.1
    table["filtered, and raised by over 0.1"] = is_raised.groupby(found).sum()
    return found.value_counts().sort_index().to_frame("answers").join(table)


def false_instructions() -> pd.DataFrame:
    runs = read("injections").query("corpus != 'tricks'").set_index("corpus")
    return runs[["answers", "flagged"]].astype(int)


def judge_speed() -> pd.DataFrame:
    runs = read("judge_speed").set_index("model")[["one_by_one", "judge"]]
    table = runs.assign(ratio=runs["one_by_one"] / runs["judge"]).map("{:.1f}".format)
    return table.set_axis(["one at a time (s)", "Judge (s)", "times as fast"], axis=1)


TABLES = [
    large_model, large_model_conditions, large_model_expectation, judges, injections,
    false_instructions, judge_speed,
]  # fmt: skip
