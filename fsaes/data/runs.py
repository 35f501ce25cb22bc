"""The recorded runs of benchmarks/, as tables."""

from pathlib import Path

import pandas as pd

from fsaes.folders import shipped

# Names, even where they look like numbers.
LABELS = ["prompt", "tested_on", "lesson", "table", "commit", "id", "reply"]


def read_runs(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype=dict.fromkeys(LABELS, "str"))


def recorded_runs(name: str) -> pd.DataFrame:
    return read_runs(shipped("benchmarks/results") / f"{name}.csv")
