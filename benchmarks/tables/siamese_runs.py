"""SiameseScorer on ELLIPSE."""

import pandas as pd
from recording import read

from tables import spread


def labelled(condition: str) -> pd.DataFrame:
    runs = read("siamese").query(condition)
    return runs.assign(scorer=runs["scorer"] + (", " + runs["variant"]).replace(", plain", ""))


def baselines_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.reindex(dict.fromkeys(["chance", "length alone", "FewShotScorer", *table.index]))


def siamese_learning() -> pd.DataFrame:
    groups = labelled("classes == 2").groupby("scorer", sort=False)
    return baselines_first(groups[["accuracy"]].agg(spread))


def siamese_variants() -> pd.DataFrame:
    groups = labelled("classes == 3 and shots == 2").groupby("scorer", sort=False)
    return baselines_first(groups[["accuracy", "macro_f1", "qwk"]].agg(spread))


def siamese_copies() -> pd.DataFrame:
    runs = labelled("shots == 1")
    runs["task"] = runs["classes"].astype(str) + " classes, +" + runs["augment"].astype(str)
    table = runs.groupby(["scorer", "task"], sort=False)["accuracy"].agg(spread).unstack(sort=False)
    return baselines_first(table)


def swaps() -> pd.DataFrame:
    labelled = read("swaps")
    others = labelled[~labelled["synonym"].str.lower().str.startswith("pupil")]
    groups = {"all": labelled, 'all but "student" to "pupil"': others}
    kept = {name: group["verdict"] == "keeps the meaning" for name, group in groups.items()}
    counts = {name: f"{k.sum()} of {len(k)} ({k.mean():.0%})" for name, k in kept.items()}
    return pd.Series(counts).rename_axis("swaps").to_frame("keep the meaning")


def siamese_speed() -> pd.DataFrame:
    runs = read("siamese_speed").set_index("loss")
    return pd.DataFrame(
        {
            "pairs or triplets": runs["groups"],
            "plain loop (s)": runs["plain"].map("{:.1f}".format),
            "SiameseScorer (s)": runs["fast"].map("{:.2f}".format),
            "ratio": (runs["plain"] / runs["fast"]).map("{:.0f}".format),
        }
    )


def imbalance() -> pd.DataFrame:
    runs = read("imbalance").groupby("step", sort=False)
    return pd.DataFrame(
        {
            "QWK": runs["qwk"].agg(spread, digits=2),
            "essays with its commonest score": runs["commonest"].mean().map("{:.0%}".format),
        }
    )


TABLES = [imbalance, siamese_learning, siamese_variants, siamese_copies, swaps, siamese_speed]
