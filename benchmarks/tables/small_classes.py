"""Classes of about 30: what the teacher is told, and what a model answer or a judge adds."""

import pandas as pd
from recording import read

from fsaes.evaluation.audit import LEAST_AGREEMENT
from tables import spread, two_digits


def expectation() -> pd.DataFrame:
    runs = read("small_classes").rename(columns={"size": "pupils", "n_marks": "marks"})
    runs["corpus"] = runs["corpus"].where(runs["pupils"] == 30, "both ASAP")
    drawn = runs["corpus"].where(runs["corpus"] == "mohler", "drawn") + ", " + runs["kind"]
    runs["corpus"] = runs["corpus"].where(runs["kind"] == "as drawn", drawn)

    def row(own: pd.DataFrame) -> pd.Series:
        good = own.loc[own["low"].round(2) >= LEAST_AGREEMENT, "qwk"]
        told, true = own[["expected_changes", "changes"]].mean()
        return pd.Series(
            {
                "classes": len(own),
                "true QWK": two_digits(own["qwk"]),
                "length alone": two_digits(own["length"]),
                "gap": f"{(own['expected'] - own['qwk']).mean():+.3f}",
                "by hiding alone": f"{(own['hidden'] - own['qwk']).mean():+.2f}",
                "band holds": f"{own['qwk'].between(own['low'], own['high']).mean():.0%}",
                "clears the bar": f"{(good >= LEAST_AGREEMENT).sum()} of {len(good)}",
                "changes: told, true": f"{told:.1f}, {true:.1f}",
                "length's gap": f"{(own['expected_length'] - own['length']).mean():+.2f}",
            }
        )

    return runs.groupby(["pupils", "marks", "corpus"]).apply(row)


def model_answers() -> pd.DataFrame:
    runs = read("model_answers").query("n_marks > 0").rename(columns={"n_marks": "marks"})
    columns = {}
    for part in ["held out", "development"]:
        own = runs[runs["part"] == part]
        groups = [("mean", own), *own.groupby("corpus")] if part == "held out" else [("mean", own)]
        for name, rows in groups:
            by_draw = rows.groupby(["marks", "scorer", "draw"])["qwk"].mean()
            title = f"{part}, {name}" if name == "mean" else name
            columns[title] = by_draw.groupby(["marks", "scorer"]).agg(spread)
    return pd.DataFrame(columns)


def order_alone() -> pd.DataFrame:
    runs = read("model_answers").query("n_marks == 0 and part == 'held out'").groupby("corpus")
    classes = runs["classes"].mean().map("{:.0f}".format)
    return pd.DataFrame(
        {"classes in a draw": classes, "r with no marks": runs["r"].agg(two_digits)}
    )


TABLES = [expectation, model_answers, order_alone]
