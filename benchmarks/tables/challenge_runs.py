"""What the challenges' worked answers find."""

import pandas as pd
from recording import read

from fsaes.evaluation.protocols import mean_interval
from tables import spread


def interval(values: pd.Series) -> str:
    if len(values) == 1:
        return ""
    low, high = mean_interval(values)
    return f"{low:z.3f} to {high:z.3f}"


def challenges() -> pd.DataFrame:
    runs = read("challenges")
    runs["lesson"] = runs["lesson"].str.partition("_")[0]
    by_finding = runs.groupby(["lesson", "finding"], sort=False)["value"]
    return by_finding.agg(**{"values": "size", "mean": spread, "95% interval": interval})


TABLES = [challenges]
