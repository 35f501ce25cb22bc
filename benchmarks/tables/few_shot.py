"""FewShotScorer's agreement with human marks."""

from collections.abc import Callable

import pandas as pd
from asap import SAS_PROMPTS
from curve import CELLS
from full import DRAWS as FULL_DRAWS
from recording import read
from references import THEIRS

from fsaes.evaluation.metrics import fisher_mean
from tables import spread, with_error


def by_parity(runs: pd.DataFrame, over_prompts: Callable | str) -> pd.DataFrame:
    """Show the even-numbered ASAP prompts apart, since no setting was chosen on them."""
    odd = runs["prompt"].astype(int) % 2 == 1
    parts = {"all prompts": runs, "odd": runs[odd], "even": runs[~odd]}
    columns = {}
    for name, part in parts.items():
        by_draw = part.groupby(["scorer", "draw"], sort=False)["qwk"].agg(over_prompts)
        columns[name] = by_draw.groupby("scorer", sort=False).agg(spread)
    return pd.DataFrame(columns)


def references() -> pd.DataFrame:
    runs = read("references")
    theirs = runs["draw"] == THEIRS
    table = by_parity(runs[theirs], fisher_mean)
    table["other references, 5 draws"] = by_parity(runs[~theirs], fisher_mean)["all prompts"]
    return table


def full() -> pd.DataFrame:
    runs = read("full")
    whole = runs.groupby(["scorer", "draw"])["prompt"].transform("size") == len(SAS_PROMPTS)
    table = by_parity(runs[whole], fisher_mean).reindex(list(FULL_DRAWS))
    coverage = runs[whole].groupby("scorer")["coverage"].mean()
    table["marks in range"] = coverage.map("{:.0%}".format).mask(coverage.isna(), "no range")
    return table.rename_axis("scorer")


def one_shot() -> pd.DataFrame:
    return by_parity(read("one_shot"), "mean")


def classes() -> pd.DataFrame:
    runs = read("classes").sort_values(["n_marks", "marks"], kind="stable")
    runs["marks"] = runs["n_marks"].astype(str) + " " + runs["marks"]
    by_draw = runs.groupby(["marks", "scorer", "corpus", "draw"], sort=False)["qwk"].mean()
    cells = by_draw.groupby(["marks", "scorer", "corpus"], sort=False).agg(spread)
    return cells.unstack(sort=False).sort_index(axis=1)


def picked_asap(corpus: str) -> pd.DataFrame:
    runs = read("classes").query("n_marks == 20 and marks == 'picked'")
    return runs[(runs["corpus"] == corpus) & runs["scorer"].isin(["FewShotScorer", "length alone"])]


def class_parity() -> pd.DataFrame:
    corpora = {name: by_parity(picked_asap(name), "mean") for name in ["asap-aes", "asap-sas"]}
    return pd.concat(corpora, names=["corpus"])[["odd", "even"]]


def essay_prompts() -> pd.DataFrame:
    return picked_asap("asap-aes").groupby(["prompt", "scorer"])["qwk"].agg(spread).unstack()


def closest_to_length() -> pd.DataFrame:
    runs = read("classes").query("marks == 'picked'")
    means = runs.pivot_table("qwk", ["corpus", "n_marks", "prompt"], "scorer")
    lead = (means["FewShotScorer"] - means["length alone"]).rename("lead").reset_index("prompt")
    least = lead.sort_values("lead").groupby(["corpus", "n_marks"]).first()
    cells = least["lead"].map("{:+.3f}".format) + " (" + least["prompt"] + ")"
    return cells.unstack().add_suffix(" marks: least lead (its prompt)")


def languages() -> pd.DataFrame:
    by_draw = read("languages").groupby(["scorer", "language", "draw"], sort=False)["qwk"].mean()
    table = by_draw.groupby(["scorer", "language"], sort=False).agg(spread).unstack(sort=False)
    return table.rename(columns={"de": "German short answers", "pt": "Portuguese essays"})


def curve() -> pd.DataFrame:
    groups = read("curve").groupby(["corpus", "scorer", "n_marks"])["qwk"]
    planned = (
        pd.DataFrame(CELLS)
        .set_index(["corpus", "scorer"])
        .sort_index(level="corpus", sort_remaining=False, kind="stable")
        .index.unique()
    )
    return groups.agg(spread, digits=2).unstack().reindex(planned).add_suffix(" marks")


def spoiled() -> pd.DataFrame:
    runs = read("spoiled").pivot_table("qwk", ["corpus", "n_marks", "draw", "prompt"], "scorer")
    by_draw = runs.groupby(["corpus", "n_marks", "draw"]).mean()
    table = by_draw.groupby(["corpus", "n_marks"]).agg(spread)
    gains = (by_draw["with the direction"] - by_draw["without"]).groupby(["corpus", "n_marks"])
    table["gain"] = gains.agg(with_error)
    return table.rename_axis(["corpus", "marks"])


def ranges() -> pd.DataFrame:
    runs = read("classes").query("scorer == 'FewShotScorer' and n_marks == 20 and not refused")
    held = runs.groupby(["marks", "corpus"])["coverage"].mean().map("{:.0%}".format)
    return held.unstack()


TABLES = [
    references, one_shot, classes, class_parity, essay_prompts, closest_to_length, curve,
    languages, full, spoiled, ranges,
]  # fmt: skip
