"""What the challenges' worked answers find."""

import pandas as pd
from recording import read
from scipy import stats

from tables import spread


def interval(values: pd.Series) -> str:
    if len(values) == 1:
        return ""
    reach = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return f"{values.mean() - reach:z.3f} to {values.mean() + reach:z.3f}"


def challenges() -> pd.DataFrame:
    runs = read("challenges")
    runs["lesson"] = runs["lesson"].str.partition("_")[0]
    by_finding = runs.groupby(["lesson", "finding"], sort=False)["value"]
    return by_finding.agg(**{"values": "size", "mean": spread, "95% interval": interval})


TABLES = [challenges]
